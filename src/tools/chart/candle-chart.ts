import { type PriceAxis, priceAxis, priceLabel, timeTicks, volumeLabel } from "./axes.ts";
import type { Candle } from "./candle.ts";
import { Canvas, type Colour } from "./canvas.ts";
import { TEXT_SIZE, textWidth } from "./lettering.ts";

export interface Chart {
  title: string;
  /** Smaller, and to the right. */
  caption: string;
  /** Oldest first, and at least one. */
  candles: Candle[];
  intervalMs: number;
}

interface Plot {
  canvas: Canvas;
  right: number;
  candleWidth: number;
  /** The middle of the candle that begins at this time. */
  x(startMs: number): number;
}

const [WIDTH, HEIGHT, MARGIN] = [1000, 620, 16];
const TITLE_SIZE = 22;
const PRICES = { top: 76, bottom: 436 };
const VOLUMES = { top: 476, bottom: 560 };

const PAPER: Colour = [255, 255, 255];
const INK: Colour = [30, 36, 48];
const QUIET: Colour = [87, 96, 112];
const GRID: Colour = [226, 230, 236];
// Teal and red differ in brightness too, for readers who cannot tell them apart by hue.
const RISE: Colour = [20, 168, 150];
const FALL: Colour = [200, 40, 56];

const colourOf = ({ open, close }: Candle): Colour => (close >= open ? RISE : FALL);
const minuteOf = (ms: number): string => new Date(ms).toISOString().slice(0, 16).replace("T", " ");

function drawLevel({ canvas, right }: Plot, y: number, label: string): void {
  canvas.fill(MARGIN, y, right - MARGIN, 1, GRID);
  canvas.text(label, right + 10, y, QUIET);
}

function drawTimes({ canvas, x }: Plot, fromMs: number, toMs: number): void {
  for (const { value, label } of timeTicks(fromMs, toMs)) {
    for (const { top, bottom } of [PRICES, VOLUMES]) canvas.fill(x(value), top, 1, bottom - top + 5, GRID);
    canvas.text(label, Math.max(2, x(value) - textWidth(label) / 2), VOLUMES.bottom + 22, QUIET);
  }
  canvas.text(`Time (UTC), ${minuteOf(fromMs)} to ${minuteOf(toMs)}`, MARGIN, HEIGHT - 16, QUIET);
}

function drawPrices(plot: Plot, candles: Candle[], last: Candle, axis: PriceAxis): void {
  const { canvas, right, candleWidth, x } = plot;
  const y = (price: number): number => PRICES.bottom - axis.share(price) * (PRICES.bottom - PRICES.top);
  canvas.text(`Price (USD${axis.isLog ? ", log scale" : ""})`, MARGIN, PRICES.top - 16, QUIET);
  for (const { value, label } of axis.ticks) {
    const isCovered = Math.abs(y(value) - y(last.close)) < TEXT_SIZE + 4;
    drawLevel(plot, y(value), isCovered ? "" : label);
  }
  const wickWidth = candleWidth >= 8 ? 2 : 1;
  for (const candle of candles) {
    const [middle, colour] = [x(candle.startMs), colourOf(candle)];
    const [open, close] = [y(candle.open), y(candle.close)];
    canvas.fill(middle - wickWidth / 2, y(candle.high), wickWidth, y(candle.low) - y(candle.high), colour);
    canvas.fill(
      middle - candleWidth / 2,
      Math.min(open, close),
      candleWidth,
      Math.max(2, Math.abs(open - close)),
      colour,
    );
  }
  const label = priceLabel(last.close);
  canvas.fill(right + 4, y(last.close) - 11, textWidth(label) + 10, 22, INK);
  canvas.text(label, right + 10, y(last.close), PAPER);
}

function drawVolumes(plot: Plot, candles: Candle[]): void {
  const { canvas, candleWidth, x } = plot;
  const most = Math.max(...candles.map(({ volumeUsd }) => volumeUsd ?? 0));
  const y = (share: number): number => VOLUMES.bottom - share * (VOLUMES.bottom - VOLUMES.top);
  canvas.text("Volume (USD)", MARGIN, VOLUMES.top - 16, QUIET);
  for (const share of most > 0 ? [0, 0.5, 1] : [0]) drawLevel(plot, y(share), volumeLabel(most * share));
  for (const candle of candles) {
    if (!candle.volumeUsd) continue;
    const top = y(candle.volumeUsd / most);
    canvas.fill(x(candle.startMs) - candleWidth / 2, top, candleWidth, VOLUMES.bottom - top, colourOf(candle));
  }
}

/** A PNG of candles over their volume. Candles stand at their times, so a spell without trades is a gap. */
export function drawCandleChart({ title, caption, candles, intervalMs }: Chart): Uint8Array {
  const [first, last] = [candles[0], candles.at(-1)];
  if (!first || !last) throw new RangeError("a chart needs a candle");
  const axis = priceAxis(Math.min(...candles.map(({ low }) => low)), Math.max(...candles.map(({ high }) => high)));
  const labels = [priceLabel(last.close), "0.00K", ...axis.ticks.map(({ label }) => label)];
  const right = WIDTH - MARGIN - 10 - Math.max(...labels.map((label) => textWidth(label)));
  const slot = (right - MARGIN) / ((last.startMs - first.startMs) / intervalMs + 1);
  const plot: Plot = {
    canvas: new Canvas(WIDTH, HEIGHT, PAPER),
    right,
    candleWidth: Math.min(40, Math.max(1, slot * 0.7)),
    x: (startMs) => MARGIN + ((startMs - first.startMs) / intervalMs + 0.5) * slot,
  };
  plot.canvas.text(title, MARGIN, 26, INK, TITLE_SIZE);
  plot.canvas.text(caption, WIDTH - MARGIN - textWidth(caption), 28, QUIET);
  drawTimes(plot, first.startMs, last.startMs);
  drawPrices(plot, candles, last, axis);
  drawVolumes(plot, candles);
  return plot.canvas.toPng();
}
