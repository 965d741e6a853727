import { z } from "zod";
import type { Chain } from "../../chain/rpc/connection.ts";
import { asSpent, builtInTokens, knownSymbol, resolveToken, SOL } from "../../core/known-tokens.ts";
import { LEND_PROGRAM, type Market } from "../../tools/lend/layouts.ts";
import { getMarkets, listMarkets } from "../../tools/lend/markets.ts";
import { availableOf, getRates } from "../../tools/lend/rates.ts";
import { formatTokens } from "../../tools/token/tokens.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";
import { assertDeployed } from "../receipt-trade.ts";
import { OptionalReads } from "../wallet/optional-reads.ts";
import { getMarket, percentOf } from "./current-market.ts";

/** The built-in tokens' markets are asked for by address, since some nodes list nothing, and a fork only what it has copied. */
async function findMarkets(chain: Chain, optional: OptionalReads): Promise<Market[]> {
  const mints = builtInTokens((await chain.cluster()).network).filter((token) => token !== SOL);
  const [known, listed = []] = await Promise.all([
    getMarkets(chain, mints),
    optional.take("the list of markets, so only built-in tokens are shown", listMarkets(chain)),
  ]);
  const markets = new Map([...known, ...listed].map((market) => [market.address, market]));
  if (markets.size === 0) await assertDeployed(chain, LEND_PROGRAM);
  return [...markets.values()];
}

export const getLendingRates = defineRead({
  name: "get_lending_rates",
  title: "What lending pays",
  description:
    "The yearly rate that Jupiter Lend pays now on each token, highest first, read from the chain. To deposit, use lend.",
  toolset: "lending",
  input: { token: fields.token("Mint address, or SOL, USDC… Default: all").optional() },
  output: {
    markets: z.array(
      z.object({
        token: z.string(),
        symbol: z.string().optional(),
        yearlyPercent: z.number(),
        rewardsPercent: z.number(),
        totalLent: z.string(),
        available: z.string(),
        receiptToken: z.string(),
      }),
    ),
    note: z.string().optional(),
  },
  examples: [
    { request: "What can I earn by lending?", input: {} },
    { request: "What does USDC pay?", input: { token: "USDC" } },
  ],
  async run(input, context) {
    const { chain } = context;
    const { network } = await chain.cluster();
    const optional = new OptionalReads(context);
    const found = input.token
      ? [await getMarket(chain, resolveToken(network, input.token))]
      : await findMarkets(chain, optional);
    const markets = (await getRates(chain, found)).map((rates) => {
      const token = asSpent(rates.token.address);
      return {
        token,
        symbol: knownSymbol(network, token),
        yearlyPercent: percentOf(rates.interestBps + rates.rewardsBps),
        rewardsPercent: percentOf(rates.rewardsBps),
        totalLent: formatTokens(rates.total, rates.token),
        available: formatTokens(availableOf(rates), rates.token),
        receiptToken: rates.receipt.address,
      };
    });
    return { markets: markets.sort((a, b) => b.yearlyPercent - a.yearlyPercent), note: optional.unavailable[0] };
  },
});
