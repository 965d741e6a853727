import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { entropyToMnemonic } from "@scure/bip39";
import { wordlist } from "@scure/bip39/wordlists/english.js";
import { expect, test } from "vitest";
import { serveLoopback } from "../support/loopback.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { spawnPurser } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

const node = await openNode("sandbox");
const CREDENTIALS = {
  password: "pass-7c1f0e55",
  path: "path4b9d2a6e8f0c1d3e",
  query: "query-93ab41c7",
  coingecko: "CG-5d0e7a91b2",
  jupiter: "jup-66f1c0d9",
};

test.each([
  ["a key", async () => (await node.start()).env.SOLANA_PRIVATE_KEY],
  ["a phrase", async () => entropyToMnemonic(crypto.getRandomValues(new Uint8Array(16)), wordlist)],
])("with %s, no secret reaches a result, the log or the journal, even when services echo them", async (_, makeKey) => {
  const [key, relay] = [await makeKey(), await startRelay(node)];
  const { password, path, query, coingecko, jupiter } = CREDENTIALS;
  const rpcUrl = `${relay.url.replace("//", `//user:${password}@`)}/${path}?api-key=${query}`;
  const echo = await serveLoopback((request, response) =>
    response.writeHead(400).end(JSON.stringify({ error: JSON.stringify(request.headers) })),
  );
  const services = {
    COINGECKO_DEMO_API_KEY: coingecko,
    JUPITER_API_KEY: jupiter,
    COINGECKO_BASE_URL: echo,
    JUPITER_BASE_URL: echo,
  };
  const purser = await spawnPurser({ SOLANA_PRIVATE_KEY: key, RPC_URL: rpcUrl, PURSER_WAIT_SECONDS: "5", ...services });
  node.fund((await purser.call("get_wallet")).address);

  const results = [];
  const call = async (name, input) => results.push(await purser.raw(name, input));
  const pay = (more) => call("transfer", { to: newAddress(), amount: "1", ...more });
  await pay({ memo: `note ${query}`, idempotencyKey: password });
  for (const misplaced of [{ to: key }, { memo: key }, { idempotencyKey: key }, { [key]: "1" }]) await pay(misplaced);
  for (const refused of ["simulateTransaction", "sendTransaction"]) {
    relay.fault = ({ method }) =>
      method === refused ? { error: { code: -32602, message: `bad request to ${rpcUrl}` } } : undefined;
    await pay();
  }
  await call("get_token_prices", { tokens: [newAddress()] });
  await call("get_trending_pools");
  await call("get_operations");

  const stored = readdirSync(purser.home).map((file) => readFileSync(join(purser.home, file), "latin1"));
  const everything = [JSON.stringify(results), purser.stderr(), ...stored];
  for (const place of [everything[0], everything[1], stored.join()]) expect(place).toContain("[redacted]");
  for (const secret of [key.slice(0, 24), ...Object.values(CREDENTIALS)])
    expect(everything.join()).not.toContain(secret);
});

test("a URL that names the wallet, or whose password spells a status, changes no outcome", async () => {
  const [wallet, relay] = [node.newWallet(), await startRelay(node)];
  const RPC_URL = `${relay.url.replace("//", "//user:confirmed@")}/?rebate-address=${wallet.publicKey}`;
  const purser = await node.start({ RPC_URL }, { wallet, spawn: true });
  const payment = { to: newAddress(), amount: "1", idempotencyKey: "k" };
  const first = await purser.call("transfer", payment);
  expect(first).toMatchObject({ status: "confirmed", changes: [{ owner: purser.address }, { owner: payment.to }] });
  expect(await purser.call("transfer", payment)).toMatchObject({ duplicate: true, signature: first.signature });
  expect(await node.lamports(payment.to)).toBe(1_000_000_000n);
});
