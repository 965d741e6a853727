import { setImmediate } from "node:timers/promises";
import { getLanded, timeOf } from "../../chain/history/landed.ts";
import { getMentions, type Mention } from "../../chain/history/signatures.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { chunk } from "../../core/chunk.ts";
import type { Wait } from "../../core/deadline.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { type Digest, digestOf, STAKED_SOL } from "./digest.ts";
import type { Snapshot } from "./snapshot.ts";

const PAGE = 1000;
const READS_AT_ONCE = 20;
const LISTS_AT_ONCE = 8;
/** All of them are held in memory. */
const MOST_TRANSACTIONS = 100_000;

export type Progress = (message: string, done?: number, total?: number) => void;

export interface Scope {
  owner: string;
  /** Epoch milliseconds. */
  since: number;
  /** `SOL`, which takes in staked SOL, or a mint. Default: all. */
  token?: string;
}

export interface Followed {
  token: string;
  /** The oldest signature listed so far. */
  cursor?: string;
  isListed: boolean;
  /** Its last transaction before `since`, which shows what it opened with. */
  baseline?: string;
}

export const inScope = ({ token: wanted }: Scope, token: string): boolean =>
  !wanted || token === wanted || (wanted === SOL && token === STAKED_SOL);

/**
 * Every transaction of an owner's accounts from `since` to now. It goes on past the period, since an account that has
 * closed is known only from the transaction that closed it. Reading can stop at any point and carry on later.
 */
export class History {
  readonly scope: Scope;
  readonly snapshot: Snapshot;
  readonly accounts = new Map<string, Followed>();
  /** Newest first, for the most part. */
  readonly digests = new Map<string, Digest>();
  readonly decimals = new Map<string, number>();
  readonly unread = new Map<string, Mention>();
  /** How many pages and transactions the node has given. */
  answers = 0;
  /** Listed, and not yet asked for. */
  private readonly pending = new Map<string, Mention>();

  constructor(scope: Scope, snapshot: Snapshot) {
    this.scope = scope;
    this.snapshot = snapshot;
    this.follow(scope.owner, SOL);
    for (const { account, token } of snapshot.held) if (inScope(scope, token)) this.follow(account, token);
  }

  get listed(): number {
    return this.digests.size + this.unread.size + this.pending.size;
  }

  /** Throws when the wait ends or the node fails, and keeps what it has by then. */
  async read(chain: Chain, wait: Wait, progress: Progress): Promise<void> {
    for (const [signature, mention] of this.unread) this.pending.set(signature, mention);
    this.unread.clear();
    for (;;) {
      const unlisted = [...this.accounts].filter(([, { isListed }]) => !isListed).slice(0, LISTS_AT_ONCE);
      if (unlisted.length > 0) {
        progress("Listing transactions");
        await together(unlisted, wait, ([address, account]) => this.listPage(chain, address, account));
      } else if (this.pending.size > 0) await this.readPending(chain, wait, progress);
      else if (!this.followStakes()) return;
    }
  }

  private follow(address: string, token: string): void {
    if (!this.accounts.has(address)) this.accounts.set(address, { token, isListed: false });
  }

  private async listPage(chain: Chain, address: string, account: Followed): Promise<void> {
    const page = await getMentions(chain, address, PAGE, account.cursor);
    this.answers++;
    const start = page.findIndex(({ blockTime }) => Date.parse(timeOf(blockTime) ?? "") < this.scope.since);
    for (const { signature, slot, blockTime, err, confirmationStatus, transactionIndex } of start < 0
      ? page
      : page.slice(0, start + 1)) {
      // Accounts are listed at different times, so all the lists end where the balances were read.
      if (slot > this.snapshot.lastSlot) continue;
      // A digest has a stake account's balances only if that account was known by then.
      if (account.token === STAKED_SOL) this.digests.delete(signature);
      if (!this.digests.has(signature))
        this.pending.set(signature, { signature, slot, blockTime, err, confirmationStatus, transactionIndex });
    }
    // Some nodes give short pages, so only an empty one ends the list.
    const last = page.at(-1)?.signature;
    account.isListed = start >= 0 || !last || last === account.cursor;
    account.baseline = page[start]?.signature;
    account.cursor = last;
    if (this.listed <= MOST_TRANSACTIONS) return;
    const problem = `The address has more than ${MOST_TRANSACTIONS} transactions between the start date and today.`;
    throw new PurserError("INVALID_INPUT", problem, "A statement with a later start date reads fewer.");
  }

  private async readPending(chain: Chain, wait: Wait, progress: Progress): Promise<void> {
    for (const [turn, batch] of chunk([...this.pending.values()], READS_AT_ONCE).entries()) {
      if (turn % 10 === 0) progress("Reading transactions", this.digests.size, this.listed);
      const digests = new Map<string, Digest>();
      try {
        await together(batch, wait, async (mention) => {
          const digest = await this.readOne(chain, wait, mention);
          if (digest) digests.set(mention.signature, digest);
          else this.unread.set(mention.signature, mention);
          this.pending.delete(mention.signature);
        });
      } finally {
        // In the order listed, which is all that some nodes say of the order within a block.
        for (const { signature } of batch) this.keep(digests.get(signature));
      }
    }
  }

  private async readOne(chain: Chain, wait: Wait, mention: Mention): Promise<Digest | undefined> {
    const landed = await getLanded(chain, mention).catch((error) => {
      if (wait.signal.aborted || (error instanceof PurserError && error.code === "RATE_LIMITED")) throw error;
      return undefined;
    });
    for (const [mint, decimals] of landed?.decimals ?? []) this.decimals.set(mint, decimals);
    return landed && digestOf(landed, mention, { owner: this.scope.owner, accounts: this.accounts });
  }

  private keep(digest: Digest | undefined): void {
    if (!digest) return;
    this.answers++;
    this.digests.set(digest.signature, digest);
    if (this.isEarlier(digest)) return;
    for (const { account, token } of digest.balances) if (inScope(this.scope, token)) this.follow(account, token);
  }

  /** Whether it came before the period. */
  isEarlier({ time }: { time: number | undefined }): boolean {
    return time !== undefined && time < this.scope.since;
  }

  /** Follows the stake accounts that have closed or been given away. Says whether it found any. */
  private followStakes(): boolean {
    if (!inScope(this.scope, STAKED_SOL)) return false;
    const { owner } = this.scope;
    const known = this.accounts.size;
    const events = [...this.digests.values()].flatMap((digest) => (this.isEarlier(digest) ? [] : digest.stakeEvents));
    for (const { account, from, to } of events) if (from === owner || to === owner) this.follow(account, STAKED_SOL);
    // What another splits from an account while it is theirs is not the owner's.
    const traded = events.filter(({ from, to }) => from !== undefined && from !== to).map(({ account }) => account);
    const isOwn = (account: string): boolean => this.accounts.has(account) && !traded.includes(account);
    for (const { account, twin } of events) {
      if (twin && isOwn(account)) this.follow(twin, STAKED_SOL);
      if (twin && isOwn(twin)) this.follow(account, STAKED_SOL);
    }
    return this.accounts.size > known;
  }
}

/** Lets all of them end before it throws, so that none changes the history behind a later call's back. */
async function together<T>(items: T[], wait: Wait, work: (item: T) => Promise<void>): Promise<void> {
  // Cached replies come without a pause, and would keep timers and other calls from running.
  await setImmediate();
  wait.signal.throwIfAborted();
  for (const result of await Promise.allSettled(items.map(work))) if (result.status === "rejected") throw result.reason;
}
