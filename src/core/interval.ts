import { PurserError } from "./errors.ts";

/** A month here is a twelfth of 365 days. What runs by the calendar should count months from `count` instead. */
const SECONDS = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800, mo: 2_628_000 } as const;
const WRITTEN = /^([1-9]\d{0,8}) ?(mo|[smhdw])$/;

export interface Interval {
  count: number;
  unit: keyof typeof SECONDS;
  seconds: number;
  /** In its one spelling: `15m`. */
  text: string;
}

/** Letter case matters, since `1M` is a month to some and a minute to others. */
export function parseInterval(written: string): Interval {
  const [, digits, letters] = WRITTEN.exec(written.trim()) ?? [];
  if (!digits) {
    const remedy = "Write a whole number and a unit: 30s, 15m, 6h, 1d, 1w or 1mo.";
    throw new PurserError("INVALID_INPUT", "This is not an interval.", remedy);
  }
  const [count, unit] = [Number(digits), letters as Interval["unit"]];
  return { count, unit, seconds: count * SECONDS[unit], text: `${count}${unit}` };
}
