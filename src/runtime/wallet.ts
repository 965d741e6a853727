import { PurserError } from "../core/errors.ts";
import type { KeySource } from "../core/key-settings.ts";
import { loadSigner } from "../keys/load-signer.ts";
import { type Signer, signerFromSeed } from "../spend/signer.ts";
import type { LazySandbox } from "./lazy-sandbox.ts";

/** Chooses who signs: a signer given in code, else the configured key, else the sandbox's own. */
export class Wallet {
  private readonly key: KeySource;
  private readonly sandbox: LazySandbox | undefined;
  private chosen: Signer | undefined;

  constructor(key: KeySource, given: Signer | undefined, sandbox: LazySandbox | undefined) {
    this.key = key;
    this.chosen = given;
    this.sandbox = sandbox;
  }

  /** Absent until a call has needed the wallet. */
  get knownAddress(): string | undefined {
    return this.chosen?.address;
  }

  async findSigner(): Promise<Signer | undefined> {
    const sandbox = await this.sandbox?.open();
    this.chosen ??= (await loadSigner(this.key)) ?? (sandbox && signerFromSeed(sandbox.secretKey().subarray(0, 32)));
    // Every time, because another process may have reset the sandbox.
    if (this.chosen) sandbox?.fundOnce(this.chosen.address);
    return this.chosen;
  }

  async signer(): Promise<Signer> {
    const signer = await this.findSigner();
    if (signer) return signer;
    const remedy =
      "Name an address in the call, run purser wallet new, or set SOLANA_PRIVATE_KEY or SOLANA_KEYPAIR_PATH.";
    throw new PurserError("INVALID_SETTING", "No wallet is set, so this server is read-only.", remedy);
  }
}
