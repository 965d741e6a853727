import { parsePolicyFile } from "../spend/policy/load-policy.ts";
import type { PolicyFile } from "../spend/policy/schema.ts";

const SINGLE_FIELDS = ["overLimit", "maxFee", "maxSlippageBps", "maxPriceImpactPercent"] as const;
export type SingleField = (typeof SINGLE_FIELDS)[number];

export interface LimitRow {
  token: string;
  perOperation: string;
  perDay: string;
}

export interface CallerRow extends LimitRow {
  caller: string;
}

/** The limits form as typed. An empty field leaves its key out of the policy. */
export interface PolicyForm extends Record<SingleField, string> {
  /** Names the policy that the form was filled from. Empty when there was none. */
  basis: string;
  limits: LimitRow[];
  callers: CallerRow[];
  onlyListed: boolean;
  recipients: string;
  /** "any", tokens, or nothing for the default. */
  buy: string;
}

const STARTING_SOL = { SOL: { perOperation: "0.5", perDay: "2" } };
export const STARTING_USD = { USD: { perOperation: "50", perDay: "200" } };

/** What the form offers where there is no policy. A local chain may be offline, and then has no prices. */
export const startingPolicy = (hasPrices: boolean): string =>
  JSON.stringify({ limits: { ...STARTING_SOL, ...(hasPrices && STARTING_USD) } });

const singles = (read: (name: SingleField) => string): Record<SingleField, string> =>
  Object.fromEntries(SINGLE_FIELDS.map((name) => [name, read(name)])) as Record<SingleField, string>;

const rowsOf = (limits: PolicyFile["limits"]): LimitRow[] =>
  Object.entries(limits).map(([token, { perOperation = "", perDay = "" }]) => ({ token, perOperation, perDay }));

export function formOfText(text: string, basis: string): PolicyForm {
  const file = parsePolicyFile(text);
  const written = JSON.parse(text);
  return {
    ...singles((name) => (name in written ? String(file[name]) : "")),
    basis,
    limits: rowsOf(file.limits),
    callers: Object.entries(file.callers ?? {}).flatMap(([caller, { limits }]) =>
      rowsOf(limits).map((row) => ({ caller, ...row })),
    ),
    onlyListed: !!file.recipients,
    recipients: file.recipients?.join("\n") ?? "",
    buy: Array.isArray(file.buy) ? file.buy.join(", ") || "none" : (file.buy ?? ""),
  };
}

export function formOfBody(body: URLSearchParams): PolicyForm {
  const field = (name: string, row = 0): string => body.getAll(name)[row]?.trim() ?? "";
  const isFilled = (row: object): boolean => Object.values(row).some(Boolean);
  const limits = body.getAll("token").map((_, row) => ({
    token: field("token", row),
    perOperation: field("perOperation", row),
    perDay: field("perDay", row),
  }));
  const callers = body.getAll("caller").map((_, row) => ({
    caller: field("caller", row),
    token: field("callerToken", row),
    perOperation: field("callerPerOperation", row),
    perDay: field("callerPerDay", row),
  }));
  return {
    ...singles(field),
    basis: field("basis"),
    limits: limits.filter(isFilled),
    callers: callers.filter(isFilled),
    onlyListed: body.has("onlyListed"),
    recipients: field("recipients"),
    buy: field("buy"),
  };
}
