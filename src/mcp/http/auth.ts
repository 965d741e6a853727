import { hash, timingSafeEqual } from "node:crypto";
import {
  type AuthInfo,
  bearerAuthChallengeResponse,
  getOAuthProtectedResourceMetadataUrl,
  OAuthError,
  OAuthErrorCode,
  requireBearerAuth,
} from "@modelcontextprotocol/server";
import type { Settings } from "../../core/settings.ts";
import type { OAuthSettings } from "../../core/team-settings.ts";
import { wordError } from "../word-error.ts";
import { accessTokenVerifier } from "./oauth.ts";
import { readOnlyToken, SCOPES } from "./scopes.ts";

/** Names the caller, or gives the response that turns the request away. The journal records `clientId`. */
export type Authenticate = (request: Request) => Promise<AuthInfo | Response>;

const digest = (text: string): Buffer => hash("sha256", text, "buffer");

/** Absent when the settings ask for no authentication. */
export function authenticatorOf({ httpToken, http: { oauth } }: Settings): Authenticate | undefined {
  if (!httpToken && !oauth) return undefined;
  const wanted = httpToken && digest(httpToken);
  const verifyIssued = oauth && accessTokenVerifier(oauth);
  async function verifyAccessToken(token: string): Promise<AuthInfo> {
    if (wanted && timingSafeEqual(digest(token), wanted))
      return { token, clientId: "token", scopes: SCOPES, expiresAt: Number.MAX_SAFE_INTEGER };
    if (verifyIssued) return verifyIssued(token);
    throw new OAuthError(OAuthErrorCode.InvalidToken, "Wrong token");
  }
  const resourceMetadataUrl = oauth && getOAuthProtectedResourceMetadataUrl(new URL(oauth.resource));
  return requireBearerAuth({ verifier: { verifyAccessToken }, resourceMetadataUrl });
}

/** Tells a client which scopes to go and ask its user for. */
export function askForSpendScope({ resourceMetadataUrl }: AuthInfo): Response {
  const error = new OAuthError(OAuthErrorCode.InsufficientScope, wordError(readOnlyToken()));
  return bearerAuthChallengeResponse(error, { requiredScopes: SCOPES, resourceMetadataUrl });
}

/** RFC 9728: where a client gets a token. It is public, so any page may read it. */
export function resourceMetadata({ resource, issuer }: OAuthSettings): Response {
  const metadata = {
    resource,
    resource_name: "Purser",
    authorization_servers: [issuer],
    scopes_supported: SCOPES,
    bearer_methods_supported: ["header"],
  };
  const headers = { "access-control-allow-origin": "*", "access-control-allow-headers": "*" };
  return Response.json(metadata, { headers });
}
