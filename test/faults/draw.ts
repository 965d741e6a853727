import { createHash } from "node:crypto";
import { FAULTS, isKill } from "./faults.ts";

const KINDS = Object.keys(FAULTS);
/** Starting a server costs as much as many payments, so each kill strikes several at once. */
const CALLS_PER_KILL = 6;
/** A list of 64 takes two transactions: one of version 1, and a legacy one. */
const SHAPES = [
  { tool: "transfer", asset: "SOL", rows: 1 },
  { tool: "transfer", asset: "token", rows: 1 },
  { tool: "batch_transfer", asset: "SOL", rows: 64 },
  { tool: "transfer", asset: "SOL", rows: 1 },
  { tool: "batch_transfer", asset: "token", rows: 2 },
];
const RETRIES = ["same call", "new key", "memo added"];

export function seededPick(seed) {
  let draws = 0;
  return (list) => list[createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32LE() % list.length];
}

/**
 * Rounds of calls that meet one fault together: every kind once, and then, up to `operations` calls in all, as many
 * killed as not. The first calls take every shape with every way to retry.
 */
export function drawRounds(operations, pick) {
  const [rounds, counts] = [[], { killed: 0, other: 0 }];
  const total = () => counts.killed + counts.other;
  const choose = (list, index) => (index < SHAPES.length * RETRIES.length ? list[index % list.length] : pick(list));
  while (rounds.length < KINDS.length || total() < operations) {
    const fault = KINDS[rounds.length] ?? pick(KINDS.filter((kind) => isKill(kind) === counts.killed < counts.other));
    const most = rounds.length < KINDS.length ? 2 : Math.min(CALLS_PER_KILL, operations - total());
    const calls = Array.from({ length: isKill(fault) ? most : 1 }, (_, index) => {
      const shape = choose(SHAPES, total() + index);
      const retry = choose(RETRIES, total() + index);
      const canAddMemo = shape.tool === "transfer";
      return {
        ...shape,
        retry: retry === "memo added" && !canAddMemo ? "new key" : retry,
        isKeyed: pick([true, false]),
      };
    });
    counts[isKill(fault) ? "killed" : "other"] += calls.length;
    rounds.push({ fault, calls });
  }
  return rounds;
}
