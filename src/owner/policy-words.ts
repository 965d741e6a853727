import { isAddress } from "../core/address.ts";
import { asSpent, findToken, SOL } from "../core/known-tokens.ts";
import { holdsRealMoney, type Network } from "../core/networks.ts";
import { USD } from "../spend/policy/quantity.ts";
import type { PolicyFile } from "../spend/policy/schema.ts";
import { counted, formatDollars } from "./money.ts";
import { shortAddress } from "./tokens.ts";

type Limits = PolicyFile["limits"];

export interface PolicyWords {
  /** What may happen unasked. */
  allowed: string;
  /** What happens to the rest. */
  otherwise: string;
  /** A consequence that the owner may not expect. */
  warning?: string;
}

const LIST = new Intl.ListFormat("en", { type: "conjunction" });

/** `USD`, `SOL` or a mint, whichever way a limit's name is written. */
export function limitKey(name: string): string | undefined {
  if (name.trim().toUpperCase() === USD) return USD;
  const token = findToken("mainnet", name.trim());
  return token && asSpent(token);
}

const tokenName = (name: string): string => (isAddress(name) ? `of token ${shortAddress(name)}` : name.toUpperCase());

function wordLimit([name, { perOperation, perDay }]: [string, Limits[string]]): string {
  const shown = (amount: string): string =>
    limitKey(name) === USD ? formatDollars(amount) : `${amount} ${tokenName(name)}`;
  return [perOperation && `${shown(perOperation)} at a time`, perDay && `${shown(perDay)} a day`]
    .filter(Boolean)
    .join(" and ");
}

function wordLimits(limits: Limits): string {
  const rows = Object.entries(limits);
  const dollars = rows.find(([name]) => limitKey(name) === USD);
  const tokens = rows
    .filter((row) => row !== dollars)
    .map(wordLimit)
    .join("; ");
  return dollars ? `${wordLimit(dollars)} in all${tokens && ` (and within that, ${tokens})`}` : tokens;
}

function wordAllowed({ limits, recipients, buy, callers = {} }: PolicyFile): string {
  const to = recipients ? `only to the ${counted(recipients.length, "recipient")} that you list` : "to anyone";
  const names = Array.isArray(buy)
    ? buy.map((name) => (isAddress(name) ? shortAddress(name) : name.toUpperCase()))
    : [];
  const buying = Array.isArray(buy)
    ? ` A swap may buy ${buy.length > 0 ? `only ${LIST.format(names)}` : "nothing"}.`
    : "";
  const own = Object.entries(callers).map(([id, caller]) => ` ${id} is also held to ${wordLimits(caller.limits)}.`);
  return `Without asking you, the assistant may send up to ${wordLimits(limits)}, ${to}.${buying}${own.join("")}`;
}

/** What a policy does, in the owner's words. With no network, it is said for all of them. */
export function wordPolicy(file: PolicyFile | undefined, network?: Network): PolicyWords {
  if (!file) {
    const [real, test] = ["every operation waits for you", "nothing is limited"];
    const effect = network
      ? holdsRealMoney(network)
        ? real
        : `on this test network ${test}`
      : `with real money ${real}, and on test networks ${test}`;
    return { allowed: "", otherwise: `No limits are saved yet, so ${effect}.` };
  }
  const fate = file.overLimit === "ask" ? "waits for you" : "is refused";
  const limits = new Map(Object.entries(file.limits).map(([name, limit]) => [limitKey(name), limit]));
  if (!limits.has(SOL) && !limits.has(USD)) {
    const warning = `Every operation ${fate}, however small: each pays its fee in SOL, and there is no limit for SOL or in dollars.`;
    return { allowed: "", otherwise: "", warning };
  }
  const unbounded = Object.entries(file.limits).flatMap(([name, { perDay }]) =>
    perDay || limits.get(USD)?.perDay ? [] : limitKey(name) === USD ? "the wallet holds" : tokenName(name),
  );
  return {
    allowed: wordAllowed(file),
    otherwise: `Anything beyond that${limits.has(USD) ? ", or with no dependable price," : ""} ${fate}.`,
    warning:
      unbounded.length > 0
        ? `Many small payments can take all ${LIST.format(unbounded)}: set an amount for the day.`
        : undefined,
  };
}
