export interface Tick {
  value: number;
  label: string;
}

export interface PriceAxis {
  ticks: Tick[];
  isLog: boolean;
  /** From 0 at the bottom of the plot to 1 at its top. */
  share(price: number): number;
}

const [MINUTE, HOUR, DAY] = [60_000, 3_600_000, 86_400_000];
const TIME_STEPS = [
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 4, 7, 14, 30, 60, 120, 365].map((count) => count * DAY),
];
/** Past this ratio of high to low, a linear axis flattens most candles into a line. */
const LOG_RATIO = 20;
const MOST_PRICE_TICKS = 10;
const MOST_TIME_TICKS = 7;

/** Plain decimals as far as they stay readable: 0.00000123 is clearer than 1.23e-6. */
export function priceLabel(price: number, decimals?: number): string {
  if (price !== 0 && (price < 1e-10 || price >= 1e12)) return price.toExponential(5).replace(/\.?0+e/, "e");
  return decimals === undefined
    ? price.toLocaleString("en-US", { maximumSignificantDigits: 5, useGrouping: false })
    : price.toFixed(decimals);
}

export function volumeLabel(usd: number): string {
  return usd.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 3 });
}

function multiples(step: number, from: number, to: number): number[] {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step);
}

function linearAxis(low: number, high: number): PriceAxis {
  const margin = Math.max((high - low) * 0.05, high * 0.0005);
  const [bottom, top] = [Math.max(0, low - margin), high + margin];
  const least = (top - bottom) / MOST_PRICE_TICKS;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const decimals = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
  return {
    isLog: false,
    ticks: multiples(step, bottom, top).map((value) => ({ value, label: priceLabel(value, Math.min(decimals, 20)) })),
    share: (price) => (price - bottom) / (top - bottom),
  };
}

function logAxis(low: number, high: number): PriceAxis {
  const margin = (Math.log10(high) - Math.log10(low)) * 0.05;
  const [bottom, top] = [Math.log10(low) - margin, Math.log10(high) + margin];
  const share = (price: number): number => (Math.log10(price) - bottom) / (top - bottom);
  const factors = top - bottom < 3 ? [1, 2, 5] : [1];
  const ticks = multiples(Math.ceil((top - bottom) / MOST_PRICE_TICKS), Math.floor(bottom), top)
    .flatMap((exponent) => factors.map((factor) => Number(`${factor}e${exponent}`)))
    .filter((value) => share(value) >= 0 && share(value) <= 1)
    .map((value) => ({ value, label: priceLabel(value) }));
  return { isLog: true, ticks, share };
}

export function priceAxis(low: number, high: number): PriceAxis {
  return high / low > LOG_RATIO ? logAxis(low, high) : linearAxis(low, high);
}

/** Round UTC times. Midnight is labelled with its date. */
export function timeTicks(fromMs: number, toMs: number): Tick[] {
  const least = (toMs - fromMs) / MOST_TIME_TICKS;
  const step = TIME_STEPS.find((ms) => ms >= least) ?? Math.ceil(least / DAY) * DAY;
  const year = step >= 30 * DAY ? "2-digit" : undefined;
  return multiples(step, fromMs, toMs).map((value) => {
    const time = new Date(value);
    const date = time.toLocaleDateString("en-GB", { day: "numeric", month: "short", year, timeZone: "UTC" });
    return { value, label: value % DAY === 0 ? date : time.toISOString().slice(11, 16) };
  });
}
