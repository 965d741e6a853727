import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { POOL, Reply, startMarket, WSOL } from "../market/stand-in.ts";
import { GARY, RECORDED, read, recordedNode, sample } from "./market-samples.ts";

/** A sent figure as it may be shown: null if it is no number, else within the stated rounding. */
function near(sent, tolerance) {
  const value = Number.parseFloat(sent);
  if (Number.isNaN(value)) return null;
  return expect.toSatisfy((shown) => shown !== null && Math.abs(shown - value) <= tolerance(value), `near ${value}`);
}
const price = (sent) => near(sent, (value) => value * 5.01e-6);
const cents = (sent) => near(sent, () => 0.00501);
const sum = (values) => values.reduce((total, value) => total + Number(value), 0);
const messages = ({ findings }) => findings.map(({ message }) => message).join(" ");

test.each([
  ["get_trending_pools", "geckoterminal/trending-pools", {}],
  ["get_new_pools", "geckoterminal/new-pools", {}],
  ["find_pools", "coingecko/onchain-search-pools.example", { query: "weth" }],
])("%s on %s", async (tool, name, input) => {
  const reply = sample(name);
  const { pools } = await (await startMarket({ pools: reply })).call(tool, { ...input, limit: 20 });
  expect(pools).toEqual(
    reply.data.map(({ attributes: sent, relationships }) => ({
      address: sent.address,
      name: sent.name.trim().replace(/\s+/g, " "),
      dex: relationships.dex.data.id,
      baseToken: relationships.base_token.data.id.split("_")[1],
      priceUsd: price(sent.base_token_price_usd),
      changePercent: cents(sent.price_change_percentage.h24),
      liquidityUsd: cents(sent.reserve_in_usd),
      volume24hUsd: cents(sent.volume_usd.h24),
      marketCapUsd: cents(sent.market_cap_usd),
      fdvUsd: cents(sent.fdv_usd),
      buys24h: sent.transactions.h24.buys,
      sells24h: sent.transactions.h24.sells,
      createdAt: sent.pool_created_at,
    })),
  );
});

test("a whole recorded page costs at most 2,000 tokens with default arguments", async () => {
  const text = await (await startMarket({ pools: sample("geckoterminal/new-pools") })).text("get_trending_pools");
  expect(text).toContain("totalPools: 20");
  expect(encode(text).length).toBeLessThanOrEqual(2000);
});

test("trades", async () => {
  const reply = sample("geckoterminal/trades");
  const sent = reply.data.map(({ attributes }) => attributes);
  const result = await (await startMarket({ trades: reply })).call("get_pool_trades", { poolAddress: POOL });
  const [buys, sells] = ["buy", "sell"].map((side) => sent.filter(({ kind }) => kind === side));
  const usd = (trades) => sum(trades.map((trade) => trade.from_token_amount * trade.price_from_in_usd));
  const tokens = sum([...buys.map((buy) => buy.to_token_amount), ...sells.map((sell) => sell.from_token_amount)]);
  expect(result.token).toBe(GARY);
  expect(result.summary).toMatchObject({
    trades: 3,
    buys: buys.length,
    sells: sells.length,
    buyVolumeUsd: cents(usd(buys)),
    sellVolumeUsd: cents(usd(sells)),
    netFlowUsd: cents(usd(buys) - usd(sells)),
    vwapUsd: price(usd(sent) / tokens),
    traders: new Set(sent.map((trade) => trade.tx_from_address)).size,
    from: sent[2].block_timestamp,
    to: sent[0].block_timestamp,
  });
  expect(result.trades).toMatchObject(
    sent.map((trade) => ({ side: trade.kind, signature: trade.tx_hash, trader: trade.tx_from_address })),
  );
});

test("candles", async () => {
  const ohlcv = sample("geckoterminal/ohlcv-15m");
  const sent = ohlcv.data.attributes.ohlcv_list;
  const input = { address: POOL, interval: "15m", limit: 100 };
  const { summary, candles, symbol } = await (await startMarket({ ohlcv })).call("get_price_history", input);
  expect(symbol).toBe("CBRL");
  expect(summary).toMatchObject({
    high: price(Math.max(...sent.map((row) => row[2]))),
    low: price(Math.min(...sent.map((row) => row[3]))),
    changePercent: cents((100 * (sent[0][4] - sent.at(-1)[1])) / sent.at(-1)[1]),
    volumeUsd: cents(sum(sent.map((row) => row[5]))),
    emptyIntervals: (sent[0][0] - sent.at(-1)[0]) / 900 + 1 - sent.length,
  });
  expect(
    candles.toReversed().map(({ time, ...figures }) => [Date.parse(time) / 1000, ...Object.values(figures)]),
  ).toEqual(sent.map((row) => [row[0], ...row.slice(1, 5).map(price), cents(row[5])]));
});

test("GeckoTerminal's error is quoted", async () => {
  const market = await startMarket({ ohlcv: new Reply(400, sample("geckoterminal/error-400")) });
  expect(await market.refusal("get_price_history", { address: POOL })).toContain("«Invalid aggregate.");
});

