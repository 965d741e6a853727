import { tracingChannel } from "node:diagnostics_channel";

export interface Traced {
  name: string;
  /** Never a secret: subscribers may export these. */
  attributes?: Record<string, string | number>;
  /** The W3C trace context of a client that asked for the work. */
  traceparent?: string;
}

export const channel = tracingChannel<unknown, Traced>("purser");

/** Reports a piece of work on the `purser` diagnostics channel. Free while nothing subscribes. */
export function traced<T>(
  name: string,
  work: () => Promise<T>,
  attributes?: Traced["attributes"],
  traceparent?: string,
): Promise<T> {
  return channel.tracePromise(work, { name, attributes, traceparent }) as Promise<T>;
}
