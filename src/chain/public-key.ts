import { PublicKey } from "@solana/web3.js";
import { LRUCache } from "lru-cache";

/** web3.js spells a key anew for each use of it in a message. */
class SpeltKey extends PublicKey {
  readonly #address: string;

  constructor(address: string) {
    super(address);
    this.#address = address;
  }

  override toBase58(): string {
    return this.#address;
  }
}

const keys = new LRUCache<string, PublicKey>({ max: 1000, memoMethod: (address) => new SpeltKey(address) });

/** Keys never change, so the rows of a long payout can share those of their wallet, mint and program. */
export const publicKeyOf = (address: string): PublicKey => keys.memo(address);
