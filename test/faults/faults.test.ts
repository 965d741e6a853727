import { inspect } from "node:util";
import { afterEach, expect, test } from "vitest";
import { setVersion1Gate } from "../payments/batch-support.ts";
import { HAS_SURFPOOL, openNode } from "../support/nodes.ts";
import { endAll } from "../support/purser.ts";
import { audit } from "./audit.ts";
import { drawRounds, seededPick } from "./draw.ts";
import { isKill } from "./faults.ts";
import { Lane } from "./lane.ts";

const LANES = Number(process.env.FAULT_LANES ?? 4);
const OPERATIONS = Number(process.env.FAULT_OPERATIONS ?? 0);
const SEED = process.env.FAULT_SEED ?? "1";
/** Surfpool slows as its ledger grows, so a long run starts a new one after this many calls. */
const CALLS_A_NODE = 100;
const PARTS = Math.max(1, Math.ceil(OPERATIONS / CALLS_A_NODE));
const CALLS = Math.ceil(OPERATIONS / PARTS);

const countBy = (list) =>
  Object.fromEntries([...new Set(list)].sort().map((key) => [key, list.filter((item) => item === key).length]));

/** Each lane ends with calls that its daily limits have no room for. The last is made with the clock set ahead. */
function dealRounds(seed) {
  const rounds = drawRounds(CALLS - LANES, seededPick(seed));
  return Array.from({ length: LANES }, (_, number) => {
    const own = rounds.filter((_round, index) => index % LANES === number);
    const last = { fault: "clock set ahead", calls: own[0].calls.slice(0, 1) };
    return [...own, last].map((round, index) => ({ ...round, isOverLimit: index >= Math.round(own.length * 0.98) }));
  });
}

afterEach(endAll);

test.runIf(HAS_SURFPOOL).each(Array.from({ length: PARTS }, (_, part) => (part ? `${SEED}.${part}` : SEED)))(
  "faulty payments leave the chain and the journal agreeing, seed %s",
  { timeout: 300_000 + CALLS * 5000 },
  async (seed) => {
    const node = await openNode("surfpool", { blockProductionMode: "clock", slotTimeMs: 30 });
    setVersion1Gate(node, "active");
    const lanes = [];
    // One at a time, since a blockhash here lasts only seconds and set-up transactions are not sent again.
    for (const [number, rounds] of dealRounds(seed).entries())
      lanes.push(await Lane.open(node, rounds, seededPick(`${seed} ${number}`)));
    await Promise.all(lanes.map((lane) => lane.run()));

    const payments = lanes.flatMap((lane) => lane.payments);
    const first = countBy(payments.map(({ answers }) => answers[0].status));
    const final = countBy(payments.map(({ answers }) => answers.at(-1).status));
    const heldBack = payments.filter(({ answers }) => answers.some(({ status }) => status === "held back")).length;
    if (OPERATIONS) {
      const faults = countBy(payments.map(({ fault }) => fault));
      const calls = countBy(payments.map(({ tool, asset, retry }) => `${tool} of ${asset}, ${retry}`));
      process.stdout.write(
        `${inspect({ seed, operations: payments.length, faults, calls, first, heldBack, final })}\n`,
      );
    }
    const found = [];
    for (const lane of lanes) found.push(await audit(lane));
    const clean = { doublePayments: [], falseOutcomes: [], unfinished: [], disagreements: [], limitsPassed: [] };
    expect(found).toEqual(lanes.map(() => clean));
    const kills = lanes.flatMap(({ rounds }) => rounds).filter(([one]) => isKill(one.fault) && !one.isOverLimit);
    const isStruck = ({ answers }) => answers.some(({ status }) => status === "killed");
    const struck = kills.filter((round) => round.some(isStruck));
    const missed = kills.filter(([{ fault }]) => !struck.some(([other]) => other.fault === fault));
    expect(missed.flat().map(({ fault, tool, answers }) => ({ fault, tool, answers }))).toEqual([]);
    expect(heldBack).toBeGreaterThan(0);
    expect(final.confirmed).toBe(payments.filter(({ isOverLimit }) => !isOverLimit).length);
  },
);
