import { PublicKey } from "@solana/web3.js";
import { LRUCache } from "lru-cache";

const keys = new LRUCache<string, PublicKey>({ max: 1000, memoMethod: (address) => new PublicKey(address) });

/** Keys never change, so the rows of a long payout can share those of their wallet, mint and program. */
export const publicKeyOf = (address: string): PublicKey => keys.memo(address);
