import { type Wait, within } from "../../core/deadline.ts";
import type { HttpReply } from "../../core/http.ts";
import { Pace } from "../../core/pace.ts";
import { type Asked, join } from "./joining.ts";

// The public endpoints allow 100 requests in 10 s, and 40 of one method. Status polls pace themselves at 34.
const WINDOW_MS = 10_000;
const MOST_IN_ALL = 62;
const MOST_OF_A_METHOD = 38;
/** Long enough for calls made together to be joined. */
const GATHER_MS = 10;
/** A blockhash is running out while these wait. */
const URGENT = ["sendTransaction", "getLatestBlockhash"];

export type Send = (body: string, timeoutMs: number, signal?: AbortSignal) => Promise<HttpReply>;

interface Waiting extends Asked {
  timeoutMs: number;
  signal: AbortSignal;
  resolve(reply: Promise<HttpReply>): void;
}

/** Keeps one process's requests inside the public limits, and makes as few of them as it can. */
export class PublicQueue {
  private readonly send: Send;
  private readonly all = new Pace(MOST_IN_ALL, WINDOW_MS);
  private readonly byMethod = new Map<string, Pace>();
  private waiting: Waiting[] = [];
  private timer?: NodeJS.Timeout;

  constructor(send: Send) {
    this.send = send;
  }

  post(method: string, body: string, timeoutMs: number, wait: Wait): Promise<HttpReply> {
    const { signal } = wait;
    // Never queued, so that a burst of other work cannot delay a confirmation.
    if (method === "getSignatureStatuses") return this.send(body, timeoutMs, signal);
    const reply = new Promise<HttpReply>((resolve) => this.waiting.push({ method, body, timeoutMs, signal, resolve }));
    this.timer ??= setTimeout(() => this.serve(), GATHER_MS);
    return within(reply, wait);
  }

  private serve(): void {
    this.waiting = this.waiting.filter(({ signal }) => !signal.aborted);
    for (let next = this.next(); next; next = this.next()) this.go(next);
    this.timer = this.waiting.length > 0 ? setTimeout(() => this.serve(), GATHER_MS) : undefined;
  }

  private next(): Waiting | undefined {
    if (this.all.delayMs() > 0) return undefined;
    const ready = this.waiting.filter(({ method }) => this.paceOf(method).delayMs() === 0);
    return ready.find(({ method }) => URGENT.includes(method)) ?? ready[0];
  }

  private go(first: Waiting): void {
    const { body, members, replyTo } = join(first, this.waiting);
    this.waiting = this.waiting.filter((request) => !members.includes(request));
    const paces = [this.all, this.paceOf(first.method)];
    const giveBacks = paces.map((pace) => pace.book());
    const timeoutMs = Math.max(...members.map((member) => member.timeoutMs));
    // One caller's giving up must not end a request that others share.
    const reply = this.send(body, timeoutMs, members.length === 1 ? first.signal : undefined).finally(() => {
      // The node counts from when it arrived, which may have been as late as now.
      for (const giveBack of giveBacks) giveBack();
      for (const pace of paces) pace.book();
    });
    for (const member of members) member.resolve(reply.then((whole) => replyTo(member, whole)));
  }

  private paceOf(method: string): Pace {
    const pace = this.byMethod.get(method) ?? new Pace(MOST_OF_A_METHOD, WINDOW_MS);
    this.byMethod.set(method, pace);
    return pace;
  }
}
