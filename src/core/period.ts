import { PurserError } from "./errors.ts";

const DAY_MS = 24 * 60 * 60 * 1000;
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;

/** Epoch milliseconds, from `start` up to but not including `end`. */
export interface Period {
  start?: number;
  end?: number;
}

function parse(written: string): { time: number; isDay: boolean } {
  const [, day = "", clock, zone = "Z"] = ISO.exec(written.trim()) ?? [];
  const time = Date.parse(`${day}T${clock ?? "00:00"}${zone.toUpperCase()}`);
  // Date.parse takes 30 February for a day in March.
  if (Number.isNaN(time) || !new Date(day).toISOString().startsWith(day))
    throw new PurserError("INVALID_INPUT", "This is not a date.", "Write it as 2026-12-01, or as a whole ISO time.");
  return { time, isDay: clock === undefined };
}

export const parseSince = (written: string): number => parse(written).time;

/** `until` includes the day, or the moment, that it names. */
export function parseUntil(written: string): number {
  const { time, isDay } = parse(written);
  return time + (isDay ? DAY_MS : 1);
}

export function periodOf(start: number | undefined, end: number | undefined): Period {
  if (start !== undefined && end !== undefined && start >= end)
    throw new PurserError("INVALID_INPUT", "The period ends before it begins.", "Put the earlier date first.");
  return { start, end };
}
