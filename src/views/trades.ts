import { HistogramSeries, LineSeries } from "lightweight-charts";
import type { FlowBar } from "../core/view-data.ts";
import { type Child, element } from "./dom.ts";
import { clockTime, count, dateAndTime, dollars, price, roughDollars } from "./format.ts";
import { link, startView } from "./host.ts";
import { address, type Column, choices, facts, figures, notice, shareBar, table, toneOf } from "./parts.ts";
import { colour, priceFormat, sourceLine, timeChart, timeOf } from "./time-chart.ts";

type Flow = Record<"buys" | "sells" | "buyVolumeUsd" | "sellVolumeUsd", number>;
type Trader = Flow & { trader: string };

interface Trade {
  time: string;
  side: "buy" | "sell";
  volumeUsd: number | null;
  priceUsd: number | null;
  trader: string | null;
  signature: string;
}

interface Lists {
  trades: Trade[];
  largestTrades: Trade[];
  topTraders: Trader[];
}

interface PoolTrades extends Lists {
  source: string;
  stale?: string;
  note?: string;
  pool: string;
  token: string | null;
  summary: Flow & {
    trades: number;
    traders: number;
    netFlowUsd: number;
    vwapUsd: number | null;
    from: string | null;
    to: string | null;
    capped: boolean;
  };
}

const TRADE_COLUMNS: Column<Trade>[] = [
  {
    heading: "Time",
    cell: ({ time, signature }) =>
      link(clockTime(time), `https://explorer.solana.com/tx/${signature}`) ?? clockTime(time),
  },
  {
    heading: "Side",
    cell: ({ side }) => (side === "buy" ? element("b", "rise", "Buy") : element("b", "fall", "Sell")),
  },
  { heading: "Trader", cell: ({ trader }) => trader && address(trader), style: "spaced" },
  { heading: "Price", cell: ({ priceUsd }) => price(priceUsd), style: "number wide" },
  { heading: "Value", cell: ({ volumeUsd }) => dollars(volumeUsd), style: "number" },
];

const TRADER_COLUMNS: Column<Trader>[] = [
  { heading: "Trader", cell: ({ trader }) => address(trader) },
  { heading: "Trades", cell: ({ buys, sells }) => String(buys + sells), style: "number wide" },
  { heading: "Bought", cell: ({ buyVolumeUsd }) => dollars(buyVolumeUsd), style: "number" },
  { heading: "Sold", cell: ({ sellVolumeUsd }) => dollars(sellVolumeUsd), style: "number" },
];

function lists({ trades, largestTrades, topTraders }: Lists): Child[] {
  const tables = {
    Latest: table(TRADE_COLUMNS, trades),
    Largest: table(TRADE_COLUMNS, largestTrades),
    "Top traders": table(TRADER_COLUMNS, topTraders),
  };
  const shown = element("div", "", tables.Latest);
  const names = Object.keys(tables) as (keyof typeof tables)[];
  return [choices(names, "Latest", (name) => shown.replaceChildren(tables[name])), shown];
}

/** The price, over bars of buys above a line and sells below it. */
function flowChart(bars: FlowBar[]): HTMLElement {
  const { box, chart } = timeChart("The price over these trades, and the value bought and sold");
  box.classList.add("low");
  chart.applyOptions({
    rightPriceScale: { scaleMargins: { top: 0.06, bottom: 0.46 } },
    timeScale: { secondsVisible: bars.some(({ startMs }) => startMs % 60_000 !== 0) },
  });
  const priced = bars.flatMap(({ startMs, vwapUsd }) => (vwapUsd ? { time: timeOf(startMs), value: vwapUsd } : []));
  const format = priceFormat(Math.min(...priced.map(({ value }) => value)));
  chart
    .addSeries(LineSeries, {
      color: colour("accent"),
      lineWidth: 2,
      lastValueVisible: false,
      priceLineVisible: false,
      priceFormat: format,
    })
    .setData(priced);
  const sides = { up: (bar: FlowBar) => bar.buyVolumeUsd, down: (bar: FlowBar) => -bar.sellVolumeUsd };
  for (const [name, volumeOf] of Object.entries(sides)) {
    const options = { color: colour(name), priceScaleId: "flow", lastValueVisible: false, priceLineVisible: false };
    const series = chart.addSeries(HistogramSeries, options);
    series.setData(bars.map((bar) => ({ time: timeOf(bar.startMs), value: volumeOf(bar) })));
    series.priceScale().applyOptions({ scaleMargins: { top: 0.6, bottom: 0.02 } });
  }
  return box;
}

startView<PoolTrades, Lists & { bars: FlowBar[] }>({
  show(result, { more, symbols }) {
    const { source, stale, note, pool, token, summary } = result;
    const { buyVolumeUsd, sellVolumeUsd, netFlowUsd, from, to } = summary;
    const title = element("h1", "", "Trades", token && " of ", token && (symbols?.[token] ?? address(token)));
    if (!from || !to) return [title, notice(note)];
    const net = element("span", `change ${toneOf(netFlowUsd)}`, netFlowUsd < 0 ? "net selling" : "net buying");
    const volume = buyVolumeUsd + sellVolumeUsd;
    return [
      element("div", "", title, element("p", "headline", dollars(Math.abs(netFlowUsd)), " ", net)),
      notice(stale),
      element(
        "div",
        "readout",
        element(
          "p",
          "quiet",
          `${summary.capped ? "The latest " : ""}${count(summary.trades, "trade")}, ${dateAndTime(from)} to ${dateAndTime(to)}`,
        ),
        figures({
          [count(summary.buys, "buy")]: element("span", "rise", roughDollars(buyVolumeUsd)),
          [count(summary.sells, "sell")]: element("span", "fall", roughDollars(sellVolumeUsd)),
          Traders: String(summary.traders),
          "Average price": price(summary.vwapUsd),
        }),
      ),
      shareBar([
        { share: buyVolumeUsd / volume, colour: "up" },
        { share: sellVolumeUsd / volume, colour: "down" },
      ]),
      more && more.bars.length > 1 && flowChart(more.bars),
      ...lists(more ?? result),
      element("footer", "", facts(element("span", "", "Pool ", address(pool))), sourceLine(source)),
    ];
  },
});
