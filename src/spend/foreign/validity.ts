import type { Chain } from "../../chain/rpc/connection.ts";
import { type FreshLifetime, getLifetime, getNonce, type Lifetime } from "../landing/lifetime.ts";
import type { Reason } from "../policy/reasons.ts";
import type { Foreign } from "./read-foreign.ts";

export interface Validity {
  /** How long the transaction can land as it stands; absent if it no longer can. */
  own?: Lifetime;
  latest: FreshLifetime;
}

export const validityRisks = ({ own }: Validity): Reason[] => (own?.nonceAccount ? [{ kind: "durable-nonce" }] : []);

export async function validityOf(chain: Chain, { decoded, nonceAccount }: Foreign): Promise<Validity> {
  const { blockhash } = decoded;
  const [latest, recent, stored] = await Promise.all([
    getLifetime(chain),
    chain.rpc
      .isBlockhashValid(blockhash as Parameters<Chain["rpc"]["isBlockhashValid"]>[0], { commitment: "processed" })
      .send(),
    nonceAccount ? getNonce(chain, nonceAccount, "confirmed") : undefined,
  ]);
  const { firstSlot } = latest;
  if (stored?.nonce === blockhash) {
    return {
      latest,
      own: { blockhash, firstSlot: stored.slot, nonceAccount, lastValidBlockHeight: Number.MAX_SAFE_INTEGER },
    };
  }
  if (!recent.value) return { latest };
  // A node does not say when a blockhash expires. It is no newer than the slot that knew it, which bounds that.
  const lastValidBlockHeight = latest.lastValidBlockHeight + Math.max(0, Number(recent.context.slot) - firstSlot);
  return { latest, own: { blockhash, firstSlot, lastValidBlockHeight } };
}
