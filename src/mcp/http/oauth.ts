import { type AuthInfo, OAuthError, OAuthErrorCode } from "@modelcontextprotocol/server";
import { createRemoteJWKSet, customFetch, errors, type JWTPayload, type JWTVerifyGetKey, jwtVerify } from "jose";
import { messageOf } from "../../core/errors.ts";
import { sendHttp } from "../../core/http.ts";
import { log } from "../../core/log.ts";
import type { OAuthSettings } from "../../core/team-settings.ts";
import { SCOPES } from "./scopes.ts";

const KEYS_WAIT_MS = 5000;
const KEYS_MAX_BYTES = 1024 * 1024;
/** For a token issued a moment ago by a clock ahead of ours. Expiry gets no such grace from the SDK. */
const CLOCK_TOLERANCE_S = 30;
const TOKEN_FAULTS = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported];

/** The issuer's public keys, cached. Failing to get them is our fault, and must not make a client drop its token. */
function keysAt(jwksUrl: string): JWTVerifyGetKey {
  const url = new URL(jwksUrl);
  const keys = createRemoteJWKSet(url, {
    async [customFetch]() {
      const { status, text } = await sendHttp({ url, timeoutMs: KEYS_WAIT_MS, maxBytes: KEYS_MAX_BYTES });
      return new Response(text, { status });
    },
  });
  return (header, token) =>
    keys(header, token).catch((error: unknown) => {
      if (TOKEN_FAULTS.some((fault) => error instanceof fault)) throw error;
      log.error({ fault: messageOf(error) }, "cannot get keys from PURSER_OAUTH_JWKS_URL");
      throw new OAuthError(OAuthErrorCode.ServerError, "The issuer's keys cannot be fetched; try again");
    });
}

function invalid(error: unknown): never {
  if (error instanceof OAuthError) throw error;
  let reason = "Wrong token";
  if (error instanceof errors.JWTExpired) reason = "The token has expired";
  if (error instanceof errors.JWTClaimValidationFailed) reason = `The token's ${error.claim} claim is missing or wrong`;
  throw new OAuthError(OAuthErrorCode.InvalidToken, reason);
}

/** RFC 9068 has `scope`, as text. Some issuers have `scp`, as text or a list. */
function scopesOf({ scope, scp }: JWTPayload): string[] {
  const granted = [scope, scp].flat().flatMap((text) => (typeof text === "string" ? text.split(" ") : []));
  return SCOPES.filter((known) => granted.includes(known));
}

/** Checks an access token that is a signed JWT. */
export function accessTokenVerifier({
  issuer,
  audience,
  jwksUrl,
}: OAuthSettings): (token: string) => Promise<AuthInfo> {
  const keys = keysAt(jwksUrl);
  const rules = { issuer, audience, requiredClaims: ["exp"], clockTolerance: CLOCK_TOLERANCE_S };
  return async (token) => {
    const { payload } = await jwtVerify(token, keys, rules).catch(invalid);
    const { sub, exp } = payload;
    if (typeof sub !== "string" || sub === "") invalid(new errors.JWTClaimValidationFailed("", payload, "sub"));
    const scopes = scopesOf(payload);
    if (scopes.length === 0)
      throw new OAuthError(OAuthErrorCode.InsufficientScope, `The token needs the scope ${SCOPES.join(" or ")}`);
    return { token, clientId: `oauth:${sub}`, scopes, expiresAt: exp };
  };
}
