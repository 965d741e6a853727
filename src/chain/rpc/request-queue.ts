import { type Wait, within } from "../../core/deadline.ts";
import type { HttpReply } from "../../core/http.ts";
import { Pace } from "../../core/pace.ts";
import { isTooManyAccounts, refusalCode } from "./exchange.ts";
import { type Asked, join } from "./joining.ts";

// The public endpoints allow 100 requests in 10 s, and 40 of one method. Status polls pace themselves at 36.
const WINDOW_MS = 10_000;
const MOST_IN_ALL = 62;
const MOST_OF_A_METHOD = 38;
/** The lowest limit that they are known to state. No more than this go before a method's first reply. */
const MOST_UNANSWERED = 10;
/** Long enough for calls made together to be joined. */
const GATHER_MS = 10;
/** A blockhash is running out while these wait. */
const URGENT = ["sendTransaction", "getLatestBlockhash"];

export type Send = (body: string, timeoutMs: number, signal?: AbortSignal) => Promise<HttpReply>;

interface Waiting extends Asked, Pick<Wait, "onQueued"> {
  timeoutMs: number;
  signal: AbortSignal;
  resolve(reply: HttpReply): void;
  reject(error: unknown): void;
}

/**
 * Keeps one process's requests inside an endpoint's limits, and makes as few of them as it can.
 * The limits are those that its replies state for each method, and at a public endpoint also the published ones.
 */
export class RequestQueue {
  private readonly send: Send;
  private readonly all: Pace | undefined;
  private readonly byMethod = new Map<string, Pace>();
  private readonly answered = new Set<string>();
  /** Requests under way that went before their method was known to have a limit. */
  private readonly unpaced = new Map<string, number>();
  private joinsAccounts = true;
  private waiting: Waiting[] = [];
  private timer?: NodeJS.Timeout;

  constructor(send: Send, isPublic: boolean) {
    this.send = send;
    this.all = isPublic ? new Pace(MOST_IN_ALL, WINDOW_MS) : undefined;
  }

  post(method: string, body: string, timeoutMs: number, wait: Wait): Promise<HttpReply> {
    const { signal, onQueued } = wait;
    // Never queued, so that a burst of other work cannot delay a confirmation.
    if (method === "getSignatureStatuses") return this.send(body, timeoutMs, signal);
    if (!this.all && !this.byMethod.has(method)) return this.sendUnpaced(method, body, timeoutMs, signal);
    const reply = new Promise<HttpReply>((resolve, reject) =>
      this.enqueue([{ method, body, timeoutMs, signal, onQueued, resolve, reject }]),
    );
    return within(reply, wait);
  }

  private async sendUnpaced(method: string, body: string, timeoutMs: number, signal: AbortSignal): Promise<HttpReply> {
    const count = (step: number): unknown => this.unpaced.set(method, (this.unpaced.get(method) ?? 0) + step);
    count(1);
    return this.learn(method, await this.send(body, timeoutMs, signal).finally(() => count(-1)));
  }

  private enqueue(requests: Waiting[]): void {
    this.waiting.push(...requests);
    this.timer ??= setTimeout(() => this.serve(), this.all ? GATHER_MS : 0);
  }

  private serve(): void {
    this.waiting = this.waiting.filter(({ signal }) => !signal.aborted);
    for (let next = this.next(); next; next = this.next()) void this.go(next);
    for (const { onQueued } of this.waiting) onQueued?.();
    this.timer = this.waiting.length > 0 ? setTimeout(() => this.serve(), GATHER_MS) : undefined;
  }

  /** What is urgent, else the oldest request of the call that has fewest waiting: a payment overtakes a long read. */
  private next(): Waiting | undefined {
    if (this.all?.delayMs()) return undefined;
    const methods = new Set(this.waiting.map(({ method }) => method));
    const open = [...methods].filter((method) => this.paceOf(method).delayMs() === 0);
    const ready = this.waiting.filter(({ method }) => open.includes(method));
    const backlogs = new Map<AbortSignal, number>();
    for (const { signal } of this.waiting) backlogs.set(signal, (backlogs.get(signal) ?? 0) + 1);
    const rank = ({ method, signal }: Waiting): number => (URGENT.includes(method) ? 0 : (backlogs.get(signal) ?? 0));
    return ready.sort((a, b) => rank(a) - rank(b))[0];
  }

  private async go(first: Waiting): Promise<void> {
    const { method } = first;
    const readsAccounts = method === "getMultipleAccounts";
    const { body, members, replyTo } = join(first, readsAccounts && !this.joinsAccounts ? [] : this.waiting);
    this.waiting = this.waiting.filter((request) => !members.includes(request));
    const paces = [this.all ?? [], this.paceOf(method)].flat();
    const giveBacks = paces.map((pace) => pace.book());
    const timeoutMs = Math.max(...members.map((member) => member.timeoutMs));
    const isJoint = members.length > 1;
    try {
      // One caller's giving up must not end a request that others share.
      const reply = await this.send(body, timeoutMs, isJoint ? undefined : first.signal).finally(() => {
        // The node counts from when it arrived, which may have been as late as now.
        for (const giveBack of giveBacks) giveBack();
        for (const pace of paces) pace.book();
      });
      this.learn(method, reply);
      if (isJoint && readsAccounts && isTooManyAccounts(refusalCode(reply))) {
        this.joinsAccounts = false;
        return this.enqueue(members);
      }
      for (const member of members) member.resolve(replyTo(member, reply));
    } catch (error) {
      for (const member of members) member.reject(error);
    }
  }

  private learn(method: string, reply: HttpReply): HttpReply {
    const { limit, remaining } = reply.methodLimit ?? {};
    // What is gone may have been used by another process at this address.
    if (limit) this.paceOf(method).correct(limit, (remaining ?? limit) - (this.unpaced.get(method) ?? 0));
    else if (this.all && !this.answered.has(method)) this.paceOf(method).correct(MOST_OF_A_METHOD);
    this.answered.add(method);
    return reply;
  }

  private paceOf(method: string): Pace {
    const pace = this.byMethod.get(method) ?? new Pace(MOST_UNANSWERED, WINDOW_MS);
    this.byMethod.set(method, pace);
    return pace;
  }
}
