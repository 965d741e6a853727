import type { Wait } from "../../core/deadline.ts";
import { InFlight } from "../../core/in-flight.ts";
import { Pace } from "../../core/pace.ts";
import type { Endpoint } from "./endpoint.ts";
import { AccessDenied, exchange, isTooManyAccounts, NotOffered, type PassingFault, RpcError } from "./exchange.ts";

/** The caps on `getMultipleAccounts` that are tried in turn, below the usual 100. */
const SMALLER_PAGES = [50, 20, 10, 5, 2, 1];
const SHORTEST_REST_MS = 100;

interface AccountsReply {
  context: { slot: bigint };
  value: unknown[];
}

/** One endpoint, and what its replies have taught us about it. */
export class RpcNode {
  readonly endpoint: Endpoint;
  genesisHash?: string;
  private readonly rests = new Pace(Number.POSITIVE_INFINITY);
  private readonly identifying = new InFlight<void, string>();
  private mostAccounts = Number.POSITIVE_INFINITY;

  constructor(endpoint: Endpoint) {
    this.endpoint = endpoint;
  }

  /** Milliseconds until the node may be asked this method again. */
  restMs(method: string): number {
    return this.rests.restMs(method);
  }

  /** Rate limits are counted by method, so a long history read must not hold up a payment. */
  rest(method: string, { code, retryAfterMs = 0 }: PassingFault): void {
    this.rests.rest(Math.max(retryAfterMs, SHORTEST_REST_MS), code === "RATE_LIMITED" ? method : undefined);
  }

  askGenesis(wait: Wait): Promise<string> {
    return this.identifying.share(undefined, wait, async () =>
      String(await exchange(this.endpoint, "getGenesisHash", [], wait)),
    );
  }

  async ask(method: string, params: unknown, wait: Wait): Promise<unknown> {
    try {
      if (method !== "getMultipleAccounts") return await exchange(this.endpoint, method, params, wait);
      const [addresses, ...options] = params as [string[], ...unknown[]];
      return await this.readAccounts(addresses, options, this.mostAccounts, wait);
    } catch (error) {
      if (!(error instanceof AccessDenied)) throw error;
      // A bad key and a withheld method get the same status. Only with the second does another method still work.
      await this.askGenesis(wait);
      throw new NotOffered(method);
    }
  }

  /** The first page goes alone until its size is known to be taken, so that a refusal is met once. */
  private async readAccounts(addresses: string[], options: unknown[], size: number, wait: Wait): Promise<unknown> {
    const read = (start: number): Promise<AccountsReply> => {
      const params = [addresses.slice(start, start + size), ...options];
      return exchange(this.endpoint, "getMultipleAccounts", params, wait) as Promise<AccountsReply>;
    };
    try {
      const first = read(0);
      if (size < this.mostAccounts) {
        await first;
        this.mostAccounts = Math.min(this.mostAccounts, size);
      }
      if (addresses.length <= size) return await first;
      const others = Array.from({ length: Math.ceil(addresses.length / size) - 1 }, (_, page) => (page + 1) * size);
      const pages = await Promise.all([first, ...others.map(read)]);
      const { context } = pages.reduce((oldest, page) => (page.context.slot < oldest.context.slot ? page : oldest));
      return { context, value: pages.flatMap(({ value }) => value) };
    } catch (error) {
      const smaller = SMALLER_PAGES.find((most) => most < Math.min(size, addresses.length));
      if (!smaller || !(error instanceof RpcError && isTooManyAccounts(error.rpcCode))) throw error;
      return this.readAccounts(addresses, options, Math.min(smaller, this.mostAccounts), wait);
    }
  }
}
