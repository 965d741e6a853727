import { ComputeBudgetInstruction, Transaction } from "@solana/web3.js";
import { expect, test } from "vitest";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";

const node = await openNode("sandbox");
const LIMITS = { limits: { SOL: { perOperation: "50", perDay: "50" } } };

/** `chain.estimate` is every block's lowest price. While `chain.drops`, whatever is sent is lost and soon overdue. */
async function start(cluster) {
  const [relay, to, chain] = [await startRelay(node, { cluster }), newAddress(), { estimate: 0, drops: false }];
  const purser = await node.start({ RPC_URL: relay.url });
  purser.setPolicy(LIMITS);
  relay.fault = async ({ method, forward }) => {
    if (method === "getRecentPrioritizationFees")
      return chain.estimate === undefined
        ? { status: 410 }
        : { result: [{ slot: 1, prioritizationFee: chain.estimate }] };
    if (!chain.drops) return undefined;
    if (method === "sendTransaction") return { result: "1".repeat(64) };
    if (method === "getEpochInfo")
      return { result: { ...JSON.parse((await forward()).text).result, blockHeight: 1e12 } };
  };
  function lastBid() {
    const { params } = relay.requests.findLast(({ method }) => method === "sendTransaction");
    const { instructions } = Transaction.from(Buffer.from(params[0], "base64"));
    return Number(ComputeBudgetInstruction.decodeSetComputeUnitPrice(instructions.at(-1)).microLamports);
  }
  return { ...purser, chain, to, lastBid, pay: (amount) => purser.call("transfer", { to, amount }) };
}

test.each([
  ["mainnet", 0, 10_000],
  ["mainnet", undefined, 10_000],
  ["mainnet", 70_000, 70_000],
  ["mainnet", 9e9, 1_000_000],
  ["devnet", 0, 0],
])("on %s an estimate of %s is a bid of %s, and the fee is stated exactly", async (cluster, estimate, bid) => {
  const { chain, pay, lastBid, address } = await start(cluster);
  chain.estimate = estimate;
  const { fee } = await pay("1");
  expect(lastBid()).toBe(bid);
  expect(99n * SOL - (await node.lamports(address))).toBe(BigInt(Math.round(Number(fee) * 1e9)));
});

test("each expiry raises the bid, within maxFee, until a try lands", async () => {
  const { chain, pay, lastBid, setPolicy, to, call } = await start("mainnet");
  chain.drops = true;
  for (const bid of [10_000, 40_000]) expect([(await pay("1")).status, lastBid()]).toEqual(["expired", bid]);
  setPolicy({ ...LIMITS, maxFee: "0.00000505" });
  expect(await call("transfer", { to, amount: "1", dryRun: true })).toMatchObject({ fee: "0.00000505" });
  setPolicy(LIMITS);
  chain.drops = false;
  expect([(await pay("1")).status, lastBid(), await node.lamports(to)]).toEqual(["confirmed", 160_000, SOL]);
  await call("transfer", { to, amount: "1", idempotencyKey: "again" });
  expect(lastBid()).toBe(10_000);
});
