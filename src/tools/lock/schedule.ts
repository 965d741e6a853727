import { max, min } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { isoTime } from "../../core/lenient.ts";

/** The latest time that a date can hold; a stranger's escrow may name a later one. */
const LAST_SECOND = 8_640_000_000_000n;

/** `cliffUnits` vest at `cliffTime`, and `periodUnits` after each of `periods` lengths of `frequency` seconds. */
export interface Schedule {
  startTime: bigint;
  cliffTime: bigint;
  frequency: bigint;
  cliffUnits: bigint;
  periodUnits: bigint;
  periods: bigint;
}

/** In seconds, on the chain's clock. */
export interface Timing {
  start: bigint;
  cliff?: bigint;
  end: bigint;
  every: bigint;
}

export const totalOf = ({ cliffUnits, periodUnits, periods }: Schedule): bigint => cliffUnits + periodUnits * periods;

export const endOf = ({ cliffTime, frequency, periods }: Schedule): bigint => cliffTime + frequency * periods;

export const showTime = (unixSeconds: bigint): string =>
  unixSeconds > LAST_SECOND ? "the end of time" : isoTime(Number(unixSeconds) * 1000);

const periodsPassed = ({ cliffTime, frequency, periods }: Schedule, unixSeconds: bigint): bigint =>
  frequency === 0n ? 0n : min(periods, (unixSeconds - cliffTime) / frequency);

export function vestedAt(schedule: Schedule, unixSeconds: bigint): bigint {
  if (unixSeconds < schedule.cliffTime) return 0n;
  return schedule.cliffUnits + schedule.periodUnits * periodsPassed(schedule, unixSeconds);
}

/** When more vests, for a schedule that has not ended. */
export function nextRelease(schedule: Schedule, unixSeconds: bigint): bigint {
  const { cliffTime, cliffUnits, frequency } = schedule;
  if (unixSeconds < cliffTime) return cliffUnits > 0n ? cliffTime : cliffTime + frequency;
  return cliffTime + frequency * (periodsPassed(schedule, unixSeconds) + 1n);
}

const nearestCount = (span: bigint, every: bigint): bigint => max(1n, (span + every / 2n) / every);

/** The program's periods are all alike, so between two fixed dates they are stretched to fit. */
function periodsOf({ start, cliff, end, every }: Timing): Pick<Schedule, "periods" | "frequency"> {
  if (cliff === undefined) return { periods: nearestCount(end - start, every) - 1n, frequency: every };
  if (cliff === end) return { periods: 0n, frequency: every };
  const periods = nearestCount(end - cliff, every);
  return { periods, frequency: (end - cliff) / periods };
}

function assertInOrder({ start, cliff = start + 1n, end }: Timing): void {
  const refuse = (problem: string, remedy: string): never => {
    throw new PurserError("INVALID_INPUT", problem, remedy);
  };
  if (end <= start) refuse(`until has passed: the chain's time is ${showTime(start)}.`, "Give a later date.");
  if (cliff <= start)
    refuse(`cliff has passed: the chain's time is ${showTime(start)}.`, "Give a later date, or none.");
  if (cliff > end) refuse("cliff is after until.", "Put the earlier date in cliff.");
}

/** Vests `units` evenly from the start to the end, and nothing before the cliff. It adds up to `units` exactly. */
export function scheduleOf(units: bigint, timing: Timing): Schedule {
  assertInOrder(timing);
  const { start, cliff, end } = timing;
  const { periods, frequency } = periodsOf(timing);
  const [share, whole] = cliff === undefined ? [1n, periods + 1n] : [frequency, end - start];
  const periodUnits = periods === 0n ? 0n : (units * share) / whole;
  // What rounding takes from the periods comes with the first release, which is early.
  const early = (units * share * periods) / whole - periodUnits * periods;
  if (periods > 0n && (periodUnits === 0n || (early > periodUnits && early * 100n > units))) {
    const problem = `The amount is too small to divide evenly into ${periods + 1n} releases.`;
    throw new PurserError("INVALID_INPUT", problem, "Make every longer.");
  }
  const cliffUnits = units - periodUnits * periods;
  return { startTime: start, cliffTime: end - periods * frequency, frequency, cliffUnits, periodUnits, periods };
}

/** "10 X at …, then 1 X every 86400 seconds until …" */
export function wordSchedule(schedule: Schedule, phrase: (units: bigint) => string): string {
  const { cliffTime, cliffUnits, frequency, periodUnits, periods } = schedule;
  if (periods * periodUnits === 0n) return `all at ${showTime(cliffTime)}`;
  const [length, unit] = frequency % 86_400n === 0n ? [frequency / 86_400n, "day"] : [frequency, "second"];
  const pace = length === 1n ? unit : `${length} ${unit}s`;
  return `${phrase(cliffUnits)} at ${showTime(cliffTime)}, then ${phrase(periodUnits)} every ${pace} until ${showTime(endOf(schedule))}`;
}
