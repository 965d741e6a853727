import { decodeAccount, rpcAddress } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { type Instant, instant } from "../../core/clock.ts";
import { asNonce } from "../../tools/system/nonce.ts";

/** Until when a transaction can land. Plain JSON, because the journal keeps it. */
export interface Lifetime {
  blockhash: string;
  lastValidBlockHeight: number;
  /** It cannot have landed before this slot, so a node's history must reach back to it. */
  firstSlot: number;
  /** Present when `blockhash` is a durable nonce: it lasts for as long as this account holds it. */
  nonceAccount?: string;
}

export interface FreshLifetime extends Lifetime {
  fetchedAt: Instant;
}

export async function getLifetime(chain: Chain): Promise<FreshLifetime> {
  const { context, value } = await chain.rpc.getLatestBlockhash().send();
  return {
    blockhash: value.blockhash,
    lastValidBlockHeight: Number(value.lastValidBlockHeight),
    firstSlot: Number(context.slot),
    fetchedAt: instant(),
  };
}

/** The nonce that an account holds, if it holds one, and the slot at which that was so. */
export async function getNonce(
  chain: Chain,
  address: string,
  commitment: "confirmed" | "finalized",
): Promise<{ nonce?: string; slot: number }> {
  const { context, value } = await chain.rpc
    .getAccountInfo(rpcAddress(address), { encoding: "base64", commitment })
    .send();
  return { nonce: asNonce(decodeAccount(address, value))?.blockhash, slot: Number(context.slot) };
}
