import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import { resolveToken, SOL, tradedMint } from "../../core/known-tokens.ts";
import { type Lender, updatePrices } from "../../tools/lend/instructions.ts";
import { asMarket, LEND_PROGRAM, type Market } from "../../tools/lend/layouts.ts";
import { getMarkets } from "../../tools/lend/markets.ts";
import { getRates, type Rates } from "../../tools/lend/rates.ts";
import type { Side } from "../../tools/trade/pair.ts";
import type { PlanContext } from "../context.ts";
import { accountsAfter, assertDeployed, lessBps } from "../receipt-trade.ts";

/** A receipt's price moves only with interest: at 50% a year, this is more than an hour's. */
export const MARKET_SLIPPAGE_BPS = 1;
/** The program rounds a deposit three times. */
const ROUNDING = 3n;

export const leastOf = (units: bigint): bigint => lessBps(units, MARKET_SLIPPAGE_BPS) - ROUNDING;

/** `id` is `SOL` or a mint. */
export async function getMarket(chain: Chain, id: string): Promise<Market> {
  const [market] = await getMarkets(chain, [tradedMint(id)]);
  return market ?? refuseMissing(chain, id);
}

async function refuseMissing(chain: Chain, id: string): Promise<never> {
  await assertDeployed(chain, LEND_PROGRAM);
  const remedy = "Name the token that is lent, not its receipt. get_lending_rates lists the markets.";
  throw new PurserError("NOT_FOUND", `Jupiter Lend has no market for ${id} on this network.`, remedy);
}

/** A market with its interest counted up to now, and its two tokens. */
export interface CurrentMarket {
  market: Market;
  rates: Rates;
  lender: Lender;
  asset: Side;
  receipt: Side;
}

export async function getCurrentMarket(name: string, context: PlanContext): Promise<CurrentMarket> {
  const { chain } = context;
  const id = resolveToken((await chain.cluster()).network, name);
  const [wallet, stored] = await Promise.all([context.wallet(), getMarket(chain, id)]);
  const [[rates], after] = await Promise.all([
    getRates(chain, [stored]),
    accountsAfter([updatePrices(stored)], context),
  ]);
  const market = asMarket(after.get(stored.address));
  if (!rates || !market) return refuseMissing(chain, id);
  const { token, receipt } = rates;
  return {
    market,
    rates,
    lender: { wallet, tokenProgram: token.program },
    asset: { id, token: id === SOL ? { ...token, symbol: SOL } : token },
    receipt: { id: receipt.address, token: receipt },
  };
}

export const percentOf = (bps: bigint): number => Number(bps) / 100;
