import { formatAmount } from "../../core/amounts.ts";
import { findToken, knownSymbol } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import type { ServiceCall } from "../../core/services.ts";
import { type Display, showUnits } from "../effects/display.ts";
import type { Payer } from "../journal/budget.ts";
import type { Journal } from "../journal/journal.ts";
import { budgetsOf, hasDollarLimit } from "./budgets.ts";
import { getDollarPrices } from "./dollar-prices.ts";
import { type Prices, unvalued } from "./dollars.ts";
import type { Facts } from "./facts.ts";
import type { Policy } from "./load-policy.ts";
import { formatQuantity, toQuantity, USD } from "./quantity.ts";

/** Whose limits are judged, and the means to look up prices. */
export interface Pricing {
  call: ServiceCall;
  journal: Journal;
  policy: Policy;
  payer: Payer & { network: Network };
}

const MANY_UNITS = 10n ** 30n;

/** A test network's SOL and USDC count as mainnet's, so that a policy can be tried out as it will act. */
export const onMainnet = (network: Network, token: string): string =>
  findToken("mainnet", knownSymbol(network, token) ?? token) ?? token;

/** `known`, and the prices that it lacks. */
async function lookUp({ call, payer: { network } }: Pricing, tokens: string[], known: Prices = {}): Promise<Prices> {
  const wanted = [...new Set(tokens)].filter((token) => !known[token]);
  const priceOf = await getDollarPrices(
    call,
    wanted.map((token) => onMainnet(network, token)),
  );
  const found = wanted.map((token) => {
    const price = priceOf(onMainnet(network, token));
    return [token, price.why ? price : { usd: formatQuantity(price.usd) }];
  });
  return { ...known, ...Object.fromEntries(found) };
}

/** The prices of these tokens, and of what left today without one. Nothing is asked where no dollar limit applies. */
export async function getPrices(pricing: Pricing, tokens: string[]): Promise<Prices | undefined> {
  const { journal, policy, payer } = pricing;
  if (!hasDollarLimit(policy, payer.caller)) return undefined;
  const daily = budgetsOf(policy, await journal.spentToday(payer)).filter(({ limits }) => limits.get(USD)?.perDay);
  return lookUp(pricing, [...tokens, ...daily.flatMap(({ today }) => [...unvalued(today).keys()])]);
}

/** Price services do not say whether they apply a scaled token's multiplier, so the dearer reading is taken. */
function atWorst(prices: Prices, display: Display): Prices {
  const scaled = Object.entries(display).flatMap(([token, { decimals }]) => {
    const usd = prices[token]?.usd;
    const plain = toQuantity(formatAmount(MANY_UNITS, decimals));
    const shown = toQuantity(showUnits(display, token, MANY_UNITS));
    if (!usd || shown >= plain || shown === 0n) return [];
    return [[token, { usd: formatQuantity((toQuantity(usd) * plain + shown - 1n) / shown) }]];
  });
  return { ...prices, ...Object.fromEntries(scaled) };
}

/** The facts with every price that judging them needs. `known` are those that `getPrices` has just given. */
export async function withPrices(pricing: Pricing, facts: Facts, known?: Prices): Promise<Facts> {
  const tokens = Object.keys({ ...facts.costs, ...facts.earlierCosts });
  if (tokens.length === 0) return facts;
  const prices = known ? await lookUp(pricing, tokens, known) : await getPrices(pricing, tokens);
  return { ...facts, prices: prices && atWorst(prices, facts.display ?? {}) };
}
