import { now } from "../../core/clock.ts";
import { timeLeft, type Wait } from "../../core/deadline.ts";
import type { PastPayment, PaymentSearch } from "../../core/payments.ts";
import type { Order } from "../orders/order.ts";
import { admitOrder } from "../orders/store.ts";
import type { PaymentRow } from "../outcome.ts";
import { Access, type Mode } from "./access.ts";
import { hold, type Payer, type Spent, spentToday, updateTotals } from "./budget.ts";
import { storeChoice } from "./contacts.ts";
import type { Database, Query, Wallets } from "./database.ts";
import { busy } from "./errors.ts";
import { type History, historyOf } from "./history.ts";
import { activeLeases, type Lease, releaseLapsed, releaseUnsigned, renewLease, startLease } from "./leases.ts";
import { saveMentions } from "./mentions.ts";
import type { OwnerRecord } from "./owner-records.ts";
import { assertNotPaused } from "./pause.ts";
import { findLookAlikes, findPaidBefore, type LookAlike } from "./payees.ts";
import { readPaymentRows } from "./payment-rows.ts";
import { findPayments, savePayments } from "./payments.ts";
import { type Operation, type PendingTransaction, type Scope, scopeKey, type TransactionRecord } from "./records.ts";
import { type CallIdentity, type Earlier, findEarlier } from "./repeats.ts";
import { amendRequest, openRequests, type RequestState } from "./requests.ts";
import { readOperation, readTransactions, saveOperation, saveTransactions } from "./rows.ts";
import { type Search, searchOperations } from "./search.ts";
import { settle } from "./settle.ts";
import { isOutdated, type Survey, survey } from "./siblings.ts";
import { correct, pendingTransactions, progressOf, type Recording, readWire, recordSigned } from "./signed.ts";
import {
  type Attempt,
  findTwins,
  markHeard,
  newlyHeard,
  renewHeartbeats,
  type Shown,
  setHeartbeat,
  type Unheard,
} from "./unheard.ts";

/** A call whose wait is over still has this long to read or record its outcome. */
const LAST_WORD_MS = 1000;

const walletOf = (scope: Scope): Wallets => ({ scope: scopeKey(scope) });
const walletsOf = (...operations: string[]): Wallets => ({ operations });

/** An operation with its transactions, oldest first. */
export interface Entry {
  operation: Operation;
  transactions: TransactionRecord[];
}

/** What admission stores. */
export interface Admitted extends Entry {
  record?: OwnerRecord;
  /** The order that it places, or that of which it is now the open run. */
  order?: Order;
}

/** An entry with each of its payments. */
export interface Found extends Entry {
  payments: PaymentRow[];
}

/** What a plan took from the journal. */
export interface Seen {
  repeated?: Operation;
  surveys: Survey[];
}

/** The record of every operation, and the one place where processes agree on who pays and how much is left. */
export class Journal {
  private readonly access: Access;
  private readonly wait: Wait | undefined;
  private hasGivenUp = false;

  constructor(source: Access | (() => Promise<Database>), wait?: Wait) {
    this.access = source instanceof Access ? source : new Access(source);
    this.wait = wait;
  }

  /** The same journal for one call, which waits for a lock no longer than the call may. With no wait, for none. */
  during(wait: Wait | undefined): Journal {
    return new Journal(this.access, wait);
  }

  /** Runs queries that see one consistent state. */
  read<T>(work: (query: Query) => Promise<T>): Promise<T> {
    return this.use("read", work);
  }

  /** Runs queries as one change, alone among the writes of every process. */
  write<T>(work: (query: Query) => Promise<T>): Promise<T> {
    return this.use("write", work);
  }

  findEarlier(call: CallIdentity): Promise<Earlier> {
    return this.use("read", (query) => findEarlier(query, call));
  }

  spentToday(payer: Payer): Promise<Spent> {
    return this.use("read", (query) => spentToday(query, payer));
  }

  history(attempt: Attempt): Promise<History> {
    return this.use("read", (query) => historyOf(query, attempt));
  }

