import { createHash } from "node:crypto";
import { stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import { type Account, codeAddressOf, isSameAccount } from "./account.ts";
import { resolveKeys } from "./account-keys.ts";
import { BUNDLED_PROGRAMS } from "./bundled-programs.ts";
import { isBlockhashValid, type Moment } from "./clock.ts";
import { type Holder, INVALID_PARAMS, NotCopied, RpcFailure } from "./failure.ts";
import type { Machine, UnsignedTransaction } from "./machine.ts";
import { balancesOf, memoOf, metaOf } from "./meta.ts";
import { refusal } from "./report.ts";
import { holdingsKey, type Store } from "./store.ts";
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
  private readonly isFork: boolean;

  constructor(store: Store, machine: () => Machine, isFork: boolean) {
    this.isFork = isFork;
    this.store = store;
    this.now = store.now();
    this.machine = machine;
  }

  /** On the fork, ends the request unless mainnet has had its say on all of these. */
  requireCopied(addresses: readonly string[]): void {
    if (!this.isFork) return;
    const isBuiltIn = (address: string): boolean =>
      BUNDLED_PROGRAMS.includes(address) || !!sysvarAccount(address, this.now);
    const lacking = addresses.filter((address) => !isBuiltIn(address) && !this.store.isSettled(address));
    if (lacking.length > 0) throw new NotCopied(lacking);
  }

  requireHoldingsCopied(holder: Holder): void {
    if (this.isFork && !this.store.isSettled(holdingsKey(holder))) throw new NotCopied([], holder);
  }

  account(address: string): Account | null {
    this.requireCopied([address]);
    return this.seen(address, this.store.account(address));
  }

  accounts(addresses: readonly string[]): (Account | null)[] {
    this.requireCopied(addresses);
    const stored = this.store.accounts(addresses);
    return addresses.map((address) => this.seen(address, stored.get(address)));
  }

  attempt(transaction: Transaction, { verifySignatures, checkAge, payer }: TrialOptions): UnsignedTransaction {
    const tables = lookupsOf(transaction.message).map((lookup) => lookup.lookupTableAddress);
    this.requireCopied([...transaction.message.staticAccounts, ...tables]);
    const keys = resolveKeys(transaction.message, (address) => this.store.account(address));
    if (typeof keys === "string") throw new RpcFailure(INVALID_PARAMS, `invalid transaction: ${keys}`);
    this.requireCopied(keys.all);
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

  private seen(address: string, stored: Account | null | undefined): Account | null {
    const account = sysvarAccount(address, this.now) ?? stored;
    return account ?? (BUNDLED_PROGRAMS.includes(address) ? this.machine().bundledAccount(address) : null);
  }

  private whyStale(transaction: Transaction): string | undefined {
    if (!isBlockhashValid(this.now, transaction.message.lifetimeToken)) return "BlockhashNotFound";
    // By message, because a signer can make many valid signatures of one.
    return this.store.history.hasMessage(messageHashOf(transaction)) ? "AlreadyProcessed" : undefined;
  }

  private load(addresses: readonly string[]): Map<string, Account> {
    const accounts = new Map<string, Account>();
    const stored = this.store.accounts(addresses);
    for (const address of addresses) {
      const account = stored.get(address);
      if (!account) continue;
      // A program's code must be loaded before the program.
      const codeAddress = codeAddressOf(account);
      const code = codeAddress && this.store.account(codeAddress);
      if (code) accounts.set(codeAddress, code);
      accounts.set(address, account);
    }
    return accounts;
  }
}
