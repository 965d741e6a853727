import { poolPage, tradePage } from "../../test/market/stand-in.ts";
import { serveLoopback } from "../../test/support/loopback.ts";

const [POOLS, TRADES] = [poolPage(), tradePage()].map((page) => JSON.stringify(page));

function bodyFor(path) {
  if (path.endsWith("/trades")) return TRADES;
  if (!path.includes("/token_price/")) return POOLS;
  const mints = decodeURIComponent(path.split("/").at(-1)).split(",");
  return JSON.stringify({
    data: { attributes: { token_prices: Object.fromEntries(mints.map((mint) => [mint, "1.5"])) } },
  });
}

/** Settings for a CoinGecko on loopback whose replies have the real one's size, with no limit on requests. */
export async function marketSettings() {
  const url = await serveLoopback((request, response) => response.end(bodyFor(request.url.split("?")[0])));
  return { GECKOTERMINAL_BASE_URL: url, COINGECKO_CALLS_PER_MINUTE: "100000" };
}
