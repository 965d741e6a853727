import { z } from "zod";
import { getAccount } from "../../chain/accounts.ts";
import type { Position } from "../../chain/protocol.ts";
import { formatSol, sum } from "../../core/amounts.ts";
import { knownSymbol, SOL } from "../../core/known-tokens.ts";
import { getTokenMetadata } from "../../tools/metaplex/token-metadata.ts";
import { resolveAddress } from "../../tools/names/resolve-address.ts";
import { closableAccounts, getTokenHoldings, heldTokensOf, solHolding } from "../../tools/token/holdings.ts";
import type { TokenAccount } from "../../tools/token/token-accounts.ts";
import { getTokens } from "../../tools/token/tokens.ts";
import type { Context } from "../context.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { type Prices, priceTokens } from "../market/price-tokens.ts";
import { OptionalReads } from "./optional-reads.ts";
import {
  countedOnce,
  mintsIn,
  positionRow,
  positionRows,
  readPositions,
  stakeOf,
  stakeTotals,
} from "./portfolio-positions.ts";
import { largestFirst, rowOf, totalsOf, valued } from "./portfolio-rows.ts";

/** Built-in tokens come first, since the better source prices only so many. The holdings do not wait for the positions. */
async function priceHoldings(
  context: Context,
  accounts: readonly TokenAccount[],
  positions: Promise<readonly Position[]>,
): Promise<Prices> {
  const mints = accounts.filter(({ amount }) => amount > 0n).map(({ mint }) => mint);
  const first = new Set([SOL, ...mints.filter((mint) => knownSymbol("mainnet", mint)), ...mints]);
  const rest = (found: readonly Position[]): string[] => mintsIn(found).filter((mint) => !first.has(mint));
  const parts = await Promise.all([
    priceTokens(context, [...first]),
    positions.then((found) => priceTokens(context, rest(found))),
  ]);
  const failures = new Map(parts.flatMap((part) => part.failures).map((failure) => [failure.message, failure]));
  return { prices: new Map(parts.flatMap(({ prices }) => [...prices])), failures: [...failures.values()] };
}

export const getPortfolio = defineRead({
  name: "get_portfolio",
  title: "Everything an address holds",
  description:
    "All that an address holds, largest first: SOL, tokens, stake and other positions, USD values and reclaimable rent. For one token, use get_balance.",
  toolset: "wallet",
  input: {
    owner: fields.address("Address or .sol name. Default: this wallet").optional(),
    limit: fields.limit(15, 1000),
  },
  output: {
    owner: z.string(),
    totalValueUsd: z.number().nullable().optional(),
    totalHoldings: z.number(),
    unpricedHoldings: z.number().optional(),
    holdings: z.array(
      z.object({
        token: z.string(),
        amount: z.string(),
        symbol: z.string().optional(),
        name: z.string().optional(),
        valueUsd: z.number().nullable().optional(),
        note: z.string().optional(),
      }),
    ),
    stake: stakeTotals.optional(),
    positions: z.array(positionRow),
    reclaimableRent: z.string(),
    emptyAccounts: z.number(),
    unavailable: z.array(z.string()),
    note: z.string().optional(),
  },
  untrusted: ["name", "symbol"],
  examples: [
    { request: "What is in my wallet?", input: {} },
    { request: "What are that address's five largest holdings?", input: { owner: EXAMPLE.recipient, limit: 5 } },
  ],
  async run(input, context) {
    const { chain } = context;
    const { network, unseenNote } = await chain.cluster();
    const owner = input.owner ? await resolveAddress(chain, input.owner) : await context.wallet();
    const optional = new OptionalReads(context);
    const held = heldTokensOf(chain, owner);
    const listing = readPositions(chain, owner, held, optional);
    const [own, accounts] = await Promise.all([getAccount(chain, owner), held()]);
    const [tokens, market] = await Promise.all([
      getTokenHoldings(chain, accounts),
      network === "mainnet" ? priceHoldings(context, accounts, listing) : undefined,
    ]);
    const all = [solHolding(own?.lamports ?? 0n), ...tokens].map((holding) =>
      valued(holding, market?.prices.get(holding.token)),
    );
    const shown = all.sort(largestFirst).slice(0, input.limit);
    const mints = shown.map(({ token }) => token).filter((token) => token !== SOL);
    const [metadata, positions, positionTokens] = await Promise.all([
      optional.take("token names", getTokenMetadata(chain, mints)),
      listing,
      listing.then((found) => getTokens(chain, mintsIn(found))),
    ]);
    const { rows, countedUsd, receipts } = positionRows(countedOnce(positions, all), positionTokens, market);
    for (const holding of shown) if (receipts.has(holding.token)) holding.notes.push("counted under positions");

    const empty = closableAccounts(accounts);
    const isUnseen = input.owner && !own && accounts.length === 0;
    const longest = Math.max(all.length, rows.length);
    const cut = longest > input.limit ? `Showing ${input.limit} of ${longest}; raise limit for more.` : undefined;
    return {
      owner,
      ...(market && totalsOf(all, countedUsd, receipts)),
      totalHoldings: all.length,
      holdings: shown.map((holding) => rowOf(holding, metadata?.get(holding.token), network)),
      stake: stakeOf(positions),
      positions: rows.slice(0, input.limit),
      reclaimableRent: formatSol(sum(empty.map(({ lamports }) => lamports))),
      emptyAccounts: empty.length,
      unavailable: [...optional.unavailable, ...(market?.failures ?? []).map(({ message }) => message)],
      note: isUnseen ? unseenNote : cut,
    };
  },
});
