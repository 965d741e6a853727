import fc from "fast-check";
import { expect, test } from "vitest";
import { judge } from "../../src/spend/policy/judge.ts";
import { policyOf } from "../../src/spend/policy/load-policy.ts";
import { strictest } from "../../src/spend/policy/strictest.ts";

const USDC = "EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v";
const ADDRESSES = ["11111111111111111111111111111111", "Stake11111111111111111111111111111111111111"];
const some = (fields) => fc.record(fields, { requiredKeys: [] });
const amount = fc.integer({ min: 1, max: 30 }).map(String);
const limit = some({ perOperation: amount, perDay: amount }).filter((one) => Object.keys(one).length > 0);
const limits = some({ SOL: limit, USDC: limit, USD: limit }).filter((one) => Object.keys(one).length > 0);
const rules = some({
  callers: fc.record({ token: fc.record({ limits }) }),
  recipients: fc.subarray(ADDRESSES),
  trustedPrograms: fc.subarray(ADDRESSES),
  buy: fc.subarray(["SOL", "USDC"]),
  maxFee: fc.constantFrom("0.0001", "0.01"),
});
const policy = fc
  .tuple(limits, rules)
  .map(([limits, rest]) => policyOf(JSON.stringify({ limits, ...rest }), "mainnet"));
const rarely = (list) => fc.oneof({ arbitrary: fc.constant([]), weight: 2 }, fc.subarray(list));
const operation = fc.record({
  costs: some({ SOL: fc.constantFrom("1", "5"), [USDC]: fc.constantFrom("1", "9") }),
  payees: rarely(ADDRESSES),
  purchases: rarely([USDC]),
  risks: rarely(ADDRESSES.map((program) => ({ kind: "unknown-program", program }))),
  highestFee: fc.constantFrom("0.00001", "0.001"),
});

test("the strictest of two policies allows exactly what both allow", () => {
  const prices = { SOL: { usd: "2" }, [USDC]: { usd: "1" } };
  const today = new Map([["SOL", 10n ** 18n]]);
  const history = {
    today,
    caller: { id: "token", today },
    unheard: [],
    equals: { waiting: [], approved: [], done: [] },
    declined: [],
    shortfalls: [],
  };
  const verdicts = new Set();
  const holds = fc.property(policy, policy, operation, (a, b, given) => {
    const facts = { network: "mainnet", earlierCosts: {}, named: [], doubts: [], prices, ...given };
    const allows = (one) => judge(one, facts, history).length === 0;
    verdicts.add(`${allows(a)} ${allows(b)}`);
    return allows(strictest(a, b)) === (allows(a) && allows(b));
  });
  fc.assert(holds, { seed: 1, numRuns: 500 });
  expect(verdicts.size).toBe(4);
});
