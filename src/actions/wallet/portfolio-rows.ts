import { roundUsd, total } from "../../core/figures.ts";
import { SOL } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import { cleanText } from "../../core/untrusted.ts";
import type { TokenMetadata } from "../../tools/metaplex/token-metadata.ts";
import type { Holding } from "../../tools/token/holdings.ts";
import { imitationWarning } from "../../tools/token/token-words.ts";
import type { Price } from "../market/price-tokens.ts";

const NAME_BYTES = 32;
const SYMBOL_BYTES = 12;

export interface Valued extends Holding {
  valueUsd: number | null;
  /** Worth more on paper than all its pools hold, as airdropped junk with a rigged price is. */
  isIlliquid: boolean;
}

export interface Row {
  token: string;
  amount: string;
  symbol?: string;
  name?: string;
  valueUsd?: number | null;
  note?: string;
}

export function valued(holding: Holding, price: Price | undefined): Valued {
  if (!price || holding.inBaseUnits) return { ...holding, valueUsd: null, isIlliquid: false };
  const valueUsd = Number(holding.amount) * price.priceUsd;
  const isIlliquid = !holding.symbol && valueUsd > (price.liquidityUsd ?? valueUsd);
  const notes = [
    ...holding.notes,
    ...(isIlliquid ? ["too illiquid to count"] : []),
    ...(price.stale ? ["old price"] : []),
  ];
  return { ...holding, notes, valueUsd, isIlliquid };
}

export const isCounted = ({ valueUsd, isIlliquid }: Valued): boolean => valueUsd !== null && !isIlliquid;

/** With no price at all, the total is unknown, not zero. `receipts` are the tokens that `positionsUsd` stands for. */
export function totalsOf(
  all: readonly Valued[],
  positionsUsd: number,
  receipts: ReadonlySet<string>,
): { totalValueUsd: number | null; unpricedHoldings: number } {
  const counted = all.filter(isCounted).map(({ valueUsd }) => valueUsd ?? 0);
  const totalValueUsd = counted.length + receipts.size > 0 ? roundUsd(total([positionsUsd, ...counted])) : null;
  return { totalValueUsd, unpricedHoldings: all.length - counted.length - receipts.size };
}

/** By dollar value; then built-in tokens; then by amount. SOL without a price still leads. */
export function largestFirst(a: Valued, b: Valued): number {
  const worth = ({ token, valueUsd, isIlliquid }: Valued): number =>
    isIlliquid ? -1 : (valueUsd ?? (token === SOL ? Number.MAX_VALUE : -2));
  return worth(b) - worth(a) || Number(!a.symbol) - Number(!b.symbol) || Number(b.amount) - Number(a.amount);
}

/** Cut by bytes, since a name made of emoji would cost several tokens a character. */
function shortened(text: string | undefined, bytes: number): string | undefined {
  let [short, length] = [cleanText(text ?? "", bytes), bytes];
  while (Buffer.byteLength(short.replace(/…$/, "")) > bytes) short = cleanText(short, --length);
  return short || undefined;
}

export function rowOf(holding: Valued, metadata: TokenMetadata | undefined, network: Network): Row {
  const notes = [
    imitationWarning(network, metadata) && "imitates a known symbol",
    metadata?.isProgrammable ? "programmable NFT" : holding.frozen && `${holding.frozen} frozen`,
    ...holding.notes,
  ].filter(Boolean);
  return {
    token: holding.token,
    amount: holding.amount,
    symbol: holding.symbol ?? shortened(metadata?.symbol, SYMBOL_BYTES),
    name: shortened(metadata?.name, NAME_BYTES),
    valueUsd: network === "mainnet" ? roundUsd(holding.valueUsd) : undefined,
    note: notes.join("; ") || undefined,
  };
}
