import { parseJsonWithBigInts, stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import type { WebSocket } from "ws";
import { messageOf } from "../../core/errors.ts";
import { failureReply, INVALID_PARAMS, RpcFailure } from "../failure.ts";
import { type Answer, answerBody } from "./batch.ts";

const POLL_MS = 100;
const MAX_SUBSCRIPTIONS = 1000;

type Call = <Result>(method: string, ...params: unknown[]) => Promise<Result>;
/** Gives what to notify of, or undefined while there is nothing new. */
type Poll = () => Promise<object | undefined>;
type Reading<Value> = { context: object; value: Value };

/** They poll, because another process may be the one that changes the chain. Each checks its parameters first. */
const SUBJECTS: Record<string, (call: Call, params: unknown[]) => Promise<Poll>> = {
  async signature(call, [signature]) {
    const poll: Poll = async () => {
      const { context, value } = await call<Reading<({ err: unknown } | null)[]>>("getSignatureStatuses", [signature]);
      return value[0] ? { context, value: { err: value[0].err } } : undefined;
    };
    await poll();
    return poll;
  },
  async slot(call) {
    let last = await call<bigint>("getSlot");
    return async () => {
      const parent = last;
      last = await call<bigint>("getSlot");
      return last === parent ? undefined : { slot: last, parent, root: last };
    };
  },
  async account(call, params) {
    const read = (): Promise<Reading<unknown>> => call("getAccountInfo", ...params);
    let last = stringifyJsonWithBigInts((await read()).value);
    return async () => {
      const [before, reading] = [last, await read()];
      last = stringifyJsonWithBigInts(reading.value);
      return last === before ? undefined : { ...reading, value: reading.value ?? CLOSED };
    };
  },
};
/** How a node tells of an account that is gone. */
const CLOSED = { lamports: 0, owner: "1".repeat(32), data: ["", "base64"], executable: false, rentEpoch: 0, space: 0 };

/** Serves one WebSocket's subscriptions until it closes. */
export function serveSubscriptions(socket: WebSocket, answer: Answer): void {
  const subscriptions = new Map<number, { subject: string; poll: Poll }>();
  let lastId = 0;
  const send = (fields: object): void => socket.send(stringifyJsonWithBigInts({ jsonrpc: "2.0", ...fields }));
  const call: Call = async (method, ...params) => {
    const reply = await answerBody(stringifyJsonWithBigInts({ id: 1, method, params }), answer);
    const { result, error } = Object(parseJsonWithBigInts(reply));
    if (error) throw new RpcFailure(Number(error.code), error.message);
    return result;
  };

  async function run(method: unknown, params: unknown): Promise<number | boolean> {
    const [, subject = "", verb] = /^(signature|slot|account)(Subscribe|Unsubscribe)$/.exec(String(method)) ?? [];
    const start = SUBJECTS[subject];
    if (!start) throw new RpcFailure(-32601, "Method not found");
    if (!Array.isArray(params)) throw new RpcFailure(INVALID_PARAMS, "`params` should be an array");
    if (verb === "Unsubscribe") return subscriptions.delete(Number(params[0]));
    const poll = await start(call, params);
    if (subscriptions.size >= MAX_SUBSCRIPTIONS)
      throw new RpcFailure(INVALID_PARAMS, `Too many subscriptions; max ${MAX_SUBSCRIPTIONS}`);
    subscriptions.set(++lastId, { subject, poll });
    return lastId;
  }

  async function receive(text: string): Promise<void> {
    let id: unknown = null;
    try {
      const request = Object(parseJsonWithBigInts(text));
      id = request.id;
      // A request with no id, such as a client's ping, gets no reply.
      if (id !== undefined) send({ result: await run(request.method, request.params ?? []), id });
    } catch (error) {
      socket.send(failureReply(id, error instanceof RpcFailure ? error : new RpcFailure(-32700, messageOf(error))));
    }
  }

  async function notify(): Promise<void> {
    for (const [subscription, { subject, poll }] of subscriptions) {
      // A read that fails is made again on the next round.
      const result = await poll().catch(() => undefined);
      if (!result) continue;
      send({ method: `${subject}Notification`, params: { result, subscription } });
      if (subject === "signature") subscriptions.delete(subscription);
    }
    if (socket.readyState === socket.OPEN) setTimeout(notify, POLL_MS).unref();
  }

  socket.on("message", (data) => void receive(String(data)));
  socket.on("error", () => socket.terminate()).on("close", () => subscriptions.clear());
  void notify();
}
