import { setImmediate as nextTurn } from "node:timers/promises";
import type { Chain } from "../chain/rpc/connection.ts";
import type { Endpoint } from "../chain/rpc/endpoint.ts";
import type { Wait } from "../core/deadline.ts";
import type { HttpReply } from "../core/http.ts";
import type { Settings } from "../core/settings.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";

/** The sandbox as one more RPC endpoint, loaded on first use. */
export class LazySandbox implements Endpoint {
  private readonly home: string;
  private opened?: Promise<Sandbox>;
  private readonly forkOf: ((wait: Wait) => Promise<Chain>) | undefined;

  constructor({ home, sandboxFork }: Settings, mainnet: (wait: Wait) => Promise<Chain>) {
    this.forkOf = sandboxFork ? mainnet : undefined;
    this.home = home;
  }

  open(): Promise<Sandbox> {
    this.opened ??= import("../sandbox/sandbox.ts").then(({ Sandbox }) => new Sandbox(this.home));
    return this.opened;
  }

  async post(_method: string, body: string, _timeoutMs: number, wait: Wait): Promise<HttpReply> {
    return { status: 200, text: await this.answer(body, wait) };
  }

  async answer(body: string, wait: Wait): Promise<string> {
    // It answers synchronously, so a long batch would otherwise hold up timers and other calls.
    await nextTurn();
    const sandbox = await this.open();
    wait.signal.throwIfAborted();
    const { forkOf } = this;
    return forkOf ? sandbox.handleAsFork(body, () => forkOf(wait)) : sandbox.handle(body);
  }

  async close(): Promise<void> {
    (await this.opened)?.close();
  }
}
