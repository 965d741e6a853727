import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { serveLoopback } from "./loopback.ts";

export const AUDIENCE = "https://purser.example/mcp";

/** An OAuth issuer on loopback. `settings` make a server trust it. Set `isDown` to withhold its keys. */
export async function startIssuer() {
  const { privateKey, publicKey } = await generateKeyPair("ES256");
  const keys = JSON.stringify({ keys: [{ ...(await exportJWK(publicKey)), kid: "one" }] });
  const issuer = { isDown: false };
  const url = await serveLoopback((_request, response) => response.writeHead(issuer.isDown ? 503 : 200).end(keys));
  issuer.settings = {
    PURSER_OAUTH_ISSUER: url,
    PURSER_OAUTH_AUDIENCE: AUDIENCE,
    PURSER_OAUTH_JWKS_URL: `${url}/keys`,
  };
  issuer.token = (claims, header = {}, key = privateKey) => {
    const usual = { iss: url, aud: AUDIENCE, sub: "payroll", scope: "purser:spend", exp: Date.now() / 1000 + 3600 };
    return new SignJWT({ ...usual, ...claims }).setProtectedHeader({ alg: "ES256", kid: "one", ...header }).sign(key);
  };
  issuer.headers = async (...parts) => ({ authorization: `Bearer ${await issuer.token(...parts)}` });
  return issuer;
}
