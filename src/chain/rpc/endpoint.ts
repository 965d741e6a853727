import type { Wait } from "../../core/deadline.ts";
import { type HttpReply, sendHttp } from "../../core/http.ts";
import { RequestQueue, type Send } from "./request-queue.ts";

/** One place that answers Solana JSON-RPC. */
export interface Endpoint {
  /** Absent for the sandbox. Never shown: it may hold a credential. */
  url?: URL;
  post(method: string, body: string, timeoutMs: number, wait: Wait): Promise<HttpReply>;
}

const MAX_REPLY_BYTES = 64 * 1024 * 1024;

export function httpEndpoint(url: URL, publicLimits = false): Endpoint {
  const send: Send = (body, timeoutMs, signal) => sendHttp({ url, body, timeoutMs, maxBytes: MAX_REPLY_BYTES, signal });
  const queue = new RequestQueue(send, publicLimits || url.hostname.endsWith(".solana.com"));
  return { url, post: (method, body, timeoutMs, wait) => queue.post(method, body, timeoutMs, wait) };
}
