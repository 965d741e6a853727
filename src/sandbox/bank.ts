import { createHash } from "node:crypto";
import { stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import { PROGRAM_LAYOUT } from "../chain/loader-layouts.ts";
import { UPGRADEABLE_LOADER } from "../core/programs.ts";
import { type Account, isSameAccount } from "./account.ts";
import { resolveKeys } from "./account-keys.ts";
import { BUNDLED_PROGRAMS } from "./bundled-programs.ts";
import { isBlockhashValid, type Moment } from "./clock.ts";
import { INVALID_PARAMS, RpcFailure } from "./failure.ts";
import type { Machine, UnsignedTransaction } from "./machine.ts";
import { balancesOf, memoOf, metaOf } from "./meta.ts";
import { refusal } from "./report.ts";
import type { Store } from "./store.ts";
import { sysvarAccount } from "./sysvars.ts";
import { lookupsOf, signatureOf, type Transaction } from "./wire.ts";

interface TrialOptions {
  verifySignatures: boolean;
  /** Whether the blockhash must be recent and the message new. */
  checkAge: boolean;
  /** Stands in for the fee payer's account. */
  payer?: Account;
}

function messageHashOf({ messageBytes }: Transaction): string {
  return createHash("sha256").update(messageBytes).digest("base64");
}

/** The chain as one request sees it: one instant, inside one database transaction. */
export class Bank {
  readonly store: Store;
  readonly now: Moment;
  private readonly machine: () => Machine;

  constructor(store: Store, machine: () => Machine) {
    this.store = store;
    this.now = store.now();
    this.machine = machine;
  }

  account(address: string): Account | null {
    const account = sysvarAccount(address, this.now) ?? this.store.account(address);
    return account ?? (BUNDLED_PROGRAMS.includes(address) ? this.machine().bundledAccount(address) : null);
  }

  attempt(transaction: Transaction, { verifySignatures, checkAge, payer }: TrialOptions): UnsignedTransaction {
    const keys = resolveKeys(transaction.message, (address) => this.store.account(address));
    if (typeof keys === "string") throw new RpcFailure(INVALID_PARAMS, `invalid transaction: ${keys}`);
    const tables = lookupsOf(transaction.message).map((lookup) => lookup.lookupTableAddress);
    const accounts = this.load([...keys.all, ...tables]);
    if (payer) accounts.set(keys.all[0] as string, payer);
    const job = { transaction, keys, accounts, now: this.now, verifySignatures };
    const stale = checkAge && this.whyStale(transaction);
    if (!stale) return this.machine().execute(job);
    const preBalances = keys.all.map((address) => accounts.get(address)?.lamports ?? 0n);
    return { ...job, report: refusal(stale), preBalances, written: new Map() };
  }

  /** Stores a unsigned's effects. One that failed before it could pay its fee leaves no trace, as on a cluster. */
  commit(unsigned: UnsignedTransaction): void {
    const { transaction, keys, accounts, report, written } = unsigned;
    const balances = balancesOf(unsigned, this.store);
    if (report.err && balances.postBalances[0] === balances.preBalances[0]) return;
    for (const [address, after] of written) {
      const before = accounts.get(address) ?? null;
      // A program whose code does not load ran as plain data, and is still a program.
      const account = after && before?.executable ? { ...after, executable: true } : after;
      const isUntouchedBundled = !before && account?.lamports === unsigned.preBalances[keys.all.indexOf(address)];
      if (!isUntouchedBundled && !isSameAccount(before, account)) this.store.setAccount(address, account);
    }
    const landed = {
      signature: signatureOf(transaction),
      slot: this.now.slot,
      blockTime: this.now.unixSeconds,
      err: JSON.stringify(report.err),
      memo: memoOf(transaction.message),
      wire: transaction.wire.toString("base64"),
      meta: stringifyJsonWithBigInts(metaOf(unsigned, balances)),
    };
    this.store.history.add(landed, messageHashOf(transaction), keys.all);
  }

  private whyStale(transaction: Transaction): string | undefined {
    if (!isBlockhashValid(this.now, transaction.message.lifetimeToken)) return "BlockhashNotFound";
    // By message, because a signer can make many valid signatures of one.
    return this.store.history.hasMessage(messageHashOf(transaction)) ? "AlreadyProcessed" : undefined;
  }

  private load(addresses: readonly string[]): Map<string, Account> {
    const accounts = new Map<string, Account>();
    for (const address of addresses) {
      const account = this.store.account(address);
      if (!account) continue;
      // An upgradeable program's code is in a second account, which must be loaded first.
      if (
        account.executable &&
        account.owner === UPGRADEABLE_LOADER &&
        account.data.length === PROGRAM_LAYOUT.fixedSize
      ) {
        const codeAddress = PROGRAM_LAYOUT.decode(account.data).programData;
        const code = this.store.account(codeAddress);
        if (code) accounts.set(codeAddress, code);
      }
      accounts.set(address, account);
    }
    return accounts;
  }
}
