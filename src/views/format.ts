const UNKNOWN = "–";
const MINUS = "−";

const number = (value: number, options: Intl.NumberFormatOptions): string =>
  value.toLocaleString("en-US", options).replace(/^-/, MINUS);

const USD = { style: "currency", currency: "USD" } as const;

export function dollars(value: number | null | undefined): string {
  if (typeof value !== "number") return UNKNOWN;
  return value > 0 && value < 0.005 ? "<$0.01" : number(value, USD);
}

export const roughDollars = (value: number): string =>
  number(value, { ...USD, notation: "compact", minimumSignificantDigits: 1, maximumSignificantDigits: 3 });

export function price(value: number | null): string {
  if (value === null) return UNKNOWN;
  return value >= 10
    ? dollars(value)
    : number(value, { ...USD, minimumSignificantDigits: 3, maximumSignificantDigits: 5 });
}

export const percent = (value: number): string =>
  `${number(value, { maximumFractionDigits: 2, signDisplay: "exceptZero" })}%`;

/** Every digit is kept: an amount is decimal text, and may be past what a number holds. */
export const amount = (text: string): string =>
  text.replace(/\d+/, (whole) => BigInt(whole).toLocaleString("en-US")).replace(/^-/, MINUS);

export const count = (value: number, noun: string): string => `${number(value, {})} ${noun}${value === 1 ? "" : "s"}`;

export const clockTime = (iso: string): string => iso.slice(11, 19);

export const dateAndTime = (time: string | number): string =>
  new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });

export const dayAndMonth = (ms: number): string =>
  new Date(ms).toLocaleDateString("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

/** For labels only. Look-alike addresses match at both ends, so a receipt shows them whole. */
export const shortAddress = (address: string): string =>
  /^\w{32,}$/.test(address) ? `${address.slice(0, 4)}…${address.slice(-4)}` : address;
