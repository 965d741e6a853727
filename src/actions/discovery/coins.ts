import { z } from "zod";
import { figure } from "../market/shared.ts";

export const coinRows = z.array(
  z.object({
    id: z.string(),
    name: z.string(),
    symbol: z.string(),
    marketCapRank: figure,
    priceUsd: figure,
    changePercent: figure,
    volume24hUsd: figure,
    marketCapUsd: figure.optional(),
  }),
);

export const ALL_CHAINS = "These are coins on all chains; search_tokens finds a Solana mint.";
