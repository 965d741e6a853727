import { formatAmount, max, min } from "../../core/amounts.ts";
import { formatTokens, type Token } from "../../tools/token/tokens.ts";
import { type DollarPrice, dollarValue, type NoPrice } from "./dollar-prices.ts";
import { formatQuantity, type Quantity, toQuantity } from "./quantity.ts";

/** Both sides of a quote in dollars, at prices that do not come from the exchange; or the token that has none. */
export type Valuation = { soldUsd: string; boughtUsd: string } | { unpriced: string; why: NoPrice };

interface Leg {
  /** `SOL` or a mint. */
  id: string;
  token: Token;
  units: bigint;
}

/** Price services do not say whether they apply a scaled token's multiplier, so the worse reading is taken. */
function readings({ units, token }: Leg): [Quantity, Quantity] {
  return [toQuantity(formatTokens(units, token)), toQuantity(formatAmount(units, token.decimals))];
}

export function valueQuote(sold: Leg, bought: Leg, priceOf: (token: string) => DollarPrice): Valuation {
  const [selling, buying] = [priceOf(sold.id), priceOf(bought.id)];
  if (selling.why) return { unpriced: sold.id, why: selling.why };
  if (buying.why) return { unpriced: bought.id, why: buying.why };
  return {
    soldUsd: formatQuantity(dollarValue(max(...readings(sold)), selling.usd)),
    boughtUsd: formatQuantity(dollarValue(min(...readings(bought)), buying.usd)),
  };
}
