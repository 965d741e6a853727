import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newAddress, openNode } from "../support/nodes.ts";
import { newHome, openSandbox, SOL } from "./support.ts";

const USDC = "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v";
const node = await openNode("sandbox");

test("the faucet gives USDC, which is paid by its symbol, once, under the policy's USDC row", async () => {
  const [purser, to] = [await node.start(), newAddress()];
  const given = await purser.call("request_airdrop", { token: "usdc", amount: "500.25" });
  expect(given).toMatchObject({ status: "confirmed", amount: "500.25", token: USDC });
  purser.setPolicy({ limits: { SOL: { perDay: "1" }, USDC: { perOperation: "100" } }, overLimit: "refuse" });
  const payment = { to, amount: "100", idempotencyKey: "rent" };
  const { signature } = await purser.call("transfer", { ...payment, token: USDC });
  expect(await purser.call("transfer", { ...payment, token: "USDC" })).toMatchObject({ signature });
  expect(await purser.refusal("transfer", { to, amount: "101", token: "USDC" })).toMatch(
    /101 USDC, over the limit of 100/,
  );
  expect([await node.tokens(purser.address, USDC), await node.tokens(to, USDC)]).toEqual([400_250_000n, 100_000_000n]);

  expect(await purser.refusal("request_airdrop", { token: "BONK" })).toMatch(/only SOL and USDC/);
  expect(await purser.refusal("request_airdrop", { token: "USDC", amount: "0.0000001" })).toMatch(/6/);
  const elsewhere = await node.start({ RPC_URL: node.url });
  expect(await elsewhere.refusal("request_airdrop", { token: USDC })).toMatch(/localnet gives only SOL\./);
});

test("a sandbox from before USDC gains it, and so does a new chain", () => {
  const home = newHome();
  copyFileSync("test/sandbox/fixtures/format-1.db", join(home, "sandbox.db"));
  const chain = openSandbox(home);
  chain.call("requestAirdrop", newAddress(), 7, { mint: USDC });
  expect(openSandbox(home).call("getTokenSupply", USDC).value).toMatchObject({ amount: "7", decimals: 6n });
  chain.sandbox.reset();
  expect(chain.call("getTokenSupply", USDC).value.amount).toBe("0");

  chain.sandbox.setAccount(USDC, { lamports: SOL, owner: "1".repeat(32), data: Buffer.alloc(0) });
  const reopened = openSandbox(home);
  expect([reopened.call("getTokenSupply", USDC).value.amount, reopened.balance(USDC)]).toEqual(["0", SOL]);
});