  findPayments(scope: Scope, search: PaymentSearch): Promise<PastPayment[]> {
    return this.use("read", (query) => findPayments(query, scope, search));
  }

  findTwins(attempt: Attempt, test: (one: Unheard) => boolean): Promise<Unheard[]> {
    return this.use("read", (query) => findTwins(query, attempt, test));
  }

  findPaidBefore(scope: Scope, addresses: string[]): Promise<Set<string>> {
    return this.use("read", (query) => findPaidBefore(query, scopeKey(scope), addresses));
  }

  findLookAlikes(scope: Scope, addresses: string[], elsewhere: string[] = []): Promise<LookAlike[]> {
    return this.use("read", (query) => findLookAlikes(query, scopeKey(scope), addresses, elsewhere));
  }

  entry(id: string): Promise<Entry | undefined> {
    return this.use("read", async (query) => {
      const operation = await readOperation(query, id);
      return operation && { operation, transactions: await readTransactions(query, id) };
    });
  }

  /** One operation with its payments. */
  find(id: string): Promise<Found | undefined> {
    return this.use("read", async (query) => {
      const operation = await readOperation(query, id);
      return operation && withPayments(query, operation);
    });
  }

  /** The newest of every wallet and cluster. */
  async entries(limit: number): Promise<Entry[]> {
    return (await this.search({ limit })).found;
  }

  /** A page of operations, newest first. `nextBefore` is there when more follow. */
  search(search: Search): Promise<{ found: Found[]; nextBefore?: string }> {
    return this.use("read", async (query) => {
      const operations = await searchOperations(query, { ...search, limit: search.limit + 1 });
      const found: Found[] = [];
      for (const operation of operations.slice(0, search.limit)) found.push(await withPayments(query, operation));
      return { found, nextBefore: operations.length > search.limit ? found.at(-1)?.operation.id : undefined };
    });
  }

  survey(scope: Scope, tool: string, since: number): Promise<Survey> {
    return this.use("read", (query) => survey(query, scope, tool, since));
  }

  /** Requests that the owner can still decide, newest first. */
  awaiting(): Promise<Operation[]> {
    return this.use("read", (query) => openRequests(query, "awaiting"));
  }

  /** Approvals that are not yet used, newest first. */
  approved(): Promise<Operation[]> {
    return this.use("read", (query) => openRequests(query, "approved"));
  }

  /** How many of an operation's transactions are open, and how many it has. */
  progress(id: string): Promise<{ open: number; all: number }> {
    return this.use("read", (query) => progressOf(query, id));
  }

  /** What is unsettled on a cluster, whichever wallet or process began it. */
  unsettled(cluster: string): Promise<{ active: Lease[]; pending: PendingTransaction[] }> {
    return this.use("read", async (query) => ({
      active: await activeLeases(query, cluster),
      pending: await pendingTransactions(query, cluster),
    }));
  }

  /** A pending transaction's signed bytes, in base64. */
  wire(record: TransactionRecord): Promise<string | undefined> {
    return this.use("read", (query) => readWire(query, record));
  }

  /**
   * Judges and stores in one atomic step: `decide` sees the attempt's history, and any transactions that it returns
   * are reserved. Gives undefined, storing nothing, if what the plan has `seen` is out of date.
   */
  admit(
    call: CallIdentity,
    seen: Seen,
    attempt: Attempt,
    decide: (history: History) => Admitted,
  ): Promise<Entry | undefined> {
    // A plan with no transaction may store a choice of the owner's, which every wallet shares.
    return this.use(attempt.payments.length > 0 ? walletOf(attempt) : "write", async (query) => {
      const { repeated } = await findEarlier(query, call);
      if (repeated?.id !== seen.repeated?.id || repeated?.revision !== seen.repeated?.revision) return undefined;
      for (const old of seen.surveys) if (await isOutdated(query, attempt, old)) return undefined;
      await assertNotPaused(query);
      await updateTotals(query, attempt);
      const { operation: decided, transactions, record, order } = decide(await historyOf(query, attempt));
      const operation = await saveOperation(query, decided);
      if (record) await storeChoice(query, record);
      if (order) await admitOrder(query, order);
      if (order && !call.run && !call.carriesOut) await setHeartbeat(query, operation.id, now());
      await saveMentions(query, operation, attempt.payments.flat());
      if (transactions.length === 0) return { operation, transactions };
      await saveTransactions(query, call.cluster, transactions);
      await savePayments(query, operation, operation.runStart, attempt.payments);
      await hold(query, operation, transactions);
      await startLease(query, operation.id, !call.carriesOut);
      return { operation, transactions };
    });
  }

