import pLimit from "p-limit";
import { ageOf, type Instant, instant, now } from "../../core/clock.ts";
import { withWait } from "../../core/deadline.ts";
import { messageOf, PurserError } from "../../core/errors.ts";
import type { Network } from "../../core/networks.ts";
import { cleanText } from "../../core/untrusted.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import type { Query } from "../../spend/journal/database.ts";
import { Paused, readPause } from "../../spend/journal/pause.ts";
import { type Scope, scopeKey } from "../../spend/journal/records.ts";
import { readOperation } from "../../spend/journal/rows.ts";
import { announceEvents } from "../../spend/orders/announce.ts";
import { noteLook } from "../../spend/orders/book.ts";
import { isNextRun, type Order } from "../../spend/orders/order.ts";
import { PriceWatch } from "../../spend/orders/price-watch.ts";
import { catchUp, fireAlert, noteHeld } from "../../spend/orders/progress.ts";
import { endOfRun, isDue } from "../../spend/orders/schedule.ts";
import { readOrder, readOrders } from "../../spend/orders/store.ts";
import { formatQuantity, type Quantity } from "../../spend/policy/quantity.ts";
import { makeRun } from "./make-run.ts";

const RUNS_AT_ONCE = 8;
const NOTE_LOOK_MS = 15_000;
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 60_000;
/** A price that has waited longer than this for its turn fires nothing. The next round brings a new one. */
const OLDEST_PRICE_MS = 20_000;
const ROUND_WAIT_MS = 120_000;

interface Fired {
  usd: Quantity;
  at: Instant;
}

/** In random order, so that replicas mostly take different ones. */
async function dueIds(query: Query, scope: Scope): Promise<string[]> {
  const sql = "SELECT id FROM orders WHERE scope = ? AND due_at <= ? ORDER BY random()";
  return (await query<{ id: string }>(sql, scopeKey(scope), now())).map(({ id }) => id);
}

/**
 * Carries out the wallet's standing orders. Every server of the wallet does, and the journal admits one of them to
 * each run. Nothing is kept here that a crash could lose.
 */
export class OrderRunner {
  private readonly runtime: Runtime;
  private readonly signal: AbortSignal;
  private readonly noteFault: (error: unknown) => void;
  private readonly prices = new PriceWatch();
  /** Orders that a price has fired do not queue behind those that can wait. */
  private readonly lanes = { timed: pLimit(RUNS_AT_ONCE), fired: pLimit(RUNS_AT_ONCE) };
  private readonly jobs = new Map<string, Promise<void>>();
  /** By order: the run that was last tried without being made, and the pause before its next try. */
  private readonly tries = new Map<string, { run: number; endsAt: number; at: Instant; pauseMs: number }>();
  private notedAt?: Instant;

  constructor(runtime: Runtime, signal: AbortSignal, noteFault: (error: unknown) => void) {
    this.runtime = runtime;
    this.signal = signal;
    this.noteFault = noteFault;
  }

  /** Begins whatever is due, and waits for none of it. */
  look(): void {
    const { journal, settings } = this.runtime;
    const { notifyUrl } = settings;
    this.begin("look", () => this.takeUpDue());
    if (notifyUrl) this.begin("announce", () => announceEvents(journal, notifyUrl, this.signal));
  }

  /** Resolves once all that it has begun has ended. */
  async finished(): Promise<void> {
    while (this.jobs.size > 0) await Promise.all(this.jobs.values());
  }

  private begin(name: string, job: () => Promise<void>): void {
    if (this.jobs.has(name) || this.signal.aborted) return;
    const work = job().catch(this.noteFault);
    this.jobs.set(
      name,
      work.finally(() => this.jobs.delete(name)),
    );
  }

