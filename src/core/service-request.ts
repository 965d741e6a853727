import type { z } from "zod";
import { pause, timeLeft, type Wait } from "./deadline.ts";
import { PurserError } from "./errors.ts";
import { HttpFailure, type HttpReply, sendHttp } from "./http.ts";
import type { Pace } from "./pace.ts";
import { quoteStranger } from "./untrusted.ts";

/** One tier of an outside HTTP service. Tiers with one name share a request budget. */
export interface Service {
  name: string;
  baseUrl: string;
  /** The only place for a key: URLs end up in logs. */
  headers?: Record<string, string>;
  perMinute: number;
  /** Its replies say when the shared budget is spent, so any other 429 is about one path. */
  statesQuota?: boolean;
  /** `perMinute` is only the smallest plan's, and gives way to a larger budget that a reply states. */
  learnsLimit?: boolean;
  /** Ends "Try again in 9 s, or …". */
  moreRequests?: string;
  /** The service's own words in an error body. */
  reason?(body: unknown): string | undefined;
  /** Words a refusal that is particular to this service. */
  refusal?(status: number, body: unknown): PurserError | undefined;
}

export interface ServiceRequest<T> {
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  reply: z.ZodType<T>;
  /** How long the service keeps its answer unchanged. With 0, nothing is cached or shared. */
  freshMs: number;
  /** What a 404 means, where it is an answer and not a failure. */
  absent?: T;
  /** Words a refusal that is particular to this request, such as its 404. It goes before the service's. */
  refusal?(status: number, body: unknown): PurserError | undefined;
}

export interface Answer<T> {
  value: T;
  bytes: number;
}

const MAX_REPLY_BYTES = 4 * 1024 * 1024;
const TRY_MS = 10_000;
const TRIES = 3;
const BACKOFF_MS = 150;
const UNSTATED_REST_MS = 1000;
const LONGEST_RESET_MS = 60_000;
/** A turn is worth waiting for only if it leaves time for the answer. */
const LEAST_ANSWER_MS = 500;

/** A failure that another try may mend. */
interface Setback {
  error: PurserError;
  /** How many of the tries it uses up. */
  cost: number;
}

export function urlOf(service: Service, { path, query = {} }: ServiceRequest<unknown>): URL {
  const url = new URL(service.baseUrl + path);
  for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, String(value));
  return url;
}

function unavailable(service: Service, what: string, remedy = "Try again shortly."): PurserError {
  return new PurserError("UPSTREAM_UNAVAILABLE", `${service.name} ${what}.`, remedy);
}

