import { fromBase58, toBase58 } from "@exodus/bytes/base58.js";
import type { LiteSvm } from "litesvm/dist/internal.js";
import { U64_MAX } from "../core/amounts.ts";
import { LOOKUP_TABLE_PROGRAM } from "../core/programs.ts";
import { type Account, RENT_PER_BYTE, walletAccount } from "./account.ts";
import type { AccountKeys } from "./account-keys.ts";
import { type Moment, SLOTS_PER_EPOCH } from "./clock.ts";
import { loadNative, type Native } from "./native.ts";
import { type Report, readReport } from "./report.ts";
import { clockAt, RENT_BURN_PERCENT } from "./sysvars.ts";
import { lookupsOf, type Transaction } from "./wire.ts";

const SLOT_HASH_COUNT = 512;

interface Job {
  transaction: Transaction;
  keys: AccountKeys;
  /** Every stored account that the transaction can see. */
  accounts: Map<string, Account>;
  now: Moment;
  verifySignatures: boolean;
}

/** A transaction that has run, and of which nothing is stored yet. */
export interface UnsignedTransaction extends Job {
  report: Report;
  preBalances: bigint[];
  /** Each writable account as the transaction left it. */
  written: Map<string, Account | null>;
}

/** LiteSVM as a pure function: accounts go in, a transaction runs, and nothing stays behind. */
export class Machine {
  private readonly native: Native = loadNative();
  private svm: LiteSvm = this.boot();

  /** One of the accounts that come with LiteSVM. */
  bundledAccount(address: string): Account | null {
    return this.get(fromBase58(address));
  }

  /** Whether the runtime takes this account as a program. LiteSVM's `addProgram` is not safe to try with. */
  accepts(address: string, program: Account): boolean {
    const key = fromBase58(address);
    try {
      this.put(key, program);
      return this.get(key)?.executable ?? false;
    } finally {
      this.svm = this.boot();
    }
  }

  execute(job: Job): UnsignedTransaction {
    const { keys, accounts } = job;
    const named = [...new Set([...accounts.keys(), ...keys.all])];
    const bytes = new Map(named.map((address) => [address, fromBase58(address)]));
    const bytesOf = (address: string): Uint8Array => bytes.get(address) as Uint8Array;
    const touched = named.filter((address) => accounts.has(address) || keys.writable.has(address));
    const originals = new Map(touched.map((address) => [address, this.get(bytesOf(address))]));
    const written = new Map<string, Account | null>();
    try {
      this.setTime(job);
      for (const [address, account] of accounts) this.put(bytesOf(address), account);
      const preBalances = keys.all.map((address) => this.svm.getBalance(bytesOf(address)) ?? 0n);
      this.svm.setSigverify(job.verifySignatures);
      const report = readReport(this.svm.sendVersionedTransaction(job.transaction.wire));
      for (const address of keys.writable) written.set(address, this.get(bytesOf(address)));
      return { ...job, report, preBalances, written };
    } finally {
      for (const [address, original] of originals) this.put(bytesOf(address), original ?? walletAccount(0n));
      // Emptying a program's account leaves its code loaded.
      const isNewProgram = ([address, account]: [string, Account | null]): boolean =>
        Boolean(account?.executable) && !originals.get(address);
      if ([...accounts, ...written].some(isNewProgram)) this.svm = this.boot();
    }
  }

  private boot(): LiteSvm {
    const { LiteSvm, Rent, EpochSchedule } = this.native;
    const svm = new LiteSvm();
    // The bank checks blockhashes and repeats, for all processes together.
    svm.setBlockhashCheck(false);
    svm.setTransactionHistory(0n);
    svm.setRent(new Rent(RENT_PER_BYTE, 1, RENT_BURN_PERCENT));
    svm.setEpochSchedule(new EpochSchedule(BigInt(SLOTS_PER_EPOCH), BigInt(SLOTS_PER_EPOCH), false, 0n, 0n));
    return svm;
  }

  private setTime({ now, keys, transaction }: Job): void {
    const { slot, epochStartTimestamp, epoch, leaderScheduleEpoch, unixTimestamp } = clockAt(now);
    this.svm.setClock(new this.native.Clock(slot, epochStartTimestamp, epoch, leaderScheduleEpoch, unixTimestamp));
    // Only lookup tables read the recent slots, and listing them costs more than a transfer.
    if (lookupsOf(transaction.message).length === 0 && !keys.all.includes(LOOKUP_TABLE_PROGRAM)) return;
    const slots = Array.from({ length: SLOT_HASH_COUNT }, (_, age) => BigInt(now.slot - age));
    this.svm.setSlotHashes(slots.map((slot) => ({ slot, hash: now.genesis.hash })));
  }

  private get(address: Uint8Array): Account | null {
    const account = this.svm.getAccount(address);
    const lamports = account?.lamports();
    if (!account || !lamports) return null;
    const owner = toBase58(account.owner());
    return { lamports, owner, data: Buffer.from(account.data()), executable: account.executable() };
  }

  private put(address: Uint8Array, account: Account): void {
    const { lamports, data, owner, executable } = account;
    try {
      this.svm.setAccount(address, new this.native.Account(lamports, data, fromBase58(owner), executable, U64_MAX));
    } catch (error) {
      if (!executable) throw error;
      // LiteSVM refuses a program whose code does not load. It can still be named and paid.
      this.put(address, { ...account, executable: false });
    }
  }
}
