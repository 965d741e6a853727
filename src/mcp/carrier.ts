import { setTimeout as sleep } from "node:timers/promises";
import type { WriteAction } from "../actions/define.ts";
import { readArguments } from "../actions/names.ts";
import { runWrite } from "../actions/run-write.ts";
import { withWait } from "../core/deadline.ts";
import { PurserError } from "../core/errors.ts";
import { log } from "../core/log.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { hasOrphans } from "../spend/journal/orphans.ts";
import { readPause } from "../spend/journal/pause.ts";
import type { Operation } from "../spend/journal/records.ts";
import { hasOrderWork } from "../spend/orders/has-work.ts";
import { noteObstacle } from "../spend/refusal.ts";
import type { OrderRunner } from "./orders/runner.ts";
import { wordError } from "./word-error.ts";

const POLL_MS = 500;
const LONGEST_PAUSE_MS = 60_000;

/**
 * Carries out what the owner has approved, and standing orders, with no caller. Every server of a wallet does, and
 * the journal admits only one of them, as it does with a repeated call.
 */
export class Carrier {
  private readonly runtime: Runtime;
  /** The action of a tool that is on in this server. */
  private readonly findAction: (tool: string) => Promise<WriteAction | undefined>;
  private readonly stopping = new AbortController();
  private readonly running = new Map<string, Promise<void>>();
  /** When each approval may next be tried, and how long the pause after that try is. */
  private tries = new Map<string, { dueAt: number; pauseMs: number }>();
  private watching?: Promise<void>;
  /** Loaded once there is an order. */
  private orders?: OrderRunner;
  private lastFault?: string;

  constructor(runtime: Runtime, findAction: (tool: string) => Promise<WriteAction | undefined>) {
    this.runtime = runtime;
    this.findAction = findAction;
  }

  start(): void {
    this.watching ??= this.watch();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.watching;
    await Promise.all([...this.running.values(), this.orders?.finished()]);
  }

  private async watch(): Promise<void> {
    const { signal } = this.stopping;
    while (!signal.aborted) {
      await this.look().catch((error: unknown) => this.noteFault(error));
      await sleep(POLL_MS, undefined, { signal, ref: false }).catch(() => {});
    }
  }

  private look(): Promise<void> {
    return withWait(POLL_MS, this.stopping.signal, async (wait) => {
      const journal = this.runtime.journal.during(wait);
      // A server that died while it carried one out has left it to whoever follows the journal.
      if (await journal.read(hasOrphans)) await this.runtime.resume();
      const canNotify = !!this.runtime.settings.notifyUrl;
      if (await journal.read((query) => hasOrderWork(query, canNotify))) await this.lookAtOrders();
      const approved = await journal.approved();
      this.tries = new Map(
        [...this.tries].filter(([id]) => this.running.has(id) || approved.some((one) => one.id === id)),
      );
      if (approved.length === 0 || (await journal.read(readPause))) return;
      for (const operation of approved.toReversed()) this.takeUp(operation);
    });
  }

  private async lookAtOrders(): Promise<void> {
    const { OrderRunner } = await import("./orders/runner.ts");
    this.orders ??= new OrderRunner(this.runtime, this.stopping.signal, (error) => this.noteFault(error, "an order"));
    this.orders.look();
  }

  private takeUp(operation: Operation): void {
    const { id } = operation;
    const { dueAt = 0, pauseMs = 2 * POLL_MS } = this.tries.get(id) ?? {};
    if (this.running.has(id) || performance.now() < dueAt) return;
    const work = this.carryOut(operation)
      .catch((error: unknown) => this.noteFault(error))
      .finally(() => {
        this.running.delete(id);
        this.tries.set(id, { dueAt: performance.now() + pauseMs, pauseMs: Math.min(2 * pauseMs, LONGEST_PAUSE_MS) });
      });
    this.running.set(id, work);
  }

  private async carryOut(operation: Operation): Promise<void> {
    const { runtime } = this;
    const [action, given] = [await this.findAction(operation.tool), operation.approval?.call];
    if (!action || !given) return;
    const caller = { id: operation.caller, signal: this.stopping.signal };
    await withWait(runtime.settings.waitMs, caller.signal, async (wait) => {
      const context = runtime.context(wait, caller, () => {});
      if ((await context.findWallet()) !== operation.wallet) return;
      if ((await context.chain.cluster()).genesisHash !== operation.cluster) return;
      let isSpending = false;
      try {
        await runWrite(action, await readArguments(action, given, context.contacts), context, (request) => {
          isSpending = true;
          return runtime.spend({ ...request, given, carriesOut: operation.id }, context, caller);
        });
      } catch (error) {
        if (!isSpending && error instanceof PurserError && !caller.signal.aborted)
          await noteObstacle(runtime.journal.during(wait), operation, error);
        throw error;
      }
    });
  }

  private noteFault(error: unknown, what = "an approval"): void {
    const fault = wordError(error);
    if (fault !== this.lastFault && !this.stopping.signal.aborted) log.warn({ fault }, `could not carry out ${what}`);
    this.lastFault = fault;
  }
}
