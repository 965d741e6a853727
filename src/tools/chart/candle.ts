/** Prices in dollars, all above zero. */
export interface Candle {
  startMs: number;
  open: number;
  high: number;
  low: number;
  close: number;
  volumeUsd: number | null;
}
