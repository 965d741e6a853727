import type { Signature } from "@solana/keys";
import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { rpcAddress } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import type { PendingTransaction } from "../journal/records.ts";
import { landedWith } from "./verdicts.ts";

// A transaction is known by its fee payer's signature. Another payer may sign after us, or sign again: a key has many
// valid signatures of one message. Only ours is fixed, so the transaction is looked for among the wallet's by that.

const PAGE = 100;
const READS_AT_ONCE = 4;

interface Search {
  landed: PendingTransaction[];
  /** Certainly in none of the transactions that the node lists. */
  absent: PendingTransaction[];
  /** The newest slot in which one of them landed. */
  landedBy: number;
}

/** By a transaction's first signature, the others. So a wallet's transactions are each read once. */
const cosignatures = new LRUCache<string, readonly string[]>({ max: 10_000 });

async function cosignaturesOf(chain: Chain, signature: Signature): Promise<readonly string[] | undefined> {
  if (!cosignatures.has(signature)) {
    const options = { encoding: "json", maxSupportedTransactionVersion: 1 } as const;
    const found = await chain.rpc.getTransaction(signature, options).send();
    if (found) cosignatures.set(signature, found.transaction.signatures.slice(1));
  }
  return cosignatures.get(signature);
}

async function searchWallet(
  chain: Chain,
  wallet: string,
  records: PendingTransaction[],
  minContextSlot: bigint | undefined,
): Promise<Search> {
  const firstSlot = Math.min(...records.map(({ lifetime }) => lifetime.firstSlot));
  const wanted = new Map(records.map((record) => [record.ownSignature, record]));
  const search: Search = { landed: [], absent: [], landedBy: 0 };
  let before: Signature | undefined;
  let isComplete = true;
  while (wanted.size > 0) {
    const options = { limit: PAGE, before, minContextSlot, commitment: "confirmed" } as const;
    const page = await chain.rpc.getSignaturesForAddress(rpcAddress(wallet), options).send();
    const recent = page.filter(({ slot }) => slot >= firstSlot);
    await pLimit(READS_AT_ONCE).map(recent, async ({ signature, err, slot }) => {
      const others = await cosignaturesOf(chain, signature).catch(() => undefined);
      if (!others) isComplete = false;
      const record = others?.map((other) => wanted.get(other)).find(Boolean);
      if (!record) return;
      wanted.delete(record.ownSignature);
      search.landed.push(landedWith(chain, { ...record, signature }, err));
      search.landedBy = Math.max(search.landedBy, Number(slot));
    });
    if (page.length === 0 || recent.length < page.length) break;
    before = page.at(-1)?.signature;
  }
  return { ...search, absent: isComplete ? [...wanted.values()] : [] };
}

/** Those that have landed come back under their real signature. A node that is short of `since` refuses. */
export async function findCosigned(chain: Chain, pending: PendingTransaction[], since?: number): Promise<Search> {
  const searches = await Promise.all(
    [...new Set(pending.map(({ wallet }) => wallet))].map((wallet) => {
      const own = pending.filter((record) => record.wallet === wallet);
      return searchWallet(chain, wallet, own, since === undefined ? undefined : BigInt(since));
    }),
  );
  return {
    landed: searches.flatMap(({ landed }) => landed),
    absent: searches.flatMap(({ absent }) => absent),
    landedBy: Math.max(0, ...searches.map(({ landedBy }) => landedBy)),
  };
}
