import { parseJsonWithBigInts, stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import { timeLeft, type Wait } from "../../core/deadline.ts";
import { type ErrorCode, PurserError } from "../../core/errors.ts";
import { HttpFailure, type HttpReply } from "../../core/http.ts";
import { traced } from "../../core/trace.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import type { Endpoint } from "./endpoint.ts";

export const METHOD_NOT_FOUND = -32601;
const PLATFORM_UNSUPPORTED = -32099;
const SLOT_NOT_REACHED = -32016;
const SLOT_MS = 200;
/** Unhealthy, behind, or failing inside: another try or another node may do better. */
const PASSING_CODES = [-32004, -32005, -32014, SLOT_NOT_REACHED, -32019, -32603];
const TRY_AGAIN = "Try again shortly, or check RPC_URL.";

/** The node understood the request and refused it. */
export class RpcError extends PurserError {
  readonly rpcCode: number;

  constructor(method: string, rpcCode: number, message: string) {
    const code =
      rpcCode === METHOD_NOT_FOUND || rpcCode === PLATFORM_UNSUPPORTED ? "UNSUPPORTED" : "UPSTREAM_UNAVAILABLE";
    const problem = `The Solana node refused ${method} (${rpcCode}): ${quoteStranger(message, 240)}.`;
    super(code, problem, "Try again, or set RPC_URL to another node.");
    this.rpcCode = rpcCode;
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

export function rateLimited(retryAfterMs: number): PassingFault {
  const remedy = `Try again in ${Math.ceil(retryAfterMs / 1000)} s, or set RPC_URL to a node of your own.`;
  return new PassingFault("RATE_LIMITED", "is limiting our requests", remedy, retryAfterMs);
}

function parseBody(text: string): { result?: unknown; error?: { code?: unknown; message?: unknown } } {
  try {
    return Object(parseJsonWithBigInts(text));
  } catch {
    return {};
  }
}

function resultOf(method: string, reply: HttpReply): unknown {
  const body = parseBody(reply.text);
  const code = Number(body.error?.code);
  if (reply.status === 429 || code === 429) throw rateLimited(reply.retryAfterMs ?? 1000);
  if (reply.status === 401 || reply.status === 403) {
    throw new PassingFault("UPSTREAM_UNAVAILABLE", `denied access (HTTP ${reply.status})`, "Check the key in RPC_URL.");
  }
  if (reply.status < 500 && body.error && !PASSING_CODES.includes(code))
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
