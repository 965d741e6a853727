import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { WRAPPED_SOL } from "../../core/known-tokens.ts";
import { identifier, maybe, rows, time, words } from "../../core/lenient.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import { getMarket, getOnchain, tierOf } from "./client.ts";

export const MOST_ARTICLES = 20;

export interface Article {
  time: string | null;
  title: string;
  publisher: string;
  url: string | null;
}

/** A link that is cut short leads nowhere, so an overlong one is left out. */
const link = maybe(
  z
    .url({ protocol: /^https?$/ })
    .transform((text) => new URL(text).href)
    .pipe(z.string().max(200)),
);

const articles = rows(
  z
    .object({
      title: z.string().pipe(words(140) as z.ZodType<string, string>),
      url: link,
      posted_at: maybe(time),
      source_name: words(40),
    })
    .transform(
      ({ title, url, posted_at, source_name }): Article => ({ time: posted_at, title, publisher: source_name, url }),
    ),
);

const coinId = z
  .object({ data: z.object({ attributes: z.object({ coingecko_coin_id: maybe(identifier) }) }) })
  .transform(({ data }) => ({ id: data.attributes.coingecko_coin_id }));

/** News is filed under CoinGecko's own name for a coin. */
async function coinIdOf(call: ServiceCall, mint: string): Promise<string> {
  if (mint === WRAPPED_SOL) return "solana";
  const path = `/networks/solana/tokens/${mint}`;
  const { value } = await getOnchain(call, { path, reply: coinId, freshMs: 3_600_000, absent: { id: null } });
  if (value.id) return value.id;
  const problem = `CoinGecko does not list ${mint} as a coin, so it has no news of it.`;
  throw new PurserError("NOT_FOUND", problem, "Leave token out for the whole market's news.");
}

export async function getArticles(call: ServiceCall, mint: string | undefined): Promise<Fetched<Article[]>> {
  if (tierOf(call.services.settings) !== "pro") {
    const remedy = "The owner can set COINGECKO_PRO_API_KEY; a free Demo key does not include it.";
    throw new PurserError("UNSUPPORTED", "News comes only with a paid CoinGecko plan.", remedy);
  }
  const query = { type: "news", per_page: MOST_ARTICLES, coin_id: mint && (await coinIdOf(call, mint)) };
  return getMarket(call, { path: "/news", query, reply: articles, freshMs: 60_000 });
}
