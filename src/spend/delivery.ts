import { setImmediate as nextTurn } from "node:timers/promises";
import { now } from "../core/clock.ts";
import { pause, timeLeft, type Wait } from "../core/deadline.ts";
import type { Journal } from "./journal/journal.ts";
import { markAnswered } from "./journal/unanswered.ts";
import { type Attempt, isFinal, type Shown } from "./journal/unheard.ts";

const HEARTBEAT_MS = 1000;
/** A call that has shown no sign of life for this long has died with its process. */
const SILENCE_MS = 5000;
const POLL_MS = 100;

/**
 * Keeps the journal told which calls are still running, and which outcomes have reached a caller. A write that is
 * lost here only leaves an operation unheard, which is the safe side.
 */
export class Delivery {
  private readonly journal: Journal;
  /** This process's calls that are waiting for an outcome, by operation. */
  private readonly running = new Map<string, AbortSignal>();
  /** The operations whose seller has replied, where no caller has been given that reply yet. */
  private readonly replied = new Set<string>();
  private readonly writes = new Set<Promise<void>>();
  private timer?: NodeJS.Timeout;

  constructor(journal: Journal) {
    this.journal = journal;
  }

  /** Runs the call that began an operation. Unless it brings back a final outcome, it is recorded as ended. */
  async whileCalling<T extends Shown>(id: string, { signal }: Wait, work: () => Promise<T>): Promise<T> {
    this.running.set(id, signal);
    this.timer ??= setInterval(() => this.write(this.journal.renewHeartbeats([...this.running.keys()])), HEARTBEAT_MS);
    this.timer.unref();
    let outcome: T | undefined;
    try {
      outcome = await work();
      return outcome;
    } finally {
      if (this.running.get(id) === signal) this.running.delete(id);
      if (this.running.size === 0) this.timer = void clearInterval(this.timer);
      if (!outcome || !isFinal(outcome.status) || signal.aborted) this.write(this.journal.endCall(id));
    }
  }

  holdReply(id: string): void {
    this.replied.add(id);
  }

  /**
   * Notes what a result shows, as it is handed to a caller that has not cancelled. The journal is told a turn later,
   * after the transport has the result, so that a crash in between cannot count as a delivery.
   * `onlyOf` is for a listing: another caller's operations stay unheard, and it shows no seller's reply.
   */
  handOver(shown: Shown[], onlyOf?: { id?: string }): void {
    const [final, time] = [shown.filter(({ status }) => isFinal(status)), now()];
    if (final.length > 0) this.write(nextTurn().then(() => this.journal.markHeard(final, time, onlyOf)));
    for (const { operationId } of onlyOf ? [] : final)
      if (this.replied.delete(operationId))
        this.write(nextTurn().then(() => this.journal.write((query) => markAnswered(query, operationId))));
  }

  /** Resolves once the journal has all that this process has noted. */
  async flush(): Promise<void> {
    await Promise.all(this.writes);
  }

  /**
   * Settles, for each unheard operation that the attempt would repeat, whether its call is still running.
   * Another process's call is, if its heartbeat moves while this one watches. If not, it is recorded as ended.
   */
  async endDeadCalls(attempt: Attempt, wait: Wait): Promise<void> {
    const giveUpAt = performance.now() + Math.min(SILENCE_MS, timeLeft(wait) / 2);
    const firstSeen = new Map<string, number | null>();
    for (; ; await pause(POLL_MS, wait)) {
      const silent = await this.journal.findTwins(attempt, ({ id, heartbeat }) => {
        if (!firstSeen.has(id)) firstSeen.set(id, heartbeat);
        return heartbeat !== null && heartbeat === firstSeen.get(id) && this.running.get(id)?.aborted !== false;
      });
      const dead = silent.filter(
        ({ heartbeat }) => performance.now() >= giveUpAt || now() - (heartbeat ?? 0) > SILENCE_MS,
      );
      for (const { id } of dead) await this.journal.endCall(id);
      if (dead.length === silent.length) return;
    }
  }

  private write(work: Promise<void>): void {
    const done = work.catch(() => {}).finally(() => this.writes.delete(done));
    this.writes.add(done);
  }
}
