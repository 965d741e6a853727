import {
  createChart,
  type IChartApi,
  type PriceFormatCustom,
  TickMarkType,
  type UTCTimestamp,
} from "lightweight-charts";
import { element } from "./dom.ts";
import { dateAndTime, dayAndMonth, price } from "./format.ts";
import { link, onRedraw } from "./host.ts";
import { facts } from "./parts.ts";

export const colour = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export const timeOf = (ms: number): UTCTimestamp => (ms / 1000) as UTCTimestamp;

/** The library's default step is a cent, and many tokens cost far less. */
export function priceFormat(lowest: number): PriceFormatCustom {
  const decimals = Math.min(18, Math.max(2, 4 - Math.floor(Math.log10(lowest))));
  // The axis may reach below zero, to leave room for the volume.
  const formatter = (value: number): string => (value > 0 ? price(value) : "");
  return { type: "custom", formatter, minMove: Number(`1e-${decimals}`), base: 10 ** decimals };
}

/** An empty chart that fills its box. The wheel and an upright swipe are left to scroll the chat. */
export function timeChart(description: string): { box: HTMLElement; chart: IChartApi } {
  const box = Object.assign(element("div", "chart"), { role: "img", ariaLabel: description });
  const crosshairLine = { color: colour("quiet"), labelBackgroundColor: colour("label") };
  const chart = createChart(box, {
    autoSize: true,
    layout: {
      background: { color: "transparent" },
      textColor: colour("quiet"),
      fontFamily: getComputedStyle(document.body).fontFamily,
      // Its link could not open from a sandboxed frame, so `sourceLine` gives the credit.
      attributionLogo: false,
    },
    grid: { vertLines: { visible: false }, horzLines: { color: colour("line") } },
    crosshair: { vertLine: crosshairLine, horzLine: crosshairLine },
    rightPriceScale: { borderVisible: false, entireTextOnly: true, scaleMargins: { top: 0.06, bottom: 0.26 } },
    timeScale: {
      borderColor: colour("line"),
      timeVisible: true,
      // The library labels a day with its bare number.
      tickMarkFormatter: (seconds: number, type: TickMarkType) =>
        type === TickMarkType.DayOfMonth ? dayAndMonth(seconds * 1000) : null,
      secondsVisible: false,
      fixLeftEdge: true,
      fixRightEdge: true,
      lockVisibleTimeRangeOnResize: true,
    },
    localization: { locale: "en-GB", timeFormatter: (seconds: number) => dateAndTime(seconds * 1000) },
    handleScroll: { mouseWheel: false, vertTouchDrag: false },
    handleScale: { mouseWheel: false },
  });
  // Only once it is in the page does the chart know its width.
  const placed = new ResizeObserver(() => chart.timeScale().fitContent());
  placed.observe(box);
  onRedraw(() => {
    placed.disconnect();
    chart.remove();
  });
  return { box, chart };
}

/** The chart library's licence asks for the link. */
export function sourceLine(source: string): HTMLElement {
  const credit = "Chart by TradingView";
  return facts(source, "Times in UTC", link(credit, "https://www.tradingview.com/") ?? `${credit}, tradingview.com`);
}
