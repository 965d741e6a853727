import { z } from "zod";
import { getArticles, MOST_ARTICLES } from "../../tools/coingecko/news.ts";
import { defineRead } from "../define.ts";
import * as fields from "../fields.ts";
import { mainnetMint, SOURCED } from "../market/shared.ts";

export const getNews = defineRead({
  name: "get_news",
  title: "Crypto news",
  description:
    "The latest headlines about one token or the whole market, with links. Needs a paid CoinGecko key. For prices, use get_token_prices.",
  toolset: "discovery",
  network: "mainnet",
  input: {
    token: fields.token("Mint address, or SOL, USDC… Default: the whole market").optional(),
    limit: fields.limit(10, MOST_ARTICLES, "Headlines to return"),
  },
  output: {
    ...SOURCED,
    articles: z.array(
      z.object({ time: z.string().nullable(), title: z.string(), publisher: z.string(), url: z.string().nullable() }),
    ),
  },
  untrusted: ["title", "publisher", "url"],
  examples: [{ request: "Any news about Solana?", input: { token: "SOL", limit: 5 } }],
  async run({ token, limit }, context) {
    const { value, ...freshness } = await getArticles(context, token && mainnetMint(token));
    return { ...freshness, articles: value.slice(0, limit) };
  },
});
