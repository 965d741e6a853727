import { createHash } from "node:crypto";
import { MINT, tradeRow, WSOL } from "../market/stand-in.ts";

const NOON = Date.parse("2026-03-04T12:00:00Z") / 1000;
const SECONDS = { minute: 60, hour: 3600, day: 86_400 };

/** From 0 to 1, and the same for the same seed. */
const chance = (seed) => createHash("sha256").update(seed).digest().readUInt32BE() / 2 ** 32;

/** Answers a request for candles with a random walk that ends at `last`. */
export const wanderingCandles =
  (base, last) =>
  ({ path, query }) => {
    const step = SECONDS[path.split("/").at(-1)] * Number(query.aggregate ?? 1);
    let close = last;
    const ohlcv_list = Array.from({ length: Number(query.limit) }, (_, index) => {
      const swing = (name) => chance(`${name} ${step} ${index}`) * 0.02;
      const open = close * (1 + swing("move") - 0.0112);
      const [high, low] = [
        Math.max(open, close) * (1 + swing("high") / 4),
        Math.min(open, close) * (1 - swing("low") / 4),
      ];
      const row = [
        NOON - index * step,
        open,
        high,
        low,
        close,
        2e5 + (Math.abs(close / open - 1) + swing("size")) * 5e7,
      ];
      close = open;
      return row;
    });
    return { data: { attributes: { ohlcv_list } }, meta: { base, quote: { address: WSOL, symbol: "SOL" } } };
  };

/** 300 trades in an hour, most of them small. */
export function busyHour() {
  let price = 0.0421;
  const data = Array.from({ length: 300 }, (_, index) => {
    const side = chance(`side ${index}`) < 0.56 ? "buy" : "sell";
    const usd = 20 + 4000 * chance(`size ${index}`) ** 5;
    const trader = Math.floor(90 * chance(`trader ${index}`) ** 2);
    const row = tradeRow(index * 12, { side, usd, amount: (usd / price).toFixed(6), trader });
    price *= 1 + (side === "buy" ? -usd : usd) / 1e6;
    return row;
  });
  return { data };
}

export const MOON = { address: MINT, symbol: "MOON" };
