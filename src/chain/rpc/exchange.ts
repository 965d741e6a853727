import { stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import { timeLeft, type Wait } from "../../core/deadline.ts";
import { type ErrorCode, PurserError } from "../../core/errors.ts";
import { parseExactJson } from "../../core/exact-json.ts";
import { HttpFailure, type HttpReply } from "../../core/http.ts";
import { traced } from "../../core/trace.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import type { Endpoint } from "./endpoint.ts";

const HTTP_TOO_LARGE = 413;
/** Agave's "invalid params", QuickNode's own code, and a proxy's status. */
const TOO_MANY_ACCOUNTS = [-32602, -32615, HTTP_TOO_LARGE];
/** No such method, a key left out of the index, no history kept, and "disabled", which is also an HTTP status. */
const NOT_OFFERED = [-32601, -32010, -32011, 410];
const PLATFORM_UNSUPPORTED = -32099;
const SLOT_NOT_REACHED = -32016;
const INTERNAL_ERROR = -32603;
const REWARDS_BEING_PAID = -32017;
const SLOT_MS = 200;
/** Unhealthy or behind: another try or another node may do better. */
const PASSING_CODES = [-32004, -32005, -32014, SLOT_NOT_REACHED, -32019];
const TRY_AGAIN = "Try again shortly, or check RPC_URL.";

/** The node understood the request and refused it. */
export class RpcError extends PurserError {
  readonly rpcCode: number;

  constructor(method: string, rpcCode: number, message: string) {
    const code = rpcCode === PLATFORM_UNSUPPORTED ? "UNSUPPORTED" : "UPSTREAM_UNAVAILABLE";
    const problem = `The Solana node refused ${method} (${rpcCode}): ${quoteStranger(message, 240)}.`;
    super(code, problem, "Try again, or set RPC_URL to another node.");
    this.rpcCode = rpcCode;
  }
}

/** The node works, but does not answer this kind of request. Trying it again cannot help. */
export class NotOffered extends PurserError {
  constructor(method: string) {
    const remedy = "Set RPC_URL to a node, or a provider's plan, that does.";
    super("UNSUPPORTED", `The Solana node does not offer ${method} for this request.`, remedy);
  }
}

/** A failure that says nothing about the request itself. */
export class PassingFault extends PurserError {
  readonly retryAfterMs: number | undefined;

  constructor(code: ErrorCode, what: string, remedy: string, retryAfterMs?: number) {
    super(code, `The Solana node ${what}.`, remedy);
    this.retryAfterMs = retryAfterMs;
  }
}

export class AccessDenied extends PassingFault {
  constructor(status: number) {
    super("UPSTREAM_UNAVAILABLE", `denied access (HTTP ${status})`, "Check the key in RPC_URL.");
  }
}

/** The node took the request and failed inside, as one does whose faucet is empty. */
export class InternalFault extends PassingFault {
  constructor(message: string) {
    super("UPSTREAM_UNAVAILABLE", `failed inside (${INTERNAL_ERROR}): ${quoteStranger(message, 120)}`, TRY_AGAIN);
  }
}

export function rateLimited(retryAfterMs: number): PassingFault {
  const remedy = `Try again in ${Math.ceil(retryAfterMs / 1000)} s, or set RPC_URL to a node of your own.`;
  return new PassingFault("RATE_LIMITED", "is limiting our requests", remedy, retryAfterMs);
}

function parseBody(text: string): { result?: unknown; error?: { code?: unknown; message?: unknown } } {
  try {
    return Object(parseExactJson(text));
  } catch {
    return {};
  }
}

/** The JSON-RPC error code of a reply, or else its HTTP status. */
export function refusalCode({ status, text }: HttpReply): number {
  return Number(parseBody(text).error?.code ?? status);
}

export const isTooManyAccounts = (code: number): boolean => TOO_MANY_ACCOUNTS.includes(code);

function resultOf(method: string, reply: HttpReply): unknown {
  const body = parseBody(reply.text);
  const code = Number(body.error?.code);
  const isLimited = reply.status === 429 || code === 429;
  if (NOT_OFFERED.includes(code) || reply.status === 410 || (isLimited && reply.methodLimit?.limit === 0))
    throw new NotOffered(method);
  if (isLimited) throw rateLimited(reply.retryAfterMs ?? 1000);
  if (reply.status === HTTP_TOO_LARGE || isTooManyAccounts(code))
    throw new RpcError(
      method,
      isTooManyAccounts(code) ? code : HTTP_TOO_LARGE,
      String(body.error?.message ?? "too large"),
    );
  if (code === REWARDS_BEING_PAID) {
    const problem = `The Solana node cannot answer ${method} while staking rewards are being paid.`;
    throw new PurserError("UPSTREAM_UNAVAILABLE", problem, "Try again in a few minutes.");
  }
  if (reply.status === 401 || reply.status === 403) throw new AccessDenied(reply.status);
  if (code === INTERNAL_ERROR && reply.retryAfterMs === undefined) throw new InternalFault(String(body.error?.message));
  if (reply.status < 500 && body.error && ![...PASSING_CODES, INTERNAL_ERROR].includes(code))
    throw new RpcError(method, code, String(body.error.message));
  if (reply.status === 200 && "result" in body) return body.result;
  const what = body.error ? `is unhealthy or behind (${code})` : `gave no usable reply (HTTP ${reply.status})`;
  throw new PassingFault(
    "UPSTREAM_UNAVAILABLE",
    what,
    TRY_AGAIN,
    code === SLOT_NOT_REACHED ? SLOT_MS : reply.retryAfterMs,
  );
}

/** One request to one endpoint. Integers in the result are bigints. */
export async function exchange(endpoint: Endpoint, method: string, params: unknown, wait: Wait): Promise<unknown> {
  const body = stringifyJsonWithBigInts({ jsonrpc: "2.0", id: 1, method, params });
  // A third of the wait leaves time to try elsewhere when a node hangs.
  const timeoutMs = Math.max(1000, timeLeft(wait) / 3);
  try {
    const ask = async (): Promise<unknown> => resultOf(method, await endpoint.post(method, body, timeoutMs, wait));
    return await traced(`rpc ${method}`, ask, { "rpc.method": method });
  } catch (error) {
    throw error instanceof HttpFailure ? new PassingFault("UPSTREAM_UNAVAILABLE", error.message, TRY_AGAIN) : error;
  }
}
