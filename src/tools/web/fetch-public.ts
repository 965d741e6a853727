import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import { timeLeft, type Wait, within, withWait } from "../../core/deadline.ts";
import { PurserError } from "../../core/errors.ts";
import { HttpFailure, sendHttp } from "../../core/http.ts";
import { cleanText, quoteStranger } from "../../core/untrusted.ts";
import { isPublicAddress } from "./public-address.ts";

/** After decompression. */
const MOST_BYTES = 2_000_000;
const MOST_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];
const TIMEOUT_MS = 20_000;
const LONGEST_URL = 4096;

export interface WebRequest {
  url: URL;
  method: string;
  body?: string;
  /** Sent to the origin of `url`, and dropped for good at the first redirect that leaves it. */
  payment?: Record<string, string>;
}

export interface WebReply {
  /** As it was last sent, after any redirects. */
  request: WebRequest;
  status: number;
  text: string;
  header(name: string): string | undefined;
}

export interface FetchOptions {
  /** Exempt from being public and HTTPS. */
  origins: readonly string[];
  signal: AbortSignal;
  /** For all redirects and the whole body together. */
  timeoutMs?: number;
  resolve?(hostname: string): Promise<LookupAddress[]>;
}

/** `base` is the page that gave the text, if it may be relative. */
export function parseWebUrl(text: string, base?: URL): URL {
  const url = text.length <= LONGEST_URL && URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    const problem = `${quoteStranger(text, 60)} is not a web address of at most ${LONGEST_URL} characters.`;
    throw new PurserError("INVALID_INPUT", problem, "Give a whole URL that starts with https://.");
  }
  if (url.username || url.password)
    throw new PurserError("INVALID_INPUT", "The URL has a user or password in it.", "Give one that has none.");
  url.hash = "";
  return url;
}

/** The query is left out, since it may hold a credential. */
export const quoteUrl = ({ origin, pathname }: URL): string => `«${cleanText(origin, 300)}${cleanText(pathname, 100)}»`;

function forbidden({ origin }: URL, cause: string): PurserError {
  const remedy =
    "Only public https:// addresses are fetched, unless the owner lists the origin in PURSER_FETCH_ORIGINS.";
  return new PurserError("FORBIDDEN", `${quoteStranger(origin, 100)} ${cause}.`, remedy);
}

function unavailable({ origin }: URL, cause: string): PurserError {
  const problem = `${quoteStranger(origin, 100)} ${cause}.`;
  return new PurserError("UPSTREAM_UNAVAILABLE", problem, "Check the URL, or try again later.");
}

/** The addresses that may be dialled for a URL. Its name is resolved here and nowhere else. */
export async function allowedAddresses(url: URL, options: Omit<FetchOptions, "signal">): Promise<LookupAddress[]> {
  const { origins, resolve = (hostname) => lookup(hostname, { all: true }) } = options;
  const isListed = origins.includes(url.origin);
  if (!isListed && url.protocol !== "https:") throw forbidden(url, "is not HTTPS");
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const found = isIP(host) ? [{ address: host, family: isIP(host) }] : await resolve(host).catch(() => []);
  if (found.length === 0) throw unavailable(url, "has no address");
  const allowed = found.filter(({ address }) => isListed || isPublicAddress(address));
  if (allowed.length === 0) throw forbidden(url, "is not a public address");
  return allowed;
}

function pinnedTo(addresses: LookupAddress[]): LookupFunction {
  const [{ address, family }] = addresses as [LookupAddress];
  return (_hostname, { all }, done) =>
    process.nextTick(() => (all ? done(null, addresses) : done(null, address, family)));
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

async function sendOnce(request: WebRequest, options: FetchOptions, wait: Wait): Promise<WebReply> {
  const { url, method, body, payment } = request;
  const lookup = pinnedTo(await within(allowedAddresses(url, options), wait));
  const type = body !== undefined && parseJson(body) === undefined ? "text/plain; charset=utf-8" : "application/json";
  const headers = {
    accept: "application/json, */*;q=0.8",
    "user-agent": "purser",
    ...(body !== undefined && { "content-type": type }),
    ...payment,
  };
  // The wait ends first, so there is one message for a slow server.
  const limits = { timeoutMs: timeLeft(wait) + 1000, maxBytes: MOST_BYTES, signal: wait.signal };
  const { status, text, ...reply } = await sendHttp({ url, method, body, headers, lookup, ...limits });
  return { request, status, text, header: (name) => reply.headers?.[name]?.toString() };
}

/** As a browser follows it. */
function redirected({ request, status }: WebReply, location: string): WebRequest {
  const url = parseWebUrl(location, request.url);
  const becomesGet = status === 303 || (status < 303 && request.method === "POST");
  const payment = url.origin === request.url.origin ? request.payment : undefined;
  return becomesGet ? { url, method: "GET", payment } : { ...request, url, payment };
}

/** The one way to an address that the model or a stranger chose. Any status is a reply. */
export function fetchPublic(first: WebRequest, options: FetchOptions): Promise<WebReply> {
  const { signal, timeoutMs = TIMEOUT_MS } = options;
  return withWait(timeoutMs, signal, async (wait) => {
    let request = first;
    try {
      for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
        const reply = await sendOnce(request, options, wait);
        const location = REDIRECTS.includes(reply.status) && reply.header("location");
        if (!location) return reply;
        request = redirected(reply, location);
      }
    } catch (error) {
      signal.throwIfAborted();
      if (wait.signal.aborted) throw unavailable(request.url, `did not answer within ${timeoutMs / 1000} s`);
      throw error instanceof HttpFailure ? unavailable(request.url, error.message) : error;
    }
    throw unavailable(first.url, `redirected more than ${MOST_REDIRECTS} times`);
  });
}
