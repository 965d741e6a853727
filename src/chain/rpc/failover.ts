import { pause, timeLeft, type Wait } from "../../core/deadline.ts";
import { NotOffered, PassingFault, rateLimited } from "./exchange.ts";
import type { RpcNode } from "./node.ts";

const TRIES_PER_NODE = 3;
/** Often refused for good, so their 429 is not waited out. An airdrop is also not safe to repeat. */
const TRIED_ONCE = ["requestAirdrop", "getTokenLargestAccounts"];

/** Chooses which node to ask, and asks again after a fault that may pass. */
export class Failover {
  /** Nodes that have failed, the latest last. They are asked after the others. */
  private failed: RpcNode[] = [];

  async ask<T>(nodes: RpcNode[], method: string, wait: Wait, ask: (node: RpcNode) => Promise<T>): Promise<T> {
    const once = TRIED_ONCE.includes(method);
    let triesLeft = TRIES_PER_NODE * nodes.length;
    for (let failures = 0, offering = nodes; ; failures++) {
      const node = this.next(offering, method);
      const rest = node.restMs(method);
      if (rest >= timeLeft(wait) && rest > 0) throw rateLimited(rest);
      while (node.restMs(method) > 0) await pause(Math.ceil(node.restMs(method)), wait);
      try {
        return await ask(node);
      } catch (error) {
        if (error instanceof NotOffered && offering.length > 1) {
          offering = offering.filter((other) => other !== node);
          continue;
        }
        if (!(error instanceof PassingFault) || once) throw error;
        this.failed = [...this.failed.filter((other) => other !== node), node];
        // A node that says when to come back is waited for as long as the call may wait.
        if (error.retryAfterMs !== undefined) node.rest(method, error);
        else if (--triesLeft === 0) throw error;
        else if (failures >= offering.length - 1) await pause(Math.min(100 * 2 ** failures, 1000), wait);
      }
    }
  }

  /** The one whose rest ends first, else the one that failed longest ago. */
  private next(nodes: RpcNode[], method: string): RpcNode {
    const [next] = nodes.toSorted(
      (a, b) => a.restMs(method) - b.restMs(method) || this.failed.indexOf(a) - this.failed.indexOf(b),
    );
    return next as RpcNode;
  }
}
