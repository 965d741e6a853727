import { parseJsonWithBigInts, stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import { messageOf, PurserError } from "../../core/errors.ts";
import { failureReply, RpcFailure } from "../failure.ts";

/** Gives the reply to one JSON-RPC request. */
export type Answer = (body: string) => Promise<string>;

const MAX_BATCH = 256;

async function answerOne(request: unknown, answer: Answer): Promise<string> {
  try {
    return await answer(stringifyJsonWithBigInts(request));
  } catch (error) {
    const message = error instanceof PurserError ? `${error.message} ${error.remedy}` : messageOf(error);
    return failureReply(Object(request).id, new RpcFailure(-32603, message));
  }
}

/** Answers a request, or a batch of them in order. Never throws. */
export async function answerBody(body: string, answer: Answer): Promise<string> {
  let parsed: unknown;
  try {
    parsed = parseJsonWithBigInts(body);
  } catch {
    return failureReply(null, new RpcFailure(-32700, "Parse error"));
  }
  if (!Array.isArray(parsed)) return answerOne(parsed, answer);
  if (parsed.length === 0 || parsed.length > MAX_BATCH)
    return failureReply(null, new RpcFailure(-32600, `A batch holds 1 to ${MAX_BATCH} requests`));
  const replies: string[] = [];
  for (const request of parsed) replies.push(await answerOne(request, answer));
  return `[${replies.join(",")}]`;
}
