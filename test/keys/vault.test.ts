import { randomUUID } from "node:crypto";
import { beforeAll, expect, test, vi } from "vitest";
import { freePort } from "../support/free-port.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { spawnPurser, startPurser, tempFolder } from "../support/purser.ts";
import { startProgram } from "./programs.ts";

const node = await openNode(NODES.at(-1));
const [root, listener] = [randomUUID(), `127.0.0.1:${await freePort()}`];
const VAULT_ADDR = `http://${listener}`;

async function vault(path, body = {}) {
  const request = { method: "POST", headers: { "x-vault-token": root }, body: JSON.stringify(body) };
  const reply = await fetch(`${VAULT_ADDR}/v1/${path}`, request);
  const text = await reply.text();
  expect(reply.ok, text).toBe(true);
  return text && JSON.parse(text);
}

beforeAll(async () => {
  const flags = ["-dev", `-dev-listen-address=${listener}`, `-dev-root-token-id=${root}`, "-dev-no-store-token"];
  const server = await startProgram("vault", ["server", ...flags], { HOME: tempFolder() });
  await vi.waitFor(() => expect(server.output()).toContain("Root Token"), 90_000);
  for (const mount of ["transit", "team/signing"]) await vault(`sys/mounts/${mount}`, { type: "transit" });
});

const settingsOf = (PURSER_SIGNER_KEY, VAULT_TOKEN = root) => ({
  RPC_URL: node.url,
  PURSER_SIGNER: "vault",
  PURSER_SIGNER_KEY,
  VAULT_ADDR,
  VAULT_TOKEN,
});

test("a token that may only read the key and sign pays from one address, even after a rotation", async () => {
  await vault("transit/keys/purser", { type: "ed25519" });
  const policy = `path "transit/keys/purser" { capabilities = ["read"] }
    path "transit/sign/purser" { capabilities = ["update"] }`;
  await vault("sys/policies/acl/purser", { policy });
  const token = (await vault("auth/token/create", { policies: ["purser"] })).auth.client_token;
  const { address } = await (await startPurser(settingsOf("purser", token))).call("get_wallet");
  node.fund(address);
  await vault("transit/keys/purser/rotate");

  const [purser, to] = [await spawnPurser(settingsOf("purser", token)), newAddress()];
  expect((await purser.call("transfer", { to, amount: "1" })).status).toBe("confirmed");
  expect(await node.lamports(address)).toBeLessThan(99n * SOL);

  await vault("auth/token/revoke", { token });
  const refusal = await purser.refusal("transfer", { to, amount: "2" });
  expect(refusal).toMatch(/Vault refused the request \(HTTP 403.*VAULT_TOKEN.*Nothing was sent/s);
  expect(refusal + purser.stderr()).not.toContain(token);
  expect(await node.lamports(to)).toBe(SOL);
});

test("a key replaced under the same name signs nothing, and leaves nothing reserved", async () => {
  const path = "team/signing/keys/shop";
  await vault(path, { type: "ed25519" });
  const [purser, to] = [await startPurser(settingsOf("team/signing/shop")), newAddress()];
  purser.setPolicy({ limits: { SOL: { perDay: "1.5" } } });
  node.fund((await purser.call("get_wallet")).address);
  await vault(`${path}/config`, { deletion_allowed: true });
  await fetch(`${VAULT_ADDR}/v1/${path}`, { method: "DELETE", headers: { "x-vault-token": root } });
  await vault(path, { type: "ed25519" });
  expect(await purser.refusal("transfer", { to, amount: "1" })).toContain("not that address's Ed25519 signature");
  await expect.poll(async () => (await purser.call("get_wallet")).limits[0].leftToday).toBe("1.5");
  expect(await node.lamports(to)).toBe(0n);
});

test("a missing key and a key of another type are named as such", async () => {
  await vault("transit/keys/other", { type: "ecdsa-p256" });
  const refusalOf = async (key) => (await startPurser(settingsOf(key))).refusal("get_wallet");
  expect(await refusalOf("none")).toMatch(/HTTP 404.*PURSER_SIGNER_KEY/s);
  expect(await refusalOf("other")).toContain("ed25519");
});
