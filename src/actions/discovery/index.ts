import type { Action } from "../define.ts";
import { getBoostedTokens } from "./get-boosted-tokens.ts";
import { getMarketOverview } from "./get-market-overview.ts";
import { getNews } from "./get-news.ts";
import { getTopMovers } from "./get-top-movers.ts";
import { getTrendingTokens } from "./get-trending-tokens.ts";
import { searchTokens } from "./search-tokens.ts";

export const discoveryActions: Action[] = [
  searchTokens,
  getTrendingTokens,
  getTopMovers,
  getMarketOverview,
  getBoostedTokens,
  getNews,
];
