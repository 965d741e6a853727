/** What a price service says of one mint. */
export interface Quotation {
  mint: string;
  priceUsd: number | null;
  change24hPercent: number | null;
  liquidityUsd: number | null;
}
