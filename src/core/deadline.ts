import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { PurserError } from "./errors.ts";

/** How long a piece of work may go on. The signal fires at the deadline, or earlier when the caller cancels. */
export interface Wait {
  signal: AbortSignal;
  /** Epoch milliseconds, by the machine's clock as it stood when the wait began. `timeLeft` does not move with that. */
  deadline: number;
  /** Told when a request to the node has to wait for its turn under a rate limit. */
  onQueued?(): void;
}

/** By a wait's signal: what turns the monotonic clock into the one that its deadline is on. */
const origins = new WeakMap<AbortSignal, number>();

function waitOf(signal: AbortSignal, ms: number): Wait {
  const wall = Date.now();
  origins.set(signal, wall - performance.now());
  return { signal, deadline: wall + ms };
}

/** The same deadline, under a new signal. */
export const withSignal = (wait: Wait, signal: AbortSignal): Wait => waitOf(signal, timeLeft(wait));

export function cancelled(): PurserError {
  return new PurserError("CANCELLED", "The call was cancelled.", "Repeat it if it is still wanted.");
}

/** Runs `work` under a wait. The signal's reason is always a PurserError. */
export async function withWait<T>(
  ms: number,
  cancel: AbortSignal | undefined,
  work: (wait: Wait) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  // Every request in flight listens, and a batch has many.
  setMaxListeners(0, controller.signal);
  const onCancel = (): void => controller.abort(cancelled());
  const timer = setTimeout(() => {
    const remedy = "Try again, or raise PURSER_WAIT_SECONDS.";
    controller.abort(new PurserError("UPSTREAM_UNAVAILABLE", `No answer came within ${ms / 1000} s.`, remedy));
  }, ms);
  if (cancel?.aborted) onCancel();
  cancel?.addEventListener("abort", onCancel);
  try {
    return await work(waitOf(controller.signal, ms));
  } finally {
    clearTimeout(timer);
    cancel?.removeEventListener("abort", onCancel);
  }
}

/** Gives `work` a signal that follows `source` only until `work` has ended. */
export async function whileRunning<T>(
  source: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  if (source?.aborted) abort();
  source?.addEventListener("abort", abort);
  try {
    return await work(controller.signal);
  } finally {
    source?.removeEventListener("abort", abort);
  }
}

export function timeLeft(wait: Wait): number {
  const origin = origins.get(wait.signal);
  // A plugin may have made a wait of its own.
  return Math.max(0, Math.floor(wait.deadline - (origin === undefined ? Date.now() : origin + performance.now())));
}

/** Sleeps, and throws the wait's own reason if it ends first. */
export async function pause(ms: number, wait: Wait): Promise<void> {
  await sleep(ms, undefined, { signal: wait.signal }).catch(() => wait.signal.throwIfAborted());
}

/** Stops waiting when the wait ends, without stopping work that others may share. */
export function within<T>(work: Promise<T>, { signal }: Wait): Promise<T> {
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason);
    if (signal.aborted) onAbort();
    signal.addEventListener("abort", onAbort);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
  });
}
