import { tracingChannel } from "node:diagnostics_channel";

export interface Traced {
  name: string;
  /** Never a secret: subscribers may export these. */
  attributes?: Record<string, string | number>;
}

const channel = tracingChannel<unknown, Traced>("purser");

/** Reports a piece of work on the `purser` diagnostics channel. Free while nothing subscribes. */
export function traced<T>(name: string, work: () => Promise<T>, attributes?: Traced["attributes"]): Promise<T> {
  return channel.tracePromise(work, { name, attributes }) as Promise<T>;
}
