import { z } from "zod";
import { roundPercent } from "../../core/figures.ts";
import { figure, maybe } from "../../core/lenient.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import { getOnchain } from "./client.ts";

export interface Holders {
  count: number | null;
  topTenPercent: number | null;
  developerPercent: number | null;
}

const attributes = z.object({
  holders: maybe(z.object({ count: figure, distribution_percentage: maybe(z.object({ top_10: figure })) })),
  developer_holding_percentage: figure,
});
const tokenInfo: z.ZodType<Holders> = z.object({ data: z.object({ attributes }) }).transform(({ data }) => ({
  count: data.attributes.holders?.count ?? null,
  topTenPercent: roundPercent(data.attributes.holders?.distribution_percentage?.top_10),
  developerPercent: roundPercent(data.attributes.developer_holding_percentage),
}));

export function getHolders(call: ServiceCall, mint: string): Promise<Fetched<Holders>> {
  const absent = { count: null, topTenPercent: null, developerPercent: null };
  return getOnchain(call, { path: `/networks/solana/tokens/${mint}/info`, reply: tokenInfo, freshMs: 60_000, absent });
}
