import { parseJsonWithBigInts, stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import { LRUCache } from "lru-cache";
import type { Wait } from "../../core/deadline.ts";
import { InFlight } from "../../core/in-flight.ts";
import type { Balances } from "../balance-changes.ts";
import type { Execution, RpcTransaction } from "../history/decode-transaction.ts";
import type { TransactionCache } from "../transaction-cache.ts";
import type { Chain } from "./connection.ts";

const OPTIONS = { encoding: "base64", maxSupportedTransactionVersion: 1 } as const;
/** Characters of replies that are confirmed, but not yet known to be final. */
const MOST_UNFINALIZED = 4_000_000;

/** A signature, alone or as `getSignaturesForAddress` listed it. */
export interface Listed {
  signature: string;
  slot?: bigint;
  confirmationStatus?: string | null;
}

export interface TransactionReply {
  slot: bigint;
  blockTime?: bigint | null;
  transaction: RpcTransaction;
  meta: Balances &
    Execution & { err: unknown; fee: bigint; logMessages?: string[] | null; computeUnitsConsumed?: bigint };
}

/** Undefined for anything but a whole reply, such as a damaged entry. */
function parseReply(text: string | undefined): TransactionReply | undefined {
  if (text === undefined) return undefined;
  try {
    const reply = parseJsonWithBigInts(text) as TransactionReply;
    return reply.transaction && reply.meta.preBalances ? reply : undefined;
  } catch {
    return undefined;
  }
}

/** Reads landed transactions, each from the node only once. */
export class TransactionReader {
  private readonly cache: TransactionCache | undefined;
  private readonly reading = new InFlight<string, string>();
  private readonly unfinalized = new LRUCache<string, string>({
    maxSize: MOST_UNFINALIZED,
    sizeCalculation: (text) => text.length,
  });

  constructor(cache: TransactionCache | undefined) {
    this.cache = cache;
  }

  /** `cluster` keeps one chain's entries from another's. */
  async read(chain: Chain, cluster: string, listed: Listed, wait: Wait): Promise<TransactionReply | undefined> {
    const { signature, slot, confirmationStatus } = listed;
    const kept = parseReply(this.cache?.get(cluster, signature));
    if (kept && (slot === undefined || kept.slot === slot)) return kept;

    // Until it is final a transaction can move to another block, so a copy counts only for the slot just listed.
    const text =
      this.unfinalized.get(`${signature} ${slot}`) ??
      (await this.reading.share(signature, wait, () => this.fetch(chain, cluster, listed)));
    const reply = parseReply(text);
    if (!reply || !this.cache) return reply;
    const key = `${signature} ${reply.slot}`;
    if (confirmationStatus === "finalized" && reply.slot === slot) {
      this.cache.put(cluster, signature, text);
      this.unfinalized.delete(key);
    } else this.unfinalized.set(key, text);
    return reply;
  }

  private async fetch(chain: Chain, cluster: string, { signature, slot }: Listed): Promise<string> {
    // With no listing to say whether it is final, the newest final slot is asked for in the same round trip.
    const finalSlot =
      this.cache && slot === undefined
        ? chain.request("getSlot", [{ commitment: "finalized" }]).catch(() => undefined)
        : undefined;
    const result = await chain.request("getTransaction", [signature, { ...OPTIONS, commitment: "confirmed" }]);
    const text = stringifyJsonWithBigInts(result);
    const landedIn = finalSlot && parseReply(text)?.slot;
    if (landedIn !== undefined && landedIn <= Number(await finalSlot)) this.cache?.put(cluster, signature, text);
    return text;
  }
}