  private takeUpDue(): Promise<void> {
    const { runtime, signal } = this;
    return withWait(runtime.settings.waitMs, signal, async (wait) => {
      const context = runtime.context(wait, { signal }, () => {});
      const journal = runtime.journal.during(wait);
      const [wallet, { genesisHash, network }] = await Promise.all([context.wallet(), context.chain.cluster()]);
      const scope = { cluster: genesisHash, wallet };
      await runtime.clock.sync(wait);
      const isNoted = !!this.notedAt && ageOf(this.notedAt) < NOTE_LOOK_MS;
      // Under a pause every due order stays due, and is looked at only now and then, for the runs that it misses.
      const due = await journal.read(async (query) =>
        isNoted && (await readPause(query)) ? [] : dueIds(query, scope),
      );
      for (const id of due) if (!this.isResting(id)) this.begin(id, () => this.lanes.timed(() => this.advance(id)));
      if (this.prices.isDue()) this.begin("prices", () => this.watchPrices(scope, network));
      if (isNoted) return;
      await journal.write((query) => noteLook(query, scope, now()));
      this.notedAt = instant();
    });
  }

  private async watchPrices(scope: Scope, network: Network): Promise<void> {
    const { journal, services } = this.runtime;
    const all = await journal.read((query) => readOrders(query, "scope = ? AND watched IS NOT NULL", scopeKey(scope)));
    const waiting = all.filter((order) => !order.open && isDue(order, now()));
    if (all.length === 0) return;
    const fired = await withWait(ROUND_WAIT_MS, this.signal, (wait) =>
      this.prices.round({ ...wait, services }, network, waiting),
    );
    const at = instant();
    for (const { order, usd } of fired)
      this.begin(order.id, () => this.lanes.fired(() => this.advance(order.id, { usd, at })));
  }

  /** The order as it stands now. The write lock is taken only if something has changed. */
  private async current(id: string): Promise<Order | undefined> {
    const { journal } = this.runtime;
    const { order, isBehind } = await journal.read(async (query) => {
      const order = await readOrder(query, id);
      const isBehind = order?.open
        ? (await readOperation(query, order.open.operationId))?.state !== "active"
        : order?.state === "active" && endOfRun(order, order.next) <= now();
      return { order, isBehind };
    });
    return isBehind ? journal.write((query) => catchUp(query, id)) : order;
  }

  private async advance(id: string, fired?: Fired): Promise<void> {
    if (this.signal.aborted) return;
    const { journal } = this.runtime;
    const order = await this.current(id);
    if (this.tries.get(id)?.run !== order?.next || order?.state !== "active") this.tries.delete(id);
    if (order?.state !== "active" || order.open || !isDue(order, now())) return;
    if (order.trigger && (!fired || ageOf(fired.at) > OLDEST_PRICE_MS)) return;
    if (!order.call && fired) return journal.write((query) => fireAlert(query, id, formatQuantity(fired.usd)));
    if (await journal.read(readPause)) return;

    await this.tryRun(order, fired?.usd);
    const run = order.next;
    const isUnmade = isNextRun(await this.current(id), { orderId: id, number: run });
    const pauseMs = Math.min(2 * (this.tries.get(id)?.pauseMs ?? FIRST_PAUSE_MS / 2), LONGEST_PAUSE_MS);
    // A price order is tried again in the next round that fires it.
    if (isUnmade && !fired) this.tries.set(id, { run, endsAt: endOfRun(order, run), at: instant(), pauseMs });
    else this.tries.delete(id);
  }

  private isResting(id: string): boolean {
    const tried = this.tries.get(id);
    return !!tried && ageOf(tried.at) < tried.pauseMs && now() < tried.endsAt;
  }

  private async tryRun(order: Order, usd: Quantity | undefined): Promise<void> {
    try {
      await makeRun(this.runtime, order, this.signal, usd);
    } catch (thrown) {
      if (this.signal.aborted || thrown instanceof Paused) return;
      const error =
        thrown instanceof PurserError ? thrown : new PurserError("INTERNAL", cleanText(messageOf(thrown), 300), "");
      if (error.code === "CANCELLED") return;
      await this.current(order.id);
      await this.runtime.journal.write((query) => noteHeld(query, { orderId: order.id, number: order.next }, error));
    }
  }
}
