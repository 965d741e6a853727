import { timeLeft, within, withWait } from "./deadline.ts";
import { PurserError } from "./errors.ts";
import { type ServiceCall, serviceFailure } from "./services.ts";

export type Attempt<T> = { value: T; failure?: undefined } | { value?: undefined; failure: PurserError };

const SOURCE_MS = 8000;

/** Asks one source of several. It may fail or hang, and still leave time for a fallback and for the answer. */
export async function attempt<T>(call: ServiceCall, ask: (call: ServiceCall) => Promise<T>): Promise<Attempt<T>> {
  const ms = Math.min(SOURCE_MS, Math.round(timeLeft(call) * 0.45));
  return withWait(ms, call.signal, async (wait) => {
    try {
      return { value: await within(ask({ services: call.services, ...wait }), wait) };
    } catch (error) {
      call.signal.throwIfAborted();
      if (!wait.signal.aborted) return { failure: serviceFailure(error) };
      const problem = `No answer came within ${Math.ceil(ms / 1000)} s.`;
      return { failure: new PurserError("UPSTREAM_UNAVAILABLE", problem, "Try again shortly.") };
    }
  });
}

/** A line of a result's `unavailable` list. */
export function missing(what: string, { message, remedy }: PurserError): string {
  return `${what}: ${message} ${remedy}`;
}
