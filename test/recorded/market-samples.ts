import { readFileSync } from "node:fs";
import { openNode } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";

export const read = (path) => readFileSync(`../shared/services/${path}`, "utf8");
export const sample = (name) => JSON.parse(read(`samples/${name}.json`));
export const GARY = "8ZCmwpW3MtC5UpNcZf7U4HMvRNTo71syU11BDiAFpump";

export const RECORDED = {
  "/trades": sample("geckoterminal/trades"),
  "/ohlcv": sample("geckoterminal/ohlcv-15m"),
  "/info": sample("geckoterminal/token-info"),
  "/token_price": sample("coingecko/onchain-token-price.example"),
  pools: sample("geckoterminal/trending-pools"),
  "/search/trending": sample("coingecko/search-trending.example"),
  "/top_gainers_losers": sample("coingecko/top-gainers-losers.example"),
  "/coins/markets": sample("coingecko/coins-markets.example"),
  "/global": sample("coingecko/global.example"),
  "/news": [],
  "/price/v3": sample("jupiter/price-v3"),
  "/tokens/v2": sample("jupiter/tokens-v2-search"),
  "/summary": sample("rugcheck/summary-clean"),
  "/token-boosts": [{ chainId: "solana", tokenAddress: GARY }],
  "/dexscreener": sample("dexscreener/token-pairs"),
};

/** A node that poses as mainnet, holds the recorded mints, and refuses to list holders as the public one does. */
export async function recordedNode() {
  const node = await openNode("sandbox");
  for (const name of ["mint-usdc", "metadata-usdc", "mint-pyusd"]) {
    const { pubkey, account } = sample(`solana/accounts/${name}`);
    node.setAccount(pubkey, { ...account, data: Buffer.from(account.data[0], "base64") });
  }
  const relay = await startRelay(node, { cluster: "mainnet" });
  relay.fault = ({ method }) => (method === "getTokenLargestAccounts" ? { status: 429 } : undefined);
  return relay.url;
}
