import type { z } from "zod";
import { rows } from "../../core/lenient.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";

/** One of DexScreener's lists, without the other chains' rows. The budget is that of its strictest endpoint. */
export async function getSolanaRows<Row extends { chainId: string }>(
  call: ServiceCall,
  path: string,
  row: z.ZodType<Row>,
): Promise<Fetched<Row[]>> {
  const baseUrl = call.services.settings.baseUrls.dexscreener ?? "https://api.dexscreener.com";
  const reply = rows(row).transform((all) => all.filter(({ chainId }) => chainId === "solana"));
  return call.services.get({ name: "DexScreener", baseUrl, perMinute: 60 }, { path, reply, freshMs: 30_000 }, call);
}
