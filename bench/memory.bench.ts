import { expect } from "vitest";
import { addressOf } from "../test/market/stand-in.ts";
import { newAddress } from "../test/support/nodes.ts";
import { spawnPurser } from "../test/support/purser.ts";
import { benchmark, median, residentMb } from "./support/figures.ts";
import { marketSettings } from "./support/market.ts";

const [EARLY, LATE] = [10_000, 100_000];
const AT_ONCE = 8;
/** Memory rises and falls with each collection, so a figure is the median of readings over its last 2,000 calls. */
const READINGS = 10;
const CALLS_A_READING = 200;

/** A hundred calls: how many of each, and a function of the call's number that makes it. */
function mixOf(purser) {
  const read =
    (tool, input = () => ({})) =>
    async (n) =>
      purser.call(tool, input(n));
  const refused = (code, input) => async (n) => expect(await purser.refusal("transfer", input(n))).toMatch(code);
  const pay = async () =>
    expect((await purser.call("transfer", { to: newAddress(), amount: "0.001" })).status).toBe("confirmed");
  const stranger = newAddress();
  const shares = [
    [30, read("get_balance", (n) => ({ owner: addressOf(n) }))],
    [5, read("get_wallet")],
    [5, read("inspect_address", (n) => ({ address: addressOf(n) }))],
    [5, read("get_operations", () => ({ limit: 3 }))],
    [25, read("get_trending_pools")],
    [10, read("get_token_prices", () => ({ tokens: ["SOL"] }))],
    [7, read("find_pools", (n) => ({ query: `token ${n}` }))],
    [8, refused(/^INVALID_INPUT/, (n) => ({ to: `nobody ${n}`, amount: "1" }))],
    [2, refused(/^POLICY_REFUSED/, (n) => ({ to: stranger, amount: `2.${n}` }))],
    [3, pay],
  ];
  return shares.flatMap(([count, call]) => Array(count).fill(call));
}

benchmark("memory: after 100,000 mixed calls, against after 10,000", async (record) => {
  const purser = await spawnPurser(await marketSettings());
  purser.setPolicy({ limits: { SOL: { perOperation: "1", perDay: "100" } }, overLimit: "refuse" });
  const mix = mixOf(purser);
  let calls = 0;

  async function callUntil(total) {
    async function keepCalling() {
      // A stride that shares no factor with 100 visits every entry, and spreads each kind out.
      while (calls < total) await mix[(++calls * 37) % mix.length](calls);
    }
    await Promise.all(Array.from({ length: AT_ONCE }, keepCalling));
  }
  async function memoryAt(total) {
    const readings = [];
    for (let left = READINGS - 1; left >= 0; left--) {
      await callUntil(total - left * CALLS_A_READING);
      readings.push(residentMb(purser.pid));
    }
    return median(readings);
  }

  const [early, late] = [await memoryAt(EARLY), await memoryAt(LATE)];
  record("Resident memory", late / early, {
    unit: "times",
    atMost: 1.1,
    detail: `${late.toFixed(0)} MB against ${early.toFixed(0)}`,
  });
});
