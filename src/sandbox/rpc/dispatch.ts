import { stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import { messageOf, PurserError } from "../../core/errors.ts";
import { parseExactJson } from "../../core/exact-json.ts";
import type { Bank } from "../bank.ts";
import { failureReply, INVALID_PARAMS, NotCopied, RpcFailure } from "../failure.ts";
import { accountMethods } from "./accounts.ts";
import { clusterMethods } from "./cluster.ts";
import { executionMethods } from "./execution.ts";
import { historyMethods } from "./history.ts";
import type { Method } from "./method.ts";

/** Runs work on the chain inside one database transaction. */
type WithBank = (writes: boolean, work: (bank: Bank) => unknown) => unknown;

let methods: Map<string, Method> | undefined;

function findMethod(name: unknown): Method {
  if (typeof name !== "string") throw new RpcFailure(-32600, "Invalid request");
  methods ??= new Map(
    Object.entries({ ...clusterMethods(), ...accountMethods(), ...executionMethods(), ...historyMethods() }),
  );
  const method = methods.get(name);
  if (!method) throw new RpcFailure(-32601, "Method not found");
  return method;
}

function parseRequest(body: string): { id?: unknown; method?: unknown; params?: unknown } {
  try {
    return Object(parseExactJson(body));
  } catch {
    throw new RpcFailure(-32700, "Parse error");
  }
}

function requireContextSlot({ now }: Bank, params: unknown[]): void {
  const wanted: unknown = Object(params.at(-1)).minContextSlot;
  if (typeof wanted === "bigint" && wanted > now.slot) {
    throw new RpcFailure(-32016, "Minimum context slot has not been reached", { contextSlot: now.slot });
  }
}

export function dispatch(body: string, withBank: WithBank): string {
  let id: unknown = null;
  try {
    const request = parseRequest(body);
    id = request.id ?? null;
    const method = findMethod(request.method);
    const params = request.params ?? [];
    if (!Array.isArray(params)) throw new RpcFailure(INVALID_PARAMS, "`params` should be an array");
    const result = withBank(method.writes ?? false, (bank) => {
      requireContextSlot(bank, params);
      return method.run(bank, params);
    });
    return stringifyJsonWithBigInts({ jsonrpc: "2.0", result, id });
  } catch (error) {
    if (error instanceof NotCopied) throw error;
    // Already worded for the user, with a remedy that an RPC error would lose.
    if (error instanceof PurserError) throw error;
    return failureReply(id, error instanceof RpcFailure ? error : new RpcFailure(-32603, messageOf(error)));
  }
}
