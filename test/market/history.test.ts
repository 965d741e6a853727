import fc from "fast-check";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { priceAxis, timeTicks } from "../../src/tools/chart/axes.ts";
import { runExamples, spawnPurser } from "../support/purser.ts";
import { addressOf, MINT, POOL, poolRow, startMarket, WSOL } from "./stand-in.ts";

const HISTORY = "get_price_history";
const NOON = Date.parse("2026-03-04T12:00:00Z") / 1000;
const HOUR = 3600;

const candles = (ohlcv_list) => ({
  data: { attributes: { ohlcv_list } },
  meta: { base: { address: MINT, symbol: "MOON" }, quote: { address: WSOL, symbol: "SOL" } },
});
/** Newest first: a rise, a rise, two hours without trades, then a fall. */
const WITH_GAP = [
  [NOON + 4 * HOUR, 0.0000016, 0.0000017, 0.0000011, 0.00000125, 300],
  [NOON + HOUR, 0.0000012, 0.0000018, 0.0000012, 0.0000016, 200],
  [NOON, 0.000001, 0.0000013, 0.0000009, 0.0000012, 100.5],
];

test("the examples run", async () => {
  await runExamples(await startMarket({ ohlcv: candles(WITH_GAP) }), [HISTORY]);
});

test("a pool gives a summary and candles, oldest first, past a broken row and a repeated one", async () => {
  const market = await startMarket({
    ohlcv: candles([[NOON + 5 * HOUR, "NaN", 1, 1, 1, 1], ...WITH_GAP, WITH_GAP[2]]),
  });
  const { content, structuredContent: result } = await market.raw(HISTORY, { address: POOL });
  expect(result).toMatchObject({ pool: POOL, token: MINT, symbol: "MOON" });
  expect(result.summary).toEqual({
    from: "2026-03-04T12:00:00Z",
    to: "2026-03-04T16:00:00Z",
    open: 0.000001,
    high: 0.0000018,
    low: 0.0000009,
    close: 0.00000125,
    changePercent: 25,
    volumeUsd: 600.5,
    emptyIntervals: 2,
  });
  expect(result.candles.map(({ volumeUsd }) => volumeUsd)).toEqual([100.5, 200, 300]);
  expect(content).toHaveLength(1);
});

test("a mint is priced in its deepest pool that trades, even as the quote token", async () => {
  const pools = [
    poolRow(0, {}, [MINT, WSOL]),
    poolRow(1, {}, [MINT, WSOL]),
    poolRow(2, { volume_usd: { h24: "0.0" } }, [MINT, WSOL]),
  ];
  const market = await startMarket({ ohlcv: candles(WITH_GAP), "/tokens/": { data: pools } });
  const result = await market.call(HISTORY, { address: "sol", interval: "4h", limit: 2 });
  expect(result).toMatchObject({ pool: addressOf("pool 1"), token: WSOL, symbol: "SOL", candles: { length: 2 } });
  expect(market.requests[1]).toMatchObject({
    path: expect.stringContaining(`/pools/${addressOf("pool 1")}/ohlcv/hour`),
    query: { aggregate: "4", limit: "2", token: WSOL },
  });
});

test("no candles gives no picture, and an unknown address or symbol is explained", async () => {
  const market = await startMarket({ [`${POOL}/ohlcv`]: candles([]) });
  const { content, structuredContent } = await market.raw(HISTORY, { address: POOL, chart: true });
  expect(structuredContent).toMatchObject({ summary: null, note: expect.stringContaining("no candles") });
  expect(content).toHaveLength(1);
  expect(await market.refusal(HISTORY, { address: MINT })).toMatch(/^NOT_FOUND.*no pool.*token/);
  expect(await market.refusal(HISTORY, { address: "moon" })).toMatch(/^INVALID_INPUT.*find_pools/);
});

test("the built server's chart draws each candle in its colour and at its time, leaving the gap empty", async () => {
  const market = await spawnPurser((await startMarket({ ohlcv: candles(WITH_GAP) })).env);
  const [, image] = (await market.raw(HISTORY, { address: POOL, chart: "true" })).content;
  expect(image).toMatchObject({ type: "image", mimeType: "image/png" });
  const { width, height, data } = PNG.sync.read(Buffer.from(image.data, "base64"));
  const bars = [];
  for (let x = 0; x < width; x++) {
    const column = Array.from({ length: height }, (_, y) => data[(y * width + x) * 4] - data[(y * width + x) * 4 + 1]);
    const redness = column.find((difference) => Math.abs(difference) > 100);
    if (!redness) continue;
    if (bars.at(-1)?.end === x - 1) bars.at(-1).end = x;
    else bars.push({ falls: redness > 0, end: x });
  }
  expect(bars.map(({ falls }) => falls)).toEqual([false, false, true]);
  expect((bars[2].end - bars[1].end) / (bars[1].end - bars[0].end)).toBeCloseTo(3, 1);
});

test("any price range gets distinct, true labels inside the plot", () => {
  const ratio = fc.oneof(fc.constant(1), ...[1.01, 30, 1e9].map((max) => fc.double({ min: 1, max, noNaN: true })));
  const labelled = fc.property(
    fc.integer({ min: -14, max: 6 }),
    fc.integer({ min: 100, max: 999 }),
    ratio,
    (power, digits, times) => {
      const low = (digits / 100) * 10 ** power;
      const { ticks, share } = priceAxis(low, low * times);
      expect(ticks.length).toBeGreaterThanOrEqual(2);
      expect(new Set(ticks.map(({ label }) => label)).size).toBe(ticks.length);
      for (const { value, label } of ticks) expect(share(Number(label))).toBeCloseTo(share(value), 3);
      for (const price of [low, low * times]) expect(Math.abs(share(price) - 0.5)).toBeLessThan(0.5);
    },
  );
  fc.assert(labelled, { seed: 4, numRuns: 500 });
});

test("the time axis shows round hours, and the date at midnight", () => {
  const labels = timeTicks((NOON + HOUR) * 1000, (NOON + 24 * HOUR) * 1000).map(({ label }) => label);
  expect(labels).toEqual(["18:00", "5 Mar", "06:00", "12:00"]);
});
