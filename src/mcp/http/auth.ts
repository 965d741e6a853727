import { createHash, timingSafeEqual } from "node:crypto";
import {
  type AuthInfo,
  OAuthError,
  OAuthErrorCode,
  type OAuthTokenVerifier,
  requireBearerAuth,
} from "@modelcontextprotocol/server";
import type { Settings } from "../../core/settings.ts";

/** Names the caller, or gives the response that turns the request away. The journal records `clientId`. */
export type Authenticate = (request: Request) => Promise<AuthInfo | Response>;

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

function staticTokenVerifier(expected: string): OAuthTokenVerifier {
  const wanted = digest(expected);
  return {
    async verifyAccessToken(token) {
      if (!timingSafeEqual(digest(token), wanted)) throw new OAuthError(OAuthErrorCode.InvalidToken, "Wrong token");
      return { token, clientId: "token", scopes: [], expiresAt: Number.MAX_SAFE_INTEGER };
    },
  };
}

/** Absent when the settings ask for no authentication. */
export function authenticatorOf({ httpToken }: Settings): Authenticate | undefined {
  return httpToken ? requireBearerAuth({ verifier: staticTokenVerifier(httpToken) }) : undefined;
}
