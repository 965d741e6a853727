import type { Signature } from "@solana/keys";
import { describeFailure } from "../../chain/failure.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { chunk } from "../../core/chunk.ts";
import { SOL } from "../../core/known-tokens.ts";
import type { PendingTransaction } from "../journal/records.ts";

export const SIGNATURES_PER_REQUEST = 256;

interface Lookup {
  /** Confirmed or failed. A transaction that is merely processed can still vanish, and is in neither list. */
  landed: PendingTransaction[];
  unseen: PendingTransaction[];
  /** The oldest slot among the replies. */
  slot: number;
  /** The newest slot in which one of them landed. */
  landedBy: number;
}

const BROKE_FLOOR =
  "it would have left the wallet with less than its terms allow, because the route took more or another payment landed first";

/** A trade's floors follow its own instructions. */
function brokeFloor({ worstAllowed, programs }: PendingTransaction, error: unknown): boolean {
  return !!worstAllowed && Number(Object(error).InstructionError?.[0]) >= programs.length;
}

export function landedWith(chain: Chain, record: PendingTransaction, error: unknown): PendingTransaction {
  if (!error) return { ...record, state: "confirmed" };
  const changes = [{ owner: record.feePayer, token: SOL, amount: `-${record.fee}` }];
  const reason = brokeFloor(record, error)
    ? BROKE_FLOOR
    : describeFailure(chain.protocols, error, { programs: record.programs }).reason;
  const costs = { [SOL]: record.feePayer === record.wallet ? record.fee : "0" };
  return { ...record, state: "failed", error: reason, changes, costs, readBackWith: undefined };
}

export async function lookUp(
  chain: Chain,
  pending: PendingTransaction[],
  searchTransactionHistory: boolean,
): Promise<Lookup> {
  const found: Lookup = { landed: [], unseen: [], slot: Number.POSITIVE_INFINITY, landedBy: 0 };
  for (const page of chunk(pending, SIGNATURES_PER_REQUEST)) {
    const signatures = page.map(({ signature }) => signature as Signature);
    const { context, value } = await chain.rpc.getSignatureStatuses(signatures, { searchTransactionHistory }).send();
    found.slot = Math.min(found.slot, Number(context.slot));
    for (const [index, record] of page.entries()) {
      const status = value[index];
      if (status === null) found.unseen.push(record);
      else if (status?.confirmationStatus === "confirmed" || status?.confirmationStatus === "finalized") {
        found.landed.push(landedWith(chain, record, status.err));
        found.landedBy = Math.max(found.landedBy, Number(status.slot));
      }
    }
  }
  return found;
}
