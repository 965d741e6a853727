import { join } from "node:path";
import { parseAddress } from "../core/address.ts";
import { U64_MAX } from "../core/amounts.ts";
import { messageOf, PurserError } from "../core/errors.ts";
import { rentExemptAccount, walletAccount } from "./account.ts";
import { Bank } from "./bank.ts";
import { BUNDLED_PROGRAMS } from "./bundled-programs.ts";
import { SLOTS_PER_EPOCH } from "./clock.ts";
import { NotCopied } from "./failure.ts";
import type { Source } from "./fork.ts";
import { Machine } from "./machine.ts";
import { dispatch } from "./rpc/dispatch.ts";
import { Store } from "./store.ts";

const STARTING_LAMPORTS = 100_000_000_000n;
const MAX_EPOCHS_AT_ONCE = 10_000;
/** The loader that keeps a program's code in the program's own account. */
const PLAIN_LOADER = "BPFLoader2111111111111111111111111111111111";

/** A local chain in `sandbox.db` that answers Solana JSON-RPC. Any number of processes may share it. */
export class Sandbox {
  private readonly path: string;
  private openStore: Store | undefined;
  private machine: Machine | undefined;

  constructor(home: string) {
    this.path = join(home, "sandbox.db");
  }

  /** Answers one JSON-RPC request. Throws only if the file cannot be opened. */
  handle(body: string): string {
    return this.run(body, false);
  }

  /** Answers one request, after copying from mainnet what it needs. Throws if mainnet cannot be read. */
  async handleAsFork(body: string, source: Source): Promise<string> {
    for (;;) {
      try {
        return this.run(body, true);
      } catch (error) {
        if (!(error instanceof NotCopied)) throw error;
        await (await import("./fork.ts")).copyFromMainnet(this.store, error, source);
      }
    }
  }

  /** The sandbox's own wallet key, which outlives a reset. */
  secretKey(): Uint8Array {
    return Uint8Array.from(Buffer.from(this.store.secretKey() ?? "", "base64"));
  }

  /** Gives 100 SOL to an address, the first time that it is seen since the last reset. */
  fundOnce(written: string): void {
    const { store } = this;
    const address = parseAddress(written);
    if (store.isFunded(address)) return;
    store.writing(() => {
      if (store.isFunded(address)) return;
      const account = store.account(address) ?? walletAccount(0n);
      const lamports = account.lamports + STARTING_LAMPORTS;
      if (lamports <= U64_MAX) store.setAccount(address, { ...account, lamports });
      store.markFunded(address);
    });
  }

  /** Starts an empty chain with a new genesis hash. */
  reset(): void {
    this.store.writing(() => this.store.startChain());
  }

  /** Skips to the first slot of a later epoch, and returns that epoch. */
  advanceEpochs(count: number): bigint {
    if (!Number.isInteger(count) || count < 1 || count > MAX_EPOCHS_AT_ONCE) {
      const remedy = `Give a whole number from 1 to ${MAX_EPOCHS_AT_ONCE}.`;
      throw new PurserError("INVALID_INPUT", `The sandbox cannot advance by ${count} epochs.`, remedy);
    }
    return this.store.writing(() => {
      const now = this.store.now();
      this.store.jumpTo((now.epoch + count) * SLOTS_PER_EPOCH, now);
      return BigInt(now.epoch + count);
    });
  }

  /** Replaces an account. One with no lamports is removed. */
  setAccount(
    address: string,
    account: { lamports: bigint; owner: string; data: Uint8Array; executable?: boolean },
  ): void {
    const { lamports, owner, data, executable = false } = account;
    if (lamports < 0n || lamports > U64_MAX) {
      throw new PurserError("INVALID_INPUT", `No account can hold ${lamports} lamports.`, "Give 0 to 2^64 - 1.");
    }
    const checked = { lamports, owner: parseAddress(owner), data: Buffer.from(data), executable };
    this.store.setAccount(parseAddress(address), checked);
  }

  /** Places a compiled program, or replaces one. The runtime reads the code before anything is stored. */
  loadProgram(written: string, code: Buffer): void {
    const address = parseAddress(written);
    const program = { ...rentExemptAccount(PLAIN_LOADER, code), executable: true };
    this.store.writing(() => {
      this.machine ??= new Machine();
      const isBuiltIn =
        BUNDLED_PROGRAMS.includes(address) || address.startsWith("Sysvar") || this.machine.bundledAccount(address);
      if (isBuiltIn || this.store.account(address)?.executable === false) {
        const problem = `${address} is taken, by an account that is no program or by one that is built in.`;
        throw new PurserError("INVALID_INPUT", problem, "Give the address that the program was built for.");
      }
      if (!this.machine.accepts(address, program)) {
        const remedy = "Give the .so file that cargo build-sbf or anchor build leaves in target/deploy.";
        throw new PurserError("INVALID_INPUT", "The file is not a Solana program that this runtime can load.", remedy);
      }
      this.store.setAccount(address, program);
    });
  }

  close(): void {
    this.openStore?.close();
    this.openStore = undefined;
    this.machine = undefined;
  }

  private run(body: string, isFork: boolean): string {
    const machine = (): Machine => (this.machine ??= new Machine());
    return dispatch(body, (writes, work) => {
      const { store } = this;
      const run = (): unknown => work(new Bank(store, machine, isFork));
      return writes ? store.writing(run) : store.reading(run);
    });
  }

  private get store(): Store {
    try {
      this.openStore ??= new Store(this.path);
      return this.openStore;
    } catch (error) {
      if (error instanceof PurserError) throw error;
      const remedy = "Check that PURSER_HOME is writable. If the file is damaged, delete it to start a new sandbox.";
      const problem = `The sandbox at ${this.path} cannot be opened: ${messageOf(error)}.`;
      throw new PurserError("UPSTREAM_UNAVAILABLE", problem, remedy, { cause: error });
    }
  }
}