test("prices from CoinGecko, then Jupiter", async () => {
  // The example prices wrapped Ether, whose address no Solana tool takes.
  const token_price = read("samples/coingecko/onchain-token-price.example.json").replace(/0x\w{40}/g, WSOL);
  const sent = sample("jupiter/price-v3");
  const others = Object.keys(sent).filter((mint) => mint !== WSOL);
  const market = await startMarket({ token_price, "/price/v3": sent });
  expect((await market.call("get_token_prices", { tokens: ["SOL", ...others] })).prices).toMatchObject([
    { source: "GeckoTerminal", priceUsd: 2084.57, change24hPercent: -1.89, liquidityUsd: 1015673598.9 },
    ...others.map((mint) => ({
      source: "Jupiter",
      priceUsd: price(sent[mint].usdPrice),
      change24hPercent: cents(sent[mint].priceChange24h),
      liquidityUsd: cents(sent[mint].liquidity),
    })),
  ]);
});

test("RugCheck's clean report, and CoinGecko's pools of a token", async () => {
  const pools = sample("coingecko/onchain-token-pools.example");
  const market = await startMarket({ summary: sample("rugcheck/summary-clean"), pools });
  const result = await market.call("check_token", { token: GARY });
  expect(result.liquidityUsd).toEqual(cents(sum(pools.data.map(({ attributes }) => attributes.reserve_in_usd))));
  expect(messages(result)).toMatch(/0 risks and scores it 1 of 100/);
});

test("RugCheck's risky report, and DexScreener's pairs, one without liquidity", async () => {
  const [summary, pairs] = [sample("rugcheck/summary-risky"), sample("dexscreener/token-pairs")];
  const result = await (await startMarket({ summary, "token-pairs": pairs })).call("check_token", { token: GARY });
  expect(result).toMatchObject({ liquidityUsd: pairs[0].liquidity.usd, deepestPool: pairs[0].pairAddress });
  expect(Date.parse(result.oldestPoolAt)).toBe(pairs[0].pairCreatedAt);
  expect(result.findings.filter(({ source }) => source === "RugCheck")).toMatchObject([
    ...summary.risks.map(({ level, name }) => ({ level, message: expect.stringContaining(name) })),
    { message: expect.stringMatching(/2 risks.* 62 of 100/) },
  ]);
});

test("a boosted token is priced by its live pair, not its finished bonding curve", async () => {
  const market = await startMarket({ ...RECORDED, "/dexscreener": sample("dexscreener/token-pairs").reverse() });
  expect((await market.call("get_boosted_tokens")).tokens).toMatchObject([
    { symbol: "Gary", priceUsd: 0.0006941, change24hPercent: 495, volume24hUsd: 968844.91 },
  ]);
});

test("token search", async () => {
  const [sent] = sample("jupiter/tokens-v2-search");
  const [token] = (await (await startMarket(RECORDED)).call("search_tokens", { query: "gary" })).tokens;
  expect(token).toMatchObject({
    mint: GARY,
    verified: false,
    flagged: false,
    priceUsd: price(sent.usdPrice),
    liquidityUsd: cents(sent.liquidity),
    marketCapUsd: cents(sent.mcap),
    holders: sent.holderCount,
  });
});

test("trending coins, movers and the overview", async () => {
  const market = await startMarket(RECORDED, { COINGECKO_PRO_API_KEY: "CG-a-test-key" });
  expect((await market.call("get_trending_tokens")).tokens).toMatchObject([
    { id: "bonk", priceUsd: 0.00000593867, changePercent: -3.27, marketCapUsd: 521967819, volume24hUsd: 31701707 },
  ]);
  expect(await market.call("get_top_movers")).toMatchObject({
    gainers: [{ symbol: "MBTC", priceUsd: 0.17409, changePercent: 150.5, volume24hUsd: 50396.81 }],
    losers: [{ symbol: "IRYS", changePercent: -19.51 }],
  });
  expect(await market.call("get_market_overview")).toMatchObject({
    marketCapUsd: 2621040321355.04,
    volume24hUsd: 95133256404.37,
    marketCapChange24hPercent: -1.61,
    dominancePercent: { btc: 57.95, eth: 9.58, sol: null },
    coins: [{ symbol: "BTC", priceUsd: 77671, changePercent: -0.95, marketCapUsd: 1555886872303 }],
  });
  const derived = await (await startMarket(RECORDED)).call("get_top_movers", { duration: "7d" });
  expect(derived).toMatchObject({ gainers: [], losers: [{ id: "bitcoin", changePercent: -4.04 }] });
});

test("USDC's and PYUSD's recorded accounts, with CoinGecko's holders when the node refuses", async () => {
  const market = await startMarket(RECORDED, { RPC_URL: await recordedNode() });
  const { info } = sample("solana/rpc/mint-usdc-parsed").result.value.data.parsed;
  const usdc = await market.call("check_token", { token: "USDC" });
  expect(usdc).toMatchObject({ symbol: "USDC", decimals: 6, mintAuthority: info.mintAuthority });
  expect(messages(usdc)).toMatch(/mutable.*hold 7.38%.*developer holds 5.05%/);
  const pyusd = messages(await market.call("check_token", { token: "PYUSD" }));
  expect(pyusd).toMatch(/permanent delegate 2apBGMsS6ti9RyF5TwQTDswXBWskiJP2LD4cUEDqYJjk.*transfer fee authority/);
  expect(pyusd).not.toMatch(/loses a transfer fee|A transfer hook/);
});
