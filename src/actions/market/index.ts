import type { Action } from "../define.ts";
import { checkToken } from "./check-token.ts";
import { findPools } from "./find-pools.ts";
import { getNewPools } from "./get-new-pools.ts";
import { getPoolTrades } from "./get-pool-trades.ts";
import { getPriceHistory } from "./get-price-history.ts";
import { getTokenPrices } from "./get-token-prices.ts";
import { getTrendingPools } from "./get-trending-pools.ts";

export const marketActions: Action[] = [
  getTrendingPools,
  getPoolTrades,
  getNewPools,
  findPools,
  getPriceHistory,
  getTokenPrices,
  checkToken,
];
