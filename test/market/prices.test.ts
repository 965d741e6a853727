import { expect, onTestFinished, test, vi } from "vitest";
import { runExamples } from "../support/purser.ts";
import { addressOf, HANG, MINT, Reply, startMarket, WSOL } from "./stand-in.ts";

const PRICES = "get_token_prices";
const mintsAsked = ({ path, query }) => (query.ids ?? path.split("/").at(-1)).split(",");
const table = (request, priceOf) =>
  mintsAsked(request).flatMap((mint) => (priceOf(mint) ? [[mint, priceOf(mint)]] : []));
const gecko = (priceOf) => (request) => ({
  data: { attributes: { token_prices: Object.fromEntries(table(request, priceOf)) } },
});
const jupiter = (priceOf) => (request) =>
  Object.fromEntries(table(request, priceOf).map(([mint, usdPrice]) => [mint, { usdPrice, priceChange24h: -1.234 }]));

test("the examples run, and CoinGecko alone is asked when it knows every token", async () => {
  const market = await startMarket({ token_price: gecko(() => "1.5") });
  await runExamples(market, [PRICES]);
  expect(market.requests.map(({ path }) => path.split("/")[1])).toEqual(["geckoterminal", "geckoterminal"]);
});

test("each price names its source and age, and what neither source knows is listed", async () => {
  const unknown = addressOf("unknown");
  const market = await startMarket({
    token_price: gecko((mint) => ({ [WSOL]: "108.316953", [MINT]: "NaN", [unknown]: "0.0" })[mint]),
    "/price/v3": jupiter((mint) => mint === MINT && 0.00000123456789),
  });
  expect(await market.call(PRICES, { tokens: ["sol", MINT, "SOL", unknown, "$moon"] })).toMatchObject({
    network: "mainnet",
    prices: [
      { token: "SOL", priceUsd: 108.317, source: "GeckoTerminal", ageSeconds: expect.any(Number) },
      { token: MINT, priceUsd: 0.00000123457, change24hPercent: -1.23, source: "Jupiter" },
    ],
    unpriced: [unknown, "MOON"],
    unavailable: [],
    note: expect.stringContaining("find_pools"),
  });
  expect(mintsAsked(market.requests[1])).toEqual([MINT, unknown].sort());
  expect(market.requests[1].headers).not.toHaveProperty("x-api-key");
});

test("100 tokens go in batches that each service accepts, and leave CoinGecko's budget for other tools", async () => {
  const market = await startMarket({ token_price: gecko(() => "2"), "/price/v3": jupiter(() => 3) });
  const tokens = Array.from({ length: 100 }, (_, index) => addressOf(index));
  const { prices } = await market.call(PRICES, { tokens });
  expect(prices.map(({ token }) => token)).toEqual(tokens);
  expect(market.requests.map((request) => mintsAsked(request).length)).toEqual([30, 30, 40]);
  expect(await market.refusal(PRICES, { tokens: [...tokens, MINT] })).toMatch(/^INVALID_INPUT.*100/);
});

test.each([
  ["is limited", new Reply(429, {}, { "retry-after": "30" }), /GeckoTerminal is limiting/],
  ["hangs", HANG, /answer.* within/],
])("when CoinGecko %s, Jupiter answers and the failure is listed", async (_fault, reply, message) => {
  const market = await startMarket({ token_price: reply, "/price/v3": jupiter(() => 3) }, { PURSER_WAIT_SECONDS: "6" });
  expect(await market.call(PRICES, { tokens: "SOL, USDC" })).toMatchObject({
    prices: [{ source: "Jupiter" }, { symbol: "USDC", source: "Jupiter" }],
    unavailable: [expect.stringMatching(message)],
  });
});

test("when both fail, the error names both", async () => {
  const market = await startMarket({ price: new Reply(403, "<html>") });
  expect(await market.refusal(PRICES, { tokens: ["SOL"] })).toMatch(/^UPSTREAM_UNAVAILABLE: GeckoTerminal .* Jupiter /);
});

test("a fresh price from Jupiter beats CoinGecko's old one, which is marked when it is all there is", async () => {
  const market = await startMarket({
    token_price: gecko(() => "2"),
    "/price/v3": jupiter((mint) => mint === MINT && 3),
  });
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime(Date.now());
  await market.call(PRICES, { tokens: ["SOL", MINT] });
  vi.setSystemTime(Date.now() + 120_000);
  market.routes.token_price = new Reply(429, {}, { "retry-after": "600" });
  expect((await market.call(PRICES, { tokens: ["SOL", MINT] })).prices).toMatchObject([
    { priceUsd: 2, source: "GeckoTerminal", ageSeconds: 120, stale: true },
    { priceUsd: 3, source: "Jupiter", ageSeconds: 0 },
  ]);
});
