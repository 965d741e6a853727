import { createHash } from "node:crypto";
import { base58 } from "@scure/base";
import { serveLoopback } from "../support/loopback.ts";
import { OFFLINE, startPurser } from "../support/purser.ts";

export const WSOL = "So11111111111111111111111111111111111111112";
export const addressOf = (seed) => base58.encode(createHash("sha256").update(String(seed)).digest());
export const signatureOf = (seed) => base58.encode(createHash("sha512").update(String(seed)).digest());
export const MINT = addressOf("mint");
export const POOL = addressOf("pool");

export class Reply {
  constructor(status, body, headers = {}) {
    Object.assign(this, { status, body, headers });
  }
}
export const HANG = () => new Promise(() => {});

/**
 * Every market service on one loopback server, each under its own name, and a Purser that uses them.
 * `routes` maps a piece of a path to a body, a Reply, or a function of the request that gives either.
 */
export async function startMarket(routes, settings = {}) {
  const requests = [];
  const url = await serveLoopback(async (incoming, response) => {
    const { pathname: path, searchParams } = new URL(incoming.url, "http://stand-in");
    const request = { path, query: Object.fromEntries(searchParams), headers: incoming.headers, at: Date.now() };
    requests.push(request);
    const route = Object.entries(routes).find(([piece]) => path.includes(piece))?.[1];
    const answer = (typeof route === "function" ? await route(request) : route) ?? new Reply(404, { errors: [] });
    const { status, body, headers } = answer instanceof Reply ? answer : new Reply(200, answer);
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));
  });
  const services = ["coingecko", "geckoterminal", "jupiter", "rugcheck", "dexscreener"];
  const baseUrls = Object.fromEntries(services.map((name) => [`${name.toUpperCase()}_BASE_URL`, `${url}/${name}`]));
  const node = settings.SOLANA_NETWORK ? {} : { RPC_URL: OFFLINE };
  return { ...(await startPurser({ ...node, ...baseUrls, ...settings })), requests, routes };
}

/** Figures carry as many digits as CoinGecko's do, so that token counts are realistic. */
export function poolRow(index, attributes = {}, [base, quote] = [addressOf(`base ${index}`), WSOL]) {
  const windows = (value) => ({ m5: `${value / 288}`, h1: `${value / 24}`, h6: `${value / 4}`, h24: `${value}` });
  return {
    attributes: {
      address: addressOf(`pool ${index}`),
      name: `MOONCAT${index} / SOL`,
      base_token_price_usd: `0.000${index + 1}2345678901234567890123456789`,
      reserve_in_usd: `${123456.789 * (index + 1)}`,
      market_cap_usd: `${7654321.987 * (index + 1)}`,
      fdv_usd: `${8765432.198 * (index + 1)}`,
      pool_created_at: "2026-03-04T05:06:07Z",
      price_change_percentage: windows(-48.24),
      volume_usd: windows(2345678.912),
      transactions: { h24: { buys: 12345, sells: 11234 } },
      ...attributes,
    },
    relationships: {
      base_token: { data: { id: `solana_${base}` } },
      quote_token: { data: { id: `solana_${quote}` } },
      dex: { data: { id: "raydium-clmm" } },
    },
  };
}
export const poolPage = () => ({ data: Array.from({ length: 20 }, (_, index) => poolRow(index)) });

/** A trade of MINT against SOL, `index` seconds before noon. */
export function tradeRow(index, { side, usd, amount, trader }) {
  const token = { address: MINT, amount: String(amount), price: String(usd / amount) };
  const sol = { address: WSOL, amount: (usd / 100).toFixed(9), price: "100" };
  const [from, to] = side === "buy" ? [sol, token] : [token, sol];
  return {
    attributes: {
      block_timestamp: new Date(Date.parse("2026-03-04T12:00:00Z") - index * 1000).toISOString(),
      tx_hash: signatureOf(index),
      tx_from_address: addressOf(trader),
      kind: side,
      from_token_address: from.address,
      to_token_address: to.address,
      from_token_amount: from.amount,
      to_token_amount: to.amount,
      price_from_in_usd: from.price,
      price_to_in_usd: to.price,
      volume_in_usd: String(usd),
    },
  };
}
export const tradePage = () => ({
  data: Array.from({ length: 300 }, (_, index) =>
    tradeRow(index, {
      side: index % 3 ? "buy" : "sell",
      usd: 1234.5678 + index * 7.31,
      amount: (1765432.123456 + index * 997.1).toFixed(6),
      trader: index % 70,
    }),
  ),
});
