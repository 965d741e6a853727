import { SystemProgram } from "@solana/web3.js";
import { describe, expect, test, vi } from "vitest";
import { WRAPPED_SOL } from "../../src/core/known-tokens.ts";
import { skipAhead } from "../support/clock.ts";
import { HAS_SURFPOOL, newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { startPrices } from "../support/prices.ts";
import { startRelay } from "../support/relay.ts";
import { move, openExchange, USDC } from "../swap/stand-in.ts";

const CACHE_MS = 61_000;
const inDollars = (USD, rest = {}, overLimit = "refuse") => ({ limits: { USD, ...rest }, overLimit });
const dollarsOf = async ({ call }) => (await call("get_wallet")).limits.find(({ token }) => token === "USD");
const sandbox = await openNode("sandbox");

async function start(policy, cluster = "mainnet") {
  const [prices, relay] = [await startPrices(), await startRelay(sandbox, { cluster })];
  const purser = await sandbox.start({ ...prices.settings, RPC_URL: relay.url, PURSER_HOME: undefined });
  purser.setPolicy(policy);
  const to = newAddress();
  const pay = (amount, more = {}) => purser.call("transfer", { to, amount, ...more });
  async function newToken(price) {
    purser.setPolicy({ limits: { SOL: { perOperation: "1" } } });
    const { mint } = await purser.call("create_token", { name: "T", symbol: "T", decimals: 6, initialSupply: "1000" });
    purser.setPolicy(policy);
    prices.listed[mint] = price;
    return mint;
  }
  /** The dollars that the wallet has lost, at $100 a SOL. */
  const lost = async () => Number(100n * SOL - (await sandbox.lamports(purser.address))) / 1e7;
  return { ...purser, prices, relay, to, pay, newToken, lost };
}

test("dollars bound each operation and the day, fees included, at the price of each payment", async () => {
  const purser = await start(inDollars({ perOperation: "50", perDay: "100" }));
  const { pay, prices, to } = purser;
  await expect(pay("0.5")).rejects.toThrow(/^POLICY_REFUSED: It takes \$50\.01, over the limit of \$50 an operation/);
  expect(await pay("0.4")).toMatchObject({ status: "confirmed" });
  const first = await dollarsOf(purser);
  expect(Number(first.spentToday)).toBeCloseTo(await purser.lost(), 5);
  expect(Number(first.leftToday)).toBeCloseTo(100 - (await purser.lost()), 5);

  prices.listed[WRAPPED_SOL] = { usd: "200" };
  skipAhead(CACHE_MS);
  expect(await dollarsOf(purser)).toEqual(first);
  expect(await pay("0.2")).toMatchObject({ status: "confirmed" });
  await expect(pay("0.1")).rejects.toThrow(/last 24 hours to \$100\.\d\d, over the limit of \$100 a day/);
  expect(await sandbox.lamports(to)).toBe(600_000_000n);
});

test("two payments at once share the day's dollars", async () => {
  const { pay, to } = await start(inDollars({ perDay: "100" }));
  const results = await Promise.allSettled(["a", "b"].map((idempotencyKey) => pay("0.6", { idempotencyKey })));
  expect(results.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
  expect(await sandbox.lamports(to)).toBe(600_000_000n);
});

test("dollars cover a token with no limit, and a token's own limit holds too", async () => {
  const { pay, newToken, to, setPolicy } = await start(inDollars({ perOperation: "50" }));
  const token = await newToken({ usd: "2" });
  expect(await pay("20", { token })).toMatchObject({ status: "confirmed" });
  await expect(pay("25", { token })).rejects.toThrow(/over the limit of \$50 an operation/);
  setPolicy(inDollars({ perOperation: "50" }, { [token]: { perDay: "21" } }));
  await expect(pay("2", { token })).rejects.toThrow(/over the limit of 21 a day/);
  expect(await sandbox.tokens(to, token)).toBe(20_000_000n);
});

test.each([
  ["no price service lists it", undefined],
  ["no price service lists it", { usd: "0" }],
  ["its market is too thin", { usd: "0.000001", liquidity: "900" }],
])("a token does not leave when %s (%j), even within its own limit", async (why, price) => {
  const { pay, newToken, to, setPolicy } = await start({});
  const token = await newToken(price);
  setPolicy(inDollars({ perOperation: "50" }, { [token]: { perDay: "100" } }));
  await expect(pay("1", { token })).rejects.toThrow(new RegExp(`^POLICY_REFUSED: .*price of token ${token}: ${why}`));
  expect(await sandbox.tokens(to, token)).toBe(0n);
});

test("a stale price asks, and the repeat goes through once prices are back", async () => {
  const { pay, prices, to, call } = await start(inDollars({ perDay: "100" }, {}, "ask"));
  await pay("0.1");
  prices.isDown = true;
  skipAhead(121_000);
  const waiting = await pay("0.2");
  expect(waiting.status).toBe("needs_approval");
  expect(JSON.stringify(waiting)).toContain("the last one is too old");
  expect(await sandbox.lamports(to)).toBe(100_000_000n);
  prices.isDown = false;
  expect(await pay("0.2")).toMatchObject({ status: "confirmed", operationId: waiting.operationId });
  expect(Number((await call("get_wallet")).limits[0].spentToday)).toBeCloseTo(30, 1);
});

test("what left before the dollar limit counts at the current price, and no price was asked for then", async () => {
  const purser = await start({ limits: { SOL: { perDay: "5" } } });
  const { pay, prices, setPolicy, call } = purser;
  await pay("0.9");
  await call("get_wallet");
  expect(prices.requests).toEqual([]);

  setPolicy(inDollars({ perDay: "100" }));
  prices.isDown = true;
  expect(await call("get_wallet")).toMatchObject({
    limits: [{ token: "USD", leftToday: "0" }],
    notices: [expect.stringMatching(/not all known/)],
  });
  prices.isDown = false;
  expect(Number((await dollarsOf(purser)).spentToday)).toBeCloseTo(await purser.lost(), 5);
  await expect(pay("0.2")).rejects.toThrow(/last 24 hours to \$110\./);
  expect(await pay("0.05")).toMatchObject({ status: "confirmed" });
});

test("a token approved with no price holds up nothing, and counts once it has one", async () => {
  const purser = await start(inDollars({ perDay: "100" }, {}, "ask"));
  const { pay, prices, newToken, call, to } = purser;
  const token = await newToken(undefined);
  await decideAsOwner(purser, (await pay("500", { token })).operationId);
  expect(await pay("500", { token })).toMatchObject({ status: "confirmed" });
  expect((await call("get_wallet")).notices).toEqual([expect.stringContaining(`leave out token ${token}`)]);
  expect(await pay("0.1")).toMatchObject({ status: "confirmed" });

  prices.listed[token] = { usd: "1" };
  skipAhead(CACHE_MS);
  expect(await pay("0.11")).toMatchObject({ status: "needs_approval" });
  expect(await sandbox.lamports(to)).toBe(100_000_000n);
});

test("a payment that fails counts only its fee", async () => {
  const purser = await start(inDollars({ perDay: "6000" }));
  const { relay, wallet, pay } = purser;
  const toPubkey = sandbox.newWallet().publicKey;
  const drain = SystemProgram.transfer({ fromPubkey: wallet.publicKey, toPubkey, lamports: 60n * SOL });
  relay.fault = async ({ method }) =>
    void (method === "sendTransaction" && relay.count(method) === 1 && (await sandbox.send([drain], [wallet])));
  const { status, fee } = await pay("50");
  expect(status).toBe("failed");
  expect(Number((await dollarsOf(purser)).spentToday)).toBeCloseTo(fee * 100, 5);
});

test("on devnet SOL counts at its mainnet price", async () => {
  const { pay } = await start(inDollars({ perOperation: "50" }), "devnet");
  expect(await pay("0.4")).toMatchObject({ status: "confirmed" });
  await expect(pay("0.6")).rejects.toThrow(/It takes \$60\./);
});

test("the price is fetched once, beside the simulation, and adds no round trip", async () => {
  const { pay, prices, relay, setPolicy } = await start({ limits: { SOL: { perDay: "5" } } });
  await pay("0.1");
  const without = await relay.roundTrips(() => pay("0.2"), "sendTransaction");
  setPolicy(inDollars({ perDay: "100" }));
  // Each of the two replies waits for the other request, so the payment goes through only if they overlap.
  const simulated = relay.count("simulateTransaction");
  prices.before = () => vi.waitFor(() => expect(relay.count("simulateTransaction")).toBeGreaterThan(simulated), 20_000);
  relay.fault = async ({ method }) =>
    void (
      method === "simulateTransaction" && (await vi.waitFor(() => expect(prices.requests).toHaveLength(1), 20_000))
    );
  expect(await relay.roundTrips(() => pay("0.3"), "sendTransaction")).toBe(without);
  expect([without, prices.requests]).toEqual([2, [[WRAPPED_SOL]]]);
});

describe.runIf(HAS_SURFPOOL)("a swap under a dollar limit", () => {
  test("counts what it really took, and its route cannot take more than the day has left", async () => {
    const exchange = await openExchange();
    const { node, usdc, sol } = exchange;
    const purser = await exchange.start({}, inDollars({ perDay: "100" }));
    const [user, stranger] = [purser.wallet.publicKey, exchange.issuer.publicKey];
    await usdc.give(user, 1000_000_000n);
    async function swapTaking(extra, amount, inFlight) {
      const land = await exchange.startPayment(purser, { to: String(stranger), token: "USDC", amount: inFlight });
      const hop = await exchange.whenLanding(move(usdc, usdc.accountOf(user), usdc.accountOf(stranger), user), extra);
      await exchange.offer(sol, 10n * SOL, { terms: ({ calls }) => void calls.push(hop) });
      const swapped = await purser.call("swap", { from: "USDC", to: "SOL", amount });
      await land();
      return swapped;
    }
    expect(await swapTaking(40_000_000n, "10", "60")).toMatchObject({ status: "failed" });
    expect(await swapTaking(5_000_000n, "9", "6")).toMatchObject({ status: "confirmed" });
    expect(await node.tokens(user, USDC)).toBe(920_000_000n);
    expect(Number((await dollarsOf(purser)).spentToday)).toBeCloseTo(80, 1);
  });
});
