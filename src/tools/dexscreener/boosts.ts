import { z } from "zod";
import { figure, identifier } from "../../core/lenient.ts";
import type { Fetched, ServiceCall } from "../../core/services.ts";
import { getSolanaRows } from "./client.ts";

// The buyer's own description and links are advertising, and are not read.
const boost = z.object({ chainId: z.string(), tokenAddress: identifier, totalAmount: figure });

export function getBoosts(call: ServiceCall, list: "top" | "latest"): Promise<Fetched<z.output<typeof boost>[]>> {
  return getSolanaRows(call, `/token-boosts/${list}/v1`, boost);
}
