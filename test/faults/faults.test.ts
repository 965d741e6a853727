import { inspect } from "node:util";
import { expect, test } from "vitest";
import { HAS_SURFPOOL, openNode } from "../support/nodes.ts";
import { audit } from "./audit.ts";
import { drawRounds, seededPick } from "./draw.ts";
import { isKill } from "./faults.ts";
import { Lane } from "./lane.ts";

const LANES = Number(process.env.FAULT_LANES ?? 4);
const OPERATIONS = Number(process.env.FAULT_OPERATIONS ?? 0);
const SEED = process.env.FAULT_SEED ?? "1";

const countBy = (list) =>
  Object.fromEntries([...new Set(list)].sort().map((key) => [key, list.filter((item) => item === key).length]));

/** Each lane ends with calls that its daily limits have no room for. The last is made with the clock set ahead. */
function dealRounds() {
  const rounds = drawRounds(OPERATIONS - LANES, seededPick(SEED));
  return Array.from({ length: LANES }, (_, number) => {
    const own = rounds.filter((_round, index) => index % LANES === number);
    const last = { fault: "clock set ahead", calls: own[0].calls.slice(0, 1) };
    return [...own, last].map((round, index) => ({ ...round, isOverLimit: index >= Math.round(own.length * 0.98) }));
  });
}

test.runIf(HAS_SURFPOOL)(
  "faulty payments leave the chain and the journal agreeing",
  { timeout: 300_000 + OPERATIONS * 5000 },
  async () => {
    const node = await openNode("surfpool", { blockProductionMode: "clock", slotTimeMs: 30 });
    const lanes = [];
    // One at a time, since a blockhash here lasts only seconds and set-up transactions are not sent again.
    for (const [number, rounds] of dealRounds().entries())
      lanes.push(await Lane.open(node, rounds, seededPick(`${SEED} ${number}`)));
    await Promise.all(lanes.map((lane) => lane.run()));

    const payments = lanes.flatMap((lane) => lane.payments);
    const first = countBy(payments.map(({ answers }) => answers[0].status));
    const final = countBy(payments.map(({ answers }) => answers.at(-1).status));
    const heldBack = payments.filter(({ answers }) => answers.some(({ status }) => status === "held back")).length;
    if (OPERATIONS) {
      const faults = countBy(payments.map(({ fault }) => fault));
      const calls = countBy(payments.map(({ tool, asset, retry }) => `${tool} of ${asset}, ${retry}`));
      process.stdout.write(`${inspect({ operations: payments.length, faults, calls, first, heldBack, final })}\n`);
    }
    for (const lane of lanes) {
      expect(await audit(lane)).toEqual({
        doublePayments: [],
        falseOutcomes: [],
        unfinished: [],
        disagreements: [],
        limitsPassed: [],
      });
    }
    const kills = lanes.flatMap(({ rounds }) => rounds).filter(([one]) => isKill(one.fault) && !one.isOverLimit);
    const struck = kills.filter((round) => round.some(({ answers }) => answers[0].status === "killed"));
    expect(new Set(struck.map(([{ fault }]) => fault))).toEqual(new Set(kills.map(([{ fault }]) => fault)));
    expect(heldBack).toBeGreaterThan(0);
    expect(final.confirmed).toBe(payments.filter(({ isOverLimit }) => !isOverLimit).length);
  },
);
