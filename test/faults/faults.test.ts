import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { HAS_SURFPOOL, openNode } from "../support/nodes.ts";
import { FAULTS } from "./faults.ts";
import { Lane } from "./lane.ts";

const KINDS = Object.keys(FAULTS);
const LANES = Number(process.env.FAULT_LANES ?? 4);
const OPERATIONS = Number(process.env.FAULT_OPERATIONS ?? KINDS.length + LANES);
const SEED = process.env.FAULT_SEED ?? "1";

function seededPick(seed) {
  let draws = 0;
  return (list) => list[createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32LE() % list.length];
}

const countBy = (list) =>
  Object.fromEntries([...new Set(list)].sort().map((key) => [key, list.filter((item) => item === key).length]));

test.runIf(HAS_SURFPOOL)(
  `${OPERATIONS} faulty payments leave the chain and the journal agreeing`,
  { timeout: 300_000 + OPERATIONS * 5000 },
  async () => {
    const node = await openNode("surfpool", { blockProductionMode: "clock", slotTimeMs: 30 });
    // Every kind once; after that, as many faults of the network as kills.
    const pick = seededPick(SEED);
    const families = [true, false].map((isKill) => KINDS.filter((kind) => kind.startsWith("kill") === isKill));
    const faults = Array.from({ length: OPERATIONS }, (_, index) => KINDS[index] ?? pick(pick(families)));

    const lanes = await Promise.all(
      Array.from({ length: LANES }, async (_, number) => {
        const own = faults.filter((_fault, index) => index % LANES === number);
        // Its last payments meet the daily limit.
        const lane = await Lane.open(node, Math.floor(own.length * 0.97), seededPick(`${SEED} ${number}`));
        for (const fault of own) await lane.pay(fault);
        return lane;
      }),
    );

    const payments = lanes.flatMap((lane) => lane.payments);
    const first = countBy(payments.map(({ answers }) => answers[0].status));
    const final = countBy(payments.map(({ answers }) => answers.at(-1).status));
    if (process.env.FAULT_OPERATIONS) console.log({ faults: countBy(faults), first, final });
    for (const lane of lanes) {
      expect(await lane.audit()).toEqual({
        doublePayments: [],
        falseOutcomes: [],
        unfinished: [],
        disagreements: [],
        limitsPassed: [],
      });
    }
    expect(first.killed).toBeGreaterThanOrEqual(families[0].length);
    expect(final.confirmed).toBe(lanes.reduce((total, lane) => total + Math.floor(lane.payments.length * 0.97), 0));
  },
);
