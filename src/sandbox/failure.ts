import { stringifyJsonWithBigInts } from "@solana/rpc-spec-types";

export const INVALID_PARAMS = -32602;

/** Becomes the `error` of a JSON-RPC reply. */
export class RpcFailure extends Error {
  readonly code: number;
  readonly data: unknown;

  constructor(code: number, message: string, data?: unknown) {
    super(message);
    this.code = code;
    this.data = data;
  }
}

export function failureReply(id: unknown, { code, message, data }: RpcFailure): string {
  return stringifyJsonWithBigInts({ jsonrpc: "2.0", error: { code, message, data }, id: id ?? null });
}

/** An owner's accounts under one token program. */
export interface Holder {
  owner: string;
  program: string;
}

/** Ends a request on the fork, which is run again once mainnet has been asked for these. */
export class NotCopied extends Error {
  readonly addresses: readonly string[];
  readonly holder: Holder | undefined;

  constructor(addresses: readonly string[], holder?: Holder) {
    super("not copied from mainnet yet");
    this.addresses = addresses;
    this.holder = holder;
  }
}
