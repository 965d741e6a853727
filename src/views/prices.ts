import { CandlestickSeries, HistogramSeries, PriceScaleMode } from "lightweight-charts";
import { type Child, element } from "./dom.ts";
import { dateAndTime, percent, price, roughDollars } from "./format.ts";
import { canReload, reloadPrices, startView } from "./host.ts";
import { address, choices, facts, figures, foreign, notice, toneOf } from "./parts.ts";
import { colour, priceFormat, sourceLine, timeChart, timeOf } from "./time-chart.ts";

type Prices = Record<"open" | "high" | "low" | "close", number> & { volumeUsd: number | null };
type Candle = Prices & { time: string };

interface History {
  source: string;
  stale?: string;
  note?: string;
  pool: string;
  token: string | null;
  symbol: string | null;
  interval: string;
  summary: (Prices & { from: string; to: string; changePercent: number }) | null;
  candles: Candle[];
}

const RANGES = {
  Day: { interval: "15m", limit: 96 },
  Week: { interval: "1h", limit: 168 },
  Month: { interval: "4h", limit: 180 },
  Year: { interval: "1d", limit: 365 },
};
type Range = keyof typeof RANGES;
const LOG_RATIO = 20;

let shownRange: Range | undefined;

function rangeButtons(pool: string, status: HTMLElement): HTMLElement {
  return choices(Object.keys(RANGES) as Range[], shownRange, async (range) => {
    const before = shownRange;
    shownRange = range;
    status.replaceChildren("Loading…");
    try {
      await reloadPrices(pool, RANGES[range]);
    } catch (error) {
      shownRange = before;
      status.replaceChildren((error as Error).message);
      document.querySelector(".choices")?.replaceWith(rangeButtons(pool, status));
    }
    document.querySelector<HTMLElement>("[aria-pressed=true]")?.focus();
  });
}

const readout = (when: string, { open, high, low, volumeUsd }: Prices): Node[] => [
  element("p", "quiet", when),
  figures({
    Open: price(open),
    High: price(high),
    Low: price(low),
    Volume: volumeUsd === null ? "–" : roughDollars(volumeUsd),
  }),
];

/** The figures above the chart are the whole range's, or those of the candle under the pointer. */
function candleChart(candles: Candle[], summary: NonNullable<History["summary"]>): Child[] {
  const { box, chart } = timeChart(`Price candles, from ${price(summary.open)} to ${price(summary.close)}`);
  const byTime = new Map(candles.map((candle) => [timeOf(Date.parse(candle.time)), candle]));
  const [upColor, downColor] = [colour("up"), colour("down")];
  const style = { upColor, downColor, wickUpColor: upColor, wickDownColor: downColor, borderVisible: false };
  const prices = chart.addSeries(CandlestickSeries, { ...style, priceFormat: priceFormat(summary.low) });
  prices.setData([...byTime].map(([time, candle]) => ({ ...candle, time })));
  if (summary.high / summary.low > LOG_RATIO) prices.priceScale().applyOptions({ mode: PriceScaleMode.Logarithmic });

  const volumes = chart.addSeries(HistogramSeries, {
    priceScaleId: "",
    lastValueVisible: false,
    priceLineVisible: false,
  });
  volumes.priceScale().applyOptions({ scaleMargins: { top: 0.82, bottom: 0 } });
  const [rising, falling] = [colour("up-faint"), colour("down-faint")];
  volumes.setData(
    [...byTime].map(([time, { open, close, volumeUsd }]) => ({
      time,
      value: volumeUsd ?? 0,
      color: close >= open ? rising : falling,
    })),
  );

  const whole = readout(`${dateAndTime(summary.from)} to ${dateAndTime(summary.to)}`, summary);
  const shown = element("div", "readout", ...whole);
  chart.subscribeCrosshairMove(({ time }) => {
    const candle = byTime.get(time as ReturnType<typeof timeOf>);
    shown.replaceChildren(
      ...(candle ? readout(`${dateAndTime(candle.time)}, closed at ${price(candle.close)}`, candle) : whole),
    );
  });
  return [shown, box];
}

startView<History>({
  show({ source, stale, note, pool, token, symbol, interval, summary, candles }) {
    const status = Object.assign(element("p", "status quiet"), { role: "status" });
    const change =
      summary && element("span", `change ${toneOf(summary.changePercent)}`, percent(summary.changePercent));
    const title = element(
      "div",
      "",
      element("h1", "", foreign(symbol || "Token"), " price"),
      summary && element("p", "headline", price(summary.close), " ", change),
    );
    return [
      element("header", "", title, canReload() && rangeButtons(pool, status)),
      status,
      notice(stale),
      ...(summary ? candleChart(candles, summary) : [notice(note)]),
      element(
        "footer",
        "",
        facts(
          token && element("span", "", "Mint ", address(token)),
          element("span", "", "Pool ", address(pool)),
          `${interval} candles`,
        ),
        sourceLine(source),
      ),
    ];
  },
});
