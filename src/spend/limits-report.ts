import { formatSol, max } from "../core/amounts.ts";
import { knownSymbol } from "../core/known-tokens.ts";
import type { Network } from "../core/networks.ts";
import type { ServiceCall } from "../core/services.ts";
import type { LimitRow, LimitsReport } from "./outcome.ts";
import { type Budget, budgetsOf } from "./policy/budgets.ts";
import { dollarsToday, type Prices, roundDollars, unvalued } from "./policy/dollars.ts";
import type { Policy } from "./policy/load-policy.ts";
import { wordPolicyNotice } from "./policy/notices.ts";
import { getPrices, type Pricing } from "./policy/pricing.ts";
import { formatQuantity, toQuantity, USD } from "./policy/quantity.ts";
import type { PolicyStore } from "./policy/store.ts";
import { NO_PRICE } from "./policy/word-reason.ts";

const MODES: Record<Policy["mode"], string> = {
  file: "From policy.json. Only the owner can change it.",
  "ask-always": "There is no policy.json, so every operation needs the owner's approval.",
  unlimited: "There is no policy.json, so nothing is limited on this test network.",
};
const SHARED = "From the database that all servers share. Only the owner can change it.";
const UNLISTED = "The policy has limits for some callers, but not for this one, so only the wallet's apply.";

const nameOf = (network: Network, token: string): string => knownSymbol(network, token) ?? token;

function rowsOf({ limits, today }: Budget, prices: Prices | undefined, network: Network): LimitRow[] {
  const dollars = dollarsToday(today, prices, network);
  return [...limits].map(([token, limit]) => {
    const spent = token === USD ? roundDollars(dollars.usd) : (today.get(token) ?? 0n);
    const isUnknown = token === USD && dollars.unpriced.length > 0;
    const leftToday = limit.perDay && formatQuantity(isUnknown ? 0n : max(0n, toQuantity(limit.perDay) - spent));
    return { token: nameOf(network, token), ...limit, spentToday: formatQuantity(spent), leftToday };
  });
}

function dollarNotices({ today }: Budget, prices: Prices | undefined, network: Network): string[] {
  const { unpriced, uncounted } = dollarsToday(today, prices, network);
  return [
    ...unpriced.map(
      ({ token, why }) =>
        `The dollars spent today are not all known, for want of a price of ${nameOf(network, token)}: ${NO_PRICE[why]}.`,
    ),
    ...uncounted.map((token) => `The dollars spent today leave out token ${token}, which has no dependable market.`),
  ];
}

/** The limits that bind this caller, and what is left of them. */
export async function reportLimits(
  store: PolicyStore,
  call: ServiceCall,
  payer: Pricing["payer"],
  policy: Policy,
): Promise<LimitsReport> {
  const { journal, settings } = store;
  const { network, caller } = payer;
  const { mode, recipients, buy, maxFee, overLimit } = policy;
  const budgets = mode === "file" ? budgetsOf(policy, await journal.spentToday(payer)) : [];
  const inDollars = budgets.filter(({ limits }) => limits.has(USD));
  const unvaluedTokens = inDollars.flatMap(({ today }) => [...unvalued(today).keys()]);
  const prices = await getPrices({ call, journal, policy, payer }, unvaluedTokens);
  const [limits = [], callerLimits] = budgets.map((budget) => rowsOf(budget, prices, network));
  const notices = new Set([
    ...(policy.callers.size > 0 && !callerLimits ? [UNLISTED] : []),
    ...policy.notices.map((notice) => wordPolicyNotice(notice, false)),
    ...inDollars.flatMap((budget) => dollarNotices(budget, prices, network)),
  ]);
  return {
    policy: mode === "file" && settings.databaseUrl ? SHARED : MODES[mode],
    limits,
    caller,
    callerLimits,
    recipients,
    buy: buy === "any" ? undefined : buy.map((token) => nameOf(network, token)),
    maxFee: formatSol(maxFee),
    overLimit,
    notices: notices.size > 0 ? [...notices] : undefined,
  };
}
