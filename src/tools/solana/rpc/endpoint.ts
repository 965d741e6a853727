import pThrottle from "p-throttle";
import { type Wait, within } from "../../../core/deadline.ts";
import { type HttpReply, sendHttp } from "../../../core/http.ts";

/** One place that answers Solana JSON-RPC. */
export interface Endpoint {
  /** Absent for the sandbox. Never shown: it may hold a credential. */
  url?: URL;
  post(method: string, body: string, timeoutMs: number, wait: Wait): Promise<HttpReply>;
}

const MAX_REPLY_BYTES = 64 * 1024 * 1024;

/**
 * The public endpoints allow 100 requests in 10 s, and 40 of one method. Status polls pace themselves
 * at 34 and never queue, so that a burst of other work cannot delay a confirmation.
 */
function publicPace(): (method: string) => Promise<void> {
  const gate = (limit: number): (() => Promise<void>) =>
    pThrottle({ limit, interval: 10_000, strict: true })(async () => {});
  const all = gate(62);
  const byMethod = new Map<string, () => Promise<void>>();
  return async (method) => {
    if (method === "getSignatureStatuses") return;
    const own = byMethod.get(method) ?? gate(36);
    byMethod.set(method, own);
    await own();
    await all();
  };
}

export function httpEndpoint(url: URL, publicLimits = false): Endpoint {
  const isPublic = publicLimits || url.hostname.endsWith(".solana.com");
  const pace = isPublic ? publicPace() : undefined;
  return {
    url,
    async post(method, body, timeoutMs, wait) {
      if (pace) await within(pace(method), wait);
      return sendHttp({ url, body, timeoutMs, maxBytes: MAX_REPLY_BYTES, signal: wait.signal });
    },
  };
}
