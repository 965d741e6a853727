import { sum } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { type BooksCall, readBooks } from "./books.ts";
import { assetOf } from "./entries.ts";
import { holdingsAfter } from "./fifo.ts";
import type { Scope } from "./history.ts";
import { wordShortcoming } from "./shortcomings.ts";
import { SCALED_NOTE } from "./statement.ts";
import { getTokenFacts } from "./token-facts.ts";
import { addValues, formatUsd, type PriceFinder, usdOf } from "./values.ts";

export interface PnlRow {
  token: string;
  symbol?: string;
  amount: string;
  /** Of the part of `amount` whose cost is known, as is the unrealised gain. */
  costUsd: string | null;
  valueUsd: string | null;
  realisedUsd: string;
  unrealisedUsd: string | null;
  heldWithoutCost?: string;
  soldWithoutCost?: string;
  soldWithoutPrice?: string;
}

export interface Pnl {
  complete: boolean;
  reasons: string[];
  notes: string[];
  realisedUsd: string | null;
  unrealisedUsd: string | null;
  /** The largest gains and losses first. */
  tokens: PnlRow[];
}

export interface PriceSources {
  past: PriceFinder;
  /** Dollars for a whole token, by mint or `SOL`. */
  present(tokens: string[]): Promise<ReadonlyMap<string, { priceUsd: number }>>;
}

const size = (usd: bigint): bigint => (usd < 0n ? -usd : usd);

/** Costs come from the whole history, whatever `since` is, and from every token, since one is bought with another. */
export async function getPnl(call: BooksCall, { owner, token, since }: Scope, prices: PriceSources): Promise<Pnl> {
  const books = await readBooks(call, { owner, since: 0 });
  if ("unfinished" in books) {
    const reasons = [wordShortcoming(books.unfinished)];
    return { complete: false, reasons, notes: [], realisedUsd: null, unrealisedUsd: null, tokens: [] };
  }
  const isWanted = (other: string): boolean => !token || assetOf(other) === assetOf(token);
  const facts = await getTokenFacts(call.chain, books.opening.keys(), books.decimals);
  const holdsNow = [...new Set([...books.opening.keys()].map(assetOf))].filter(isWanted);
  const present = await prices.present(holdsNow.filter((one) => !facts.isScaled(one)));
  const { failure } = await addValues(books.entries, facts, prices.past, isWanted);

  const figures = [...holdingsAfter(books.opening, books.entries, since)].flatMap(([asset, holding]) => {
    const { units, unitsWithoutCost, cost, realised, goneWithoutCost, goneWithoutPrice } = holding;
    const isIdle = [units, realised, goneWithoutCost, goneWithoutPrice].every((figure) => figure === 0n);
    if (!isWanted(asset) || (isIdle && !token)) return [];
    const price = units === 0n ? 0 : present.get(asset)?.priceUsd;
    const worth = (part: bigint): bigint | undefined =>
      price === undefined ? undefined : usdOf(part, facts.decimals(asset), price);
    const hasCost = units === 0n || unitsWithoutCost < units;
    const [value, costed] = [worth(units), hasCost ? worth(units - unitsWithoutCost) : undefined];
    const unrealised = costed === undefined ? undefined : costed - cost;
    const some = (part: bigint): string | undefined => (part > 0n ? facts.amount(part, asset) : undefined);
    const row: PnlRow = {
      token: asset,
      symbol: facts.symbol(asset),
      amount: facts.amount(units, asset),
      costUsd: hasCost ? formatUsd(cost) : null,
      valueUsd: value === undefined ? null : formatUsd(value),
      realisedUsd: formatUsd(realised),
      unrealisedUsd: unrealised === undefined ? null : formatUsd(unrealised),
      heldWithoutCost: some(unitsWithoutCost),
      soldWithoutCost: some(goneWithoutCost),
      soldWithoutPrice: some(goneWithoutPrice),
    };
    return { row, realised, unrealised: unrealised ?? 0n, weight: size(realised) + size(unrealised ?? 0n) };
  });
  figures.sort((a, b) => Number(b.weight - a.weight) || Number(b.row.token === SOL) - Number(a.row.token === SOL));
  const tokens = figures.map(({ row }) => row);
  const unknown = tokens.filter(
    (row) => row.heldWithoutCost || row.soldWithoutCost || row.soldWithoutPrice || row.unrealisedUsd === null,
  );
  const leftOut = `The gains leave out what has no known cost or price, in ${unknown.length} of the ${tokens.length} tokens.`;
  const isScaled = tokens.some((row) => facts.isScaled(row.token));
  return {
    complete: books.shortcomings.length === 0 && !failure,
    reasons: [...books.shortcomings.map(wordShortcoming), ...(failure ? [failure] : [])],
    notes: [unknown.length > 0 ? leftOut : [], isScaled ? SCALED_NOTE : []].flat(),
    realisedUsd: formatUsd(sum(figures.map(({ realised }) => realised))),
    unrealisedUsd: formatUsd(sum(figures.map(({ unrealised }) => unrealised))),
    tokens,
  };
}
