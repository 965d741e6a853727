import { z } from "zod";
import type { HeldTokens, Position } from "../../chain/protocol.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol, sum } from "../../core/amounts.ts";
import { roundUsd, total } from "../../core/figures.ts";
import { SOL } from "../../core/known-tokens.ts";
import { formatTokens, plainToken, type Token } from "../../tools/token/tokens.ts";
import type { Prices } from "../market/price-tokens.ts";
import type { OptionalReads } from "./optional-reads.ts";
import { isCounted, type Valued, valued } from "./portfolio-rows.ts";

export const positionRow = z.object({
  protocol: z.string(),
  kind: z.string(),
  address: z.string(),
  holdings: z.array(z.object({ token: z.string(), amount: z.string() })),
  valueUsd: z.number().nullable().optional(),
  note: z.string().optional(),
});

export const stakeTotals = z.object({
  amount: z.string(),
  accounts: z.number(),
  lockedUp: z.string().optional(),
  /** The part of `lockedUp` that is not in `totalValueUsd`. */
  notCounted: z.string().optional(),
});

export type ListedPosition = Position & { protocol: string };

/** What every protocol holds for an owner. One that cannot say is named as unavailable. */
export async function readPositions(
  chain: Chain,
  owner: string,
  held: HeldTokens,
  optional: OptionalReads,
): Promise<ListedPosition[]> {
  const lists = chain.protocols.all.map(async (protocol) => {
    if (!protocol.positions) return [];
    const what = `${protocol.name.toLowerCase()} accounts, so any such holding is left out`;
    const found = await optional.take(what, protocol.positions(chain, owner, held));
    return (found ?? []).map((position) => ({ ...position, protocol: protocol.name }));
  });
  return (await Promise.all(lists)).flat();
}

export const mintsIn = (positions: readonly Position[]): string[] =>
  positions.flatMap(({ holdings }) => holdings.flatMap(({ token }) => (token === SOL ? [] : token)));

/** A position whose token is counted among the holdings must not be counted again. */
export function countedOnce(positions: readonly ListedPosition[], holdings: readonly Valued[]): ListedPosition[] {
  const counted = new Set(holdings.filter(isCounted).map(({ token }) => token));
  return positions.map((position) =>
    counted.has(position.receipt ?? "")
      ? { ...position, notCounted: `it is already in holdings, as token ${position.receipt}` }
      : position,
  );
}

/**
 * Those that count come first, so that planted ones cannot crowd them out. `countedUsd` is their worth, and `receipts`
 * the tokens that stand for them.
 */
export function positionRows(
  positions: readonly ListedPosition[],
  tokens: ReadonlyMap<string, Token>,
  market: Prices | undefined,
): { rows: z.infer<typeof positionRow>[]; countedUsd: number; receipts: Set<string> } {
  const rows = positions.map(({ protocol, kind, address, holdings, isLocked, notCounted, receipt }) => {
    const shown = holdings.map(({ token, units }) => ({
      token,
      amount: token === SOL ? formatSol(units) : formatTokens(units, tokens.get(token) ?? plainToken(0)),
    }));
    const values = shown.flatMap(({ token, amount }) => {
      const mint = tokens.get(token);
      if (notCounted || (!mint && token !== SOL)) return [];
      const symbol = mint ? mint.symbol : SOL;
      const { valueUsd, isIlliquid } = valued({ token, amount, symbol, notes: [] }, market?.prices.get(token));
      return valueUsd === null || isIlliquid ? [] : valueUsd;
    });
    const usd = total(values);
    const valueUsd = market && (values.length > 0 ? roundUsd(usd) : null);
    const note = notCounted ? `not counted: ${notCounted}` : isLocked ? "locked up" : undefined;
    const row = { protocol, kind, address, holdings: shown, valueUsd, note };
    return { usd, rank: notCounted ? -1 : usd, row, receipt: values.length > 0 ? receipt : undefined };
  });
  return {
    rows: rows.sort((a, b) => b.rank - a.rank).map(({ row }) => row),
    countedUsd: total(rows.map(({ usd }) => usd)),
    receipts: new Set(rows.flatMap(({ receipt }) => receipt ?? [])),
  };
}

export function stakeOf(positions: readonly Position[]): z.infer<typeof stakeTotals> | undefined {
  const stakes = positions.filter(({ kind }) => kind === "stake");
  const solIn = (some: Position[]): string | undefined => {
    const held = some.flatMap(({ holdings }) => holdings.filter(({ token }) => token === SOL));
    return held.length > 0 ? formatSol(sum(held.map(({ units }) => units))) : undefined;
  };
  const amount = solIn(stakes);
  if (!amount) return undefined;
  return {
    amount,
    accounts: stakes.length,
    lockedUp: solIn(stakes.filter(({ isLocked }) => isLocked)),
    notCounted: solIn(stakes.filter(({ notCounted }) => notCounted)),
  };
}
