import { EventEmitter, once, setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { Base64EncodedWireTransaction } from "@solana/transactions";
import pLimit from "p-limit";
import type { ChainClock } from "../../chain/chain-clock.ts";
import type { Chain, Connection } from "../../chain/rpc/connection.ts";
import { now } from "../../core/clock.ts";
import { type Wait, withSignal, withWait } from "../../core/deadline.ts";
import { messageOf } from "../../core/errors.ts";
import { log } from "../../core/log.ts";
import type { Journal } from "../journal/journal.ts";
import { isCosigned, isHandedOver, type PendingTransaction, type TransactionRecord } from "../journal/records.ts";
import { findCosigned } from "./cosigned.ts";
import { settleOverdue } from "./expiry.ts";
import { LeaseWatch } from "./leases.ts";
import { readBack } from "./read-back.ts";
import { lookUp, SIGNATURES_PER_REQUEST } from "./verdicts.ts";

// Public nodes allow 40 requests of one method in 10 s. One poll covers every pending transaction.
const POLL_MS = 280;
const SANDBOX_POLL_MS = 5;
const RESEND_MS = 2000;
const RESENDS_AT_ONCE = 6;
/** Far past any blockhash's life. What is still pending then waits for a proof, and needs no haste. */
const STALE_MS = 3 * 60_000;
const STALE_POLL_MS = 10_000;
/** Longer than the 10 s for which a public node's limit can hold a request back. */
const REQUEST_WAIT_MS = 12_000;
/** How long a confirmation waits for its real changes, and how long they are sought after that. */
const READ_BACK_WAIT_MS = 3000;
const LATE_READ_BACK_MS = 30 * 60_000;
/** Hundreds at once would queue past their wait, and leave a batch with estimates. */
const READ_BACKS_AT_ONCE = 32;
/** Few, so that they leave a rate limit to other calls. */
const LATE_READ_BACKS_AT_ONCE = 4;

/** Follows every unsettled transaction in the journal, whichever process sent it, until the chain settles it. */
export class Tracker {
  private readonly journal: Journal;
  private readonly connection: Connection;
  private readonly clock: ChainClock;
  private readonly ownWallet: () => string | undefined;
  private readonly stopping = new AbortController();
  private readonly events = new EventEmitter().setMaxListeners(0);
  /** Signatures being settled now, and when each pending one was last resent. */
  private readonly settling = new Set<string>();
  private readonly readingBack = pLimit(READ_BACKS_AT_ONCE);
  private readonly readingBackLate = pLimit(LATE_READ_BACKS_AT_ONCE);
  private resentAt = new Map<string, number>();
  private following?: Promise<void>;
  private wanted = false;
  private readonly leases = new LeaseWatch();
  /** These times are all by the monotonic clock. */
  private pendingSince = new Map<string, number>();
  private polledAt = Number.NEGATIVE_INFINITY;
  private upkeepAt = Number.NEGATIVE_INFINITY;
  private upkeep?: Promise<void>;
  private searching?: Promise<void>;
  private lastFault?: string;

  constructor(journal: Journal, connection: Connection, clock: ChainClock, ownWallet: () => string | undefined) {
    this.ownWallet = ownWallet;
    this.clock = clock;
    this.journal = journal;
    this.connection = connection;
    setMaxListeners(0, this.stopping.signal);
  }

  /** Starts following, unless it already is. It stops by itself when nothing is unsettled. */
  wake(): void {
    this.wanted = true;
    if (this.stopping.signal.aborted) return;
    this.following ??= this.follow().finally(() => {
      this.following = undefined;
      if (this.wanted) this.wake();
    });
  }

  /** Resolves when the journal may have changed. */
  async nextChange(wait: Wait): Promise<void> {
    this.wake();
    await once(this.events, "change", { signal: wait.signal }).catch(() => {});
  }

  /** Asks the chain about everything unsettled now, expiry included. */
  async refresh(): Promise<void> {
    const { pending } = await this.unsettled();
    if (pending.length === 0) return;
    await this.conclude(await this.poll(pending));
    await this.search(pending);
    await this.proveExpiry((await this.unsettled()).pending);
    this.wake();
  }

  /** An accepted send proves nothing and a refused one disproves nothing, so only polling decides. */
  async send(wire: string): Promise<void> {
    const options = { encoding: "base64", skipPreflight: true, preflightCommitment: "confirmed" } as const;
    await this.ask((chain) => chain.rpc.sendTransaction(wire as Base64EncodedWireTransaction, options).send()).catch(
      (error: unknown) => this.noteFault(error),
    );
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await Promise.all([this.following, this.upkeep]);
  }

  private ask<T>(work: (chain: Chain, wait: Wait) => Promise<T>, ms: number = REQUEST_WAIT_MS): Promise<T> {
    return withWait(ms, this.stopping.signal, (wait) => work(this.connection.chain(wait), wait));
  }

  private async unsettled(): Promise<{ isIdle: boolean; isSandbox: boolean; pending: PendingTransaction[] }> {
    const { genesisHash, network } = await this.ask((chain) => chain.cluster());
    const { active, pending } = await this.journal.unsettled(genesisHash);
    // What settles is stamped with the time. A node that cannot give it must not stop the polling.
    if (active.length > 0) await this.ask((_, wait) => this.clock.sync(wait)).catch(() => {});
    for (const lease of this.leases.lapsed(active)) await this.journal.releaseLapsed(lease);
    this.pendingSince = new Map(pending.map((record) => [record.signature, this.since(record)]));
    return { isIdle: active.length === 0, isSandbox: network === "sandbox", pending };
  }

  /** When it was first seen. The stored time of signing may be wrong, so it can only bring the first resend forward. */
  private since({ signature, signedAt }: PendingTransaction): number {
    return this.pendingSince.get(signature) ?? performance.now() - Math.min(Math.max(0, now() - signedAt), RESEND_MS);
  }

  /** Another wallet's server has a while to settle its own, so that neither waits for the other's lock. */
  private isOursToFollow(record: PendingTransaction): boolean {
    return record.wallet === (this.ownWallet() ?? record.wallet) || performance.now() - this.since(record) >= RESEND_MS;
  }

  private async follow(): Promise<void> {
    const { signal } = this.stopping;
    let interval = POLL_MS;
    while (!signal.aborted) {
      const isWanted = this.wanted;
      this.wanted = false;
      try {
        const { isIdle, isSandbox, pending: all } = await this.unsettled();
        if (isIdle) return void this.events.emit("change");
        const pending = all.filter((record) => this.isOursToFollow(record));
        interval = isSandbox
          ? SANDBOX_POLL_MS
          : POLL_MS * Math.max(1, Math.ceil(pending.length / SIGNATURES_PER_REQUEST));
        const isStale = !isWanted && pending.every((record) => performance.now() - this.since(record) > STALE_MS);
        if (pending.length > 0 && performance.now() - this.polledAt >= (isStale ? STALE_POLL_MS : interval)) {
          this.polledAt = performance.now();
          this.startUpkeep(pending);
          this.search(pending).catch((error: unknown) => this.noteFault(error));
          this.conclude(await this.poll(pending)).catch((error: unknown) => this.noteFault(error));
        }
      } catch (error) {
        this.noteFault(error);
      }
      this.events.emit("change");
      const untilDue = this.polledAt + interval - performance.now();
      await sleep(untilDue > 0 ? untilDue + 1 : interval / 6, undefined, { signal, ref: false }).catch(() => {});
    }
  }

  private async poll(pending: PendingTransaction[]): Promise<PendingTransaction[]> {
    const { landed, landedBy } = await this.ask((chain) =>
      lookUp(
        chain,
        pending.filter((record) => !isHandedOver(record)),
        false,
      ),
    );
    if (landedBy > 0) this.connection.readNoOlderThan(landedBy);
    return landed;
  }

  /** Looks for what another pays the fee of. One search at a time, beside the polling, since it may take many requests. */
  private async search(pending: PendingTransaction[]): Promise<void> {
    const cosigned = pending.filter(isCosigned);
    if (cosigned.length === 0) return;
    this.searching ??= this.ask((chain) => findCosigned(chain, cosigned))
      .then(({ landed, landedBy }) => {
        if (landedBy > 0) this.connection.readNoOlderThan(landedBy);
        return this.conclude(landed);
      })
      .finally(() => {
        this.searching = undefined;
      });
    await this.searching;
  }

  /** Beside the polling, so that a slow resend cannot delay a confirmation. */
  private startUpkeep(pending: PendingTransaction[]): void {
    const waiting = pending.filter((record) => performance.now() - this.since(record) >= RESEND_MS);
    if (this.upkeep || waiting.length === 0 || performance.now() - this.upkeepAt < RESEND_MS) return;
    this.upkeepAt = performance.now();
    this.upkeep = Promise.all([this.resend(waiting), this.proveExpiry(waiting)])
      .then(
        () => {},
        (error: unknown) => this.noteFault(error),
      )
      .finally(() => {
        this.upkeep = undefined;
      });
  }

  /** The same bytes, longest-waiting first. */
  private async resend(pending: PendingTransaction[]): Promise<void> {
    const lastSent = (record: PendingTransaction): number => this.resentAt.get(record.signature) ?? this.since(record);
    this.resentAt = new Map(pending.map((record) => [record.signature, lastSent(record)]));
    const due = pending.toSorted((a, b) => lastSent(a) - lastSent(b)).slice(0, RESENDS_AT_ONCE);
    await Promise.all(
      due.map(async (record) => {
        this.resentAt.set(record.signature, performance.now());
        const wire = await this.journal.wire(record);
        if (wire) await this.send(wire);
      }),
    );
  }

  private async proveExpiry(pending: PendingTransaction[]): Promise<void> {
    if (pending.length === 0) return;
    const byNode = await this.ask((_, wait) =>
      Promise.allSettled(this.connection.eachNode(wait).map((node) => settleOverdue(node, pending))),
    );
    const verdicts = byNode.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
    // Where nodes disagree, the one that has the transaction is believed.
    const landedLast = verdicts.toSorted((a, b) => Number(a.state !== "expired") - Number(b.state !== "expired"));
    await this.conclude([
      ...new Map(landedLast.map((record) => [record.ownSignature ?? record.signature, record])).values(),
    ]);
  }

  private async conclude(verdicts: PendingTransaction[]): Promise<void> {
    const fresh = verdicts.filter(({ signature }) => !this.settling.has(signature));
    const store = async (records: Promise<TransactionRecord>[] | TransactionRecord[]): Promise<void> => {
      if (records.length === 0) return;
      const settled = await Promise.all(records);
      await this.journal.settle(settled);
      this.events.emit("change");
      for (const record of settled) if (record.readBackWith) this.readBackLate(record as PendingTransaction);
    };
    for (const { signature } of fresh) this.settling.add(signature);
    try {
      await Promise.all([
        store(fresh.filter(({ readBackWith }) => !readBackWith)),
        store(fresh.filter(({ readBackWith }) => readBackWith).map((record) => this.readBackNow(record))),
      ]);
    } finally {
      for (const { signature } of fresh) this.settling.delete(signature);
    }
  }

  /** Gives the record as it is if the node does not show the transaction in time. */
  private readBackNow(record: PendingTransaction): Promise<TransactionRecord> {
    const read = (_: Chain, outer: Wait): Promise<TransactionRecord> => {
      const queued = new AbortController();
      const onQueued = record.doubtsOnlyRent ? (): void => queued.abort() : undefined;
      const wait = { ...withSignal(outer, AbortSignal.any([outer.signal, queued.signal])), onQueued };
      return readBack(this.connection.chain(wait), record, wait);
    };
    return this.readingBack(() => this.ask(read, READ_BACK_WAIT_MS)).catch(() => record);
  }

  private readBackLate(record: PendingTransaction): void {
    this.readingBackLate(() => this.ask((chain, wait) => readBack(chain, record, wait), LATE_READ_BACK_MS))
      .then((real) => this.journal.correct(real))
      .catch((error: unknown) => this.noteFault(error));
  }

  private noteFault(error: unknown): void {
    const fault = messageOf(error);
    if (fault !== this.lastFault && !this.stopping.signal.aborted)
      log.warn({ fault }, "could not follow transactions; trying again");
    this.lastFault = fault;
  }
}
