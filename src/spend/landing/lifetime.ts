import type { Chain } from "../../tools/solana/rpc/connection.ts";

/** Until when a transaction can land. Plain JSON, because the journal keeps it. */
export interface Lifetime {
  blockhash: string;
  lastValidBlockHeight: number;
  /** It cannot have landed before this slot, so a node's history must reach back to it. */
  firstSlot: number;
}

export interface FreshLifetime extends Lifetime {
  fetchedAt: number;
}

export async function getLifetime(chain: Chain): Promise<FreshLifetime> {
  const { context, value } = await chain.rpc.getLatestBlockhash().send();
  return {
    blockhash: value.blockhash,
    lastValidBlockHeight: Number(value.lastValidBlockHeight),
    firstSlot: Number(context.slot),
    fetchedAt: Date.now(),
  };
}