  async recordRefusal(operation: Operation): Promise<void> {
    await this.use(walletOf(operation), async (query) =>
      saveMentions(query, await saveOperation(query, { ...operation, state: "refused" }), []),
    );
  }

  /** Changes a request that is still open. Gives undefined if it was decided, replaced or has lapsed. */
  amendRequest(
    id: string,
    approvalId: string,
    amend: (operation: Operation) => Operation,
    from: RequestState[] = ["awaiting"],
  ): Promise<Operation | undefined> {
    return this.use("write", (query) => amendRequest(query, { id, approvalId, from }, amend));
  }

  /** Records that these outcomes reached a caller. With `onlyOf`, only that caller's own operations count. */
  async markHeard(shown: Shown[], time: number, onlyOf?: { id?: string }): Promise<void> {
    const find = async (query: Query): Promise<Operation[]> =>
      (await newlyHeard(query, shown)).filter(({ caller }) => !onlyOf || caller === onlyOf.id);
    if ((await this.use("read", find)).length === 0) return;
    await this.use(walletsOf(...shown.map(({ operationId }) => operationId)), async (query) => {
      for (const operation of await find(query)) await markHeard(query, operation, time);
    });
  }

  renewHeartbeats(ids: string[]): Promise<void> {
    return this.use(walletsOf(...ids), (query) => renewHeartbeats(query, ids));
  }

  /** Records that the call that began an operation is no longer running. */
  endCall(id: string): Promise<void> {
    return this.use(walletsOf(id), (query) => setHeartbeat(query, id, null));
  }

  renewLease(id: string): Promise<void> {
    return this.use(walletsOf(id), (query) => renewLease(query, id));
  }

  /** Makes signed bytes durable. They may leave only after `recorded`. With no `wire`, they are never resent. */
  recordSigned(cluster: string, record: PendingTransaction, wire: string | null): Promise<Recording> {
    return this.use(walletsOf(record.operationId), (query) => recordSigned(query, cluster, record, wire));
  }

  /** Stores what the chain has proven about pending transactions. */
  settle(settled: TransactionRecord[]): Promise<void> {
    const wallets = walletsOf(...new Set(settled.map(({ operationId }) => operationId)));
    return this.use(wallets, (query) => settle(query, settled, "pending"));
  }

  /** Replaces a confirmed transaction's simulated changes and costs with the real ones. */
  correct(record: TransactionRecord): Promise<void> {
    return this.use(walletsOf(record.operationId), (query) => correct(query, record));
  }

  /** Frees those of these positions that were never signed. */
  release(id: string, positions: ReadonlySet<number>): Promise<void> {
    return this.use(walletsOf(id), (query) => releaseUnsigned(query, id, positions));
  }

  /** Frees all that an operation has not signed, unless this lease has been renewed. */
  releaseLapsed(lease: Lease): Promise<void> {
    return this.use(walletsOf(lease.id), (query) => releaseLapsed(query, lease));
  }

  close(): Promise<void> {
    return this.access.close();
  }

  private async use<T>(mode: Mode, work: (query: Query) => Promise<T>): Promise<T> {
    if (!this.wait) return this.access.use(mode, work);
    if (this.hasGivenUp) throw busy();
    return this.access.useWithin(Math.max(timeLeft(this.wait), LAST_WORD_MS), mode, work, () => {
      this.hasGivenUp = true;
    });
  }
}

async function withPayments(query: Query, operation: Operation): Promise<Found> {
  const transactions = await readTransactions(query, operation.id);
  return { operation, transactions, payments: await readPaymentRows(query, operation, transactions) };
}
