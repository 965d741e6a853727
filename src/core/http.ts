import { Agent as HttpAgent } from "node:http";
import { Agent as HttpsAgent } from "node:https";
import type { LookupFunction } from "node:net";
import type { AxiosInstance } from "axios";
import { isLoopback } from "./networks.ts";

export interface HttpRequest {
  url: URL;
  headers?: Record<string, string>;
  /** JSON text; its presence makes the request a POST. */
  body?: string;
  method?: string;
  /** Gives the addresses to dial. The request then has a connection of its own, and goes through no proxy. */
  lookup?: LookupFunction;
  timeoutMs: number;
  maxBytes: number;
  signal?: AbortSignal;
}

export interface HttpReply {
  status: number;
  text: string;
  /** By name, in lower case. */
  headers?: Record<string, unknown>;
  retryAfterMs?: number;
  quota?: Quota;
  /** The requests of this JSON-RPC method that a Solana node allows in its window, where it says so. */
  methodLimit?: { limit: number; remaining?: number };
}

/** What a reply's `x-ratelimit-` headers say is left of a sliding budget. */
export interface Quota {
  remaining: number;
  used: number;
  /** Until one more request frees up. */
  resetMs: number;
}

/** No reply came. Unlike axios's errors, this one carries no URL or header, so no key. */
export class HttpFailure extends Error {
  readonly kind: "timeout" | "too-large" | "unreachable";

  constructor(kind: HttpFailure["kind"], message: string) {
    super(message);
    this.kind = kind;
  }
}

let client: Promise<AxiosInstance> | undefined;

async function createClient(): Promise<AxiosInstance> {
  const { default: axios } = await import("axios");
  const pool = { keepAlive: true, maxSockets: 32 };
  return axios.create({
    httpAgent: new HttpAgent(pool),
    httpsAgent: new HttpsAgent(pool),
    // A redirect would carry our keys to another host.
    maxRedirects: 0,
    responseType: "text",
    transformRequest: [],
    validateStatus: null,
  });
}

/** Times in a reply are read against the server's own clock, since this machine's may be wrong. */
const serverTime = (headers: Record<string, unknown>): number => Date.parse(String(headers.date)) || Date.now();

function retryAfterMs(headers: Record<string, unknown>): number | undefined {
  const header = headers["retry-after"];
  if (typeof header !== "string") return undefined;
  const ms = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - serverTime(headers);
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

/** The reset is in Unix seconds. */
function quotaOf(headers: Record<string, unknown>): Quota | undefined {
  const remaining = Number(headers["x-ratelimit-remaining"]);
  const resetMs = Number(headers["x-ratelimit-reset"]) * 1000 - serverTime(headers);
  const used = Number(headers["x-ratelimit-current"]) || 0;
  return Number.isFinite(remaining + resetMs) ? { remaining, used, resetMs: Math.max(0, resetMs) } : undefined;
}

function methodLimit(headers: Record<string, unknown>): HttpReply["methodLimit"] {
  const [limit, remaining] = ["limit", "remaining"].map((name) => {
    const header = String(headers[`x-ratelimit-method-${name}`]);
    return /^-?\d{1,4}$/.test(header) ? Number(header) : undefined;
  });
  return limit === undefined || limit < 0 ? undefined : { limit, remaining };
}

/** All outgoing HTTP. Any status is a reply; an aborted `signal` throws its own reason. */
export async function sendHttp(request: HttpRequest): Promise<HttpReply> {
  const { url, method, headers, body, lookup, timeoutMs, maxBytes, signal } = request;
  client ??= createClient();
  const axios = await client;
  signal?.throwIfAborted();
  // axios's own timeout stops counting once the headers arrive.
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const timer = setTimeout(abort, timeoutMs);
  signal?.addEventListener("abort", abort);
  try {
    const reply = await axios.request<string>({
      url: url.href,
      method: method ?? (body === undefined ? "GET" : "POST"),
      data: body,
      headers: { accept: "application/json", ...(body && { "content-type": "application/json" }), ...headers },
      maxContentLength: maxBytes,
      signal: controller.signal,
      ...(isLoopback(url.hostname) && { proxy: false }),
      ...(lookup && { proxy: false, httpAgent: new HttpAgent({ lookup }), httpsAgent: new HttpsAgent({ lookup }) }),
    });
    return {
      status: reply.status,
      text: reply.data,
      headers: reply.headers,
      retryAfterMs: retryAfterMs(reply.headers),
      quota: quotaOf(reply.headers),
      methodLimit: methodLimit(reply.headers),
    };
  } catch (error) {
    signal?.throwIfAborted();
    if (controller.signal.aborted)
      throw new HttpFailure("timeout", `did not answer within ${Math.ceil(timeoutMs / 1000)} s`);
    const { code, message } = error as { code?: string; message?: string };
    if (message?.includes("maxContentLength")) throw new HttpFailure("too-large", `sent more than ${maxBytes} bytes`);
    throw new HttpFailure("unreachable", `could not be reached (${code ?? "no reply"})`);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
  }
}
