import { WRAPPED_SOL } from "../../src/core/known-tokens.ts";
import { serveLoopback } from "./loopback.ts";

/**
 * GeckoTerminal's price list on loopback, with SOL at $100. `listed[mint]` is `{ usd, liquidity? }`, and other mints
 * are unknown. Set `isDown` to withhold it, or `before` to hold a reply back. `settings` make a server use it.
 */
export async function startPrices() {
  const prices = { listed: { [WRAPPED_SOL]: { usd: "100" } }, requests: [], isDown: false, before: undefined };
  const url = await serveLoopback(async (request, response) => {
    const mints = request.url.split("?")[0].split("/").at(-1).split(",");
    prices.requests.push(mints);
    await prices.before?.();
    if (prices.isDown) return response.writeHead(400).end();
    const rows = mints.filter((mint) => prices.listed[mint]).map((mint) => [mint, prices.listed[mint]]);
    const column = (read) => Object.fromEntries(rows.map(([mint, row]) => [mint, read(row)]));
    const attributes = {
      token_prices: column(({ usd }) => usd),
      total_reserve_in_usd: column(({ liquidity = "1000000" }) => liquidity),
    };
    response.end(JSON.stringify({ data: { attributes } }));
  });
  prices.settings = { GECKOTERMINAL_BASE_URL: url, COINGECKO_CALLS_PER_MINUTE: "999" };
  return prices;
}