function rateLimited(service: Service, what: string, ms: number): PurserError {
  const remedy = `Try again in ${Math.ceil(ms / 1000)} s${service.moreRequests ? `, or ${service.moreRequests}` : ""}.`;
  return new PurserError("RATE_LIMITED", `${service.name} ${what}.`, remedy);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function noReply(service: Service, failure: HttpFailure): Setback {
  const remedy = failure.kind === "too-large" ? "Ask for less, or try again later." : undefined;
  const error = unavailable(service, failure.message, remedy ?? "Check the internet connection, and try again.");
  return { error, cost: { unreachable: 1, timeout: 2, "too-large": TRIES }[failure.kind] };
}

/** For how long the reply says that the shared budget is spent, if it is. No window is longer than a minute. */
function spentForMs({ statesQuota }: Service, { quota }: HttpReply): number | undefined {
  return statesQuota && quota && quota.remaining <= 0 ? Math.min(quota.resetMs, LONGEST_RESET_MS) : undefined;
}

/** Rests what a reply says must rest: the whole service, or only the path that was asked. */
function heed(service: Service, path: string, reply: HttpReply, pace: Pace): void {
  if (service.learnsLimit && reply.quota) pace.raiseTo(reply.quota.used + reply.quota.remaining);
  const spent = spentForMs(service, reply);
  if (spent !== undefined) pace.rest(spent);
  if (reply.status === 503) pace.rest(reply.retryAfterMs ?? 0);
  if (reply.status !== 429) return;
  const isOnePath = service.statesQuota && spent === undefined;
  pace.rest(reply.retryAfterMs ?? (spent || UNSTATED_REST_MS), isOnePath ? path : undefined);
}

function interpret<T>(service: Service, request: ServiceRequest<T>, reply: HttpReply): Answer<T> | Setback {
  const { status, text } = reply;
  if (status === 429) {
    const retryAfterMs = reply.retryAfterMs ?? spentForMs(service, reply);
    const error = rateLimited(service, "is limiting our requests", retryAfterMs || 60_000);
    return { error, cost: retryAfterMs ? 1 : 2 };
  }
  if (status >= 500 || status === 408) return { error: unavailable(service, `is failing (HTTP ${status})`), cost: 1 };
  const body = parseJson(text);
  if (status === 404 && body !== undefined && request.absent) return { value: request.absent, bytes: text.length };
  const refusal = request.refusal?.(status, body) ?? service.refusal?.(status, body);
  if (refusal) throw refusal;
  if (body === undefined) {
    const what = `sent ${text.trimStart().startsWith("<") ? "a web page" : "something"} that is not data (HTTP ${status})`;
    throw unavailable(service, what, "A firewall, proxy or outage may be in the way. Try again later.");
  }
  const parsed = status === 200 ? request.reply.safeParse(body) : undefined;
  if (parsed?.success) return { value: parsed.data, bytes: text.length };
  const reason = service.reason?.(body);
  const what = parsed ? "sent a reply of an unexpected shape" : `refused the request (HTTP ${status})`;
  const words = reason ? `: ${quoteStranger(reason, 200)}` : "";
  throw unavailable(service, what + words, "Check the arguments, or try again later.");
}

/** Waits for a turn if one comes in time, and returns the function that gives it back. */
async function takeTurn(service: Service, path: string, pace: Pace, wait: Wait, last?: Setback): Promise<() => void> {
  const refuseLongerThanWait = (ms: number): void => {
    if (ms === 0 || ms < timeLeft(wait) - LEAST_ANSWER_MS) return;
    const what = pace.restMs(path) > 0 ? "is limiting our requests" : `allows ${service.perMinute} requests a minute`;
    throw last?.error ?? rateLimited(service, what, ms);
  };
  const delay = Math.max(pace.delayMs(), pace.restMs(path));
  refuseLongerThanWait(delay);
  const giveBack = pace.book();
  try {
    // Another request may be told to rest while this one queues.
    for (let ms = delay; ms > 0; ms = pace.restMs(path)) {
      refuseLongerThanWait(ms);
      await pause(ms, wait);
    }
    return giveBack;
  } catch (error) {
    giveBack();
    throw error;
  }
}

/** One GET, paced and retried. It fails by the wait's deadline, with an error that names the service. */
export async function askService<T>(
  service: Service,
  request: ServiceRequest<T>,
  pace: Pace,
  wait: Wait,
): Promise<Answer<T>> {
  const http = { url: urlOf(service, request), headers: service.headers, maxBytes: MAX_REPLY_BYTES };
  let last: Setback | undefined;
  for (let used = 0; ; ) {
    const giveBack = await takeTurn(service, request.path, pace, wait, last);
    try {
      const reply = await sendHttp({ ...http, timeoutMs: Math.min(TRY_MS, timeLeft(wait)), signal: wait.signal });
      heed(service, request.path, reply, pace);
      const outcome = interpret(service, request, reply);
      if ("value" in outcome) return outcome;
      last = outcome;
    } catch (error) {
      if (!(error instanceof HttpFailure)) throw error;
      if (error.kind === "unreachable") giveBack();
      last = noReply(service, error);
    }
    used += last.cost;
    const backoff = BACKOFF_MS * used;
    if (used >= TRIES || timeLeft(wait) < backoff + LEAST_ANSWER_MS) throw last.error;
    await pause(backoff, wait);
  }
}
