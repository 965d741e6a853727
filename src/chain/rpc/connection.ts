import { createSolanaRpcFromTransport, type Rpc, type RpcTransport, type SolanaRpcApi } from "@solana/rpc";
import { LRUCache } from "lru-cache";
import { pause, timeLeft, type Wait } from "../../core/deadline.ts";
import { PurserError } from "../../core/errors.ts";
import { isLoopback, type NamedNetwork, type Network, networkOf } from "../../core/networks.ts";
import type { Protocols } from "../protocols.ts";
import type { Endpoint } from "./endpoint.ts";
import { exchange, PassingFault, rateLimited } from "./exchange.ts";

export interface Cluster {
  network: Network;
  genesisHash: string;
  /** What to tell someone whose address is not found, on a chain that is not the real one. */
  unseenNote?: string;
}

/** The chain as one call sees it: every request ends with that call's wait. */
export interface Chain {
  rpc: Rpc<SolanaRpcApi>;
  /** For methods outside the standard API, such as DAS. Integers in the result are bigints. */
  request(method: string, params: unknown): Promise<unknown>;
  cluster(): Promise<Cluster>;
  /** The rent-exempt minimum for an account of this size, as the node gives it. */
  rent(bytes: number): Promise<bigint>;
  /** What Purser knows of the programs on it. */
  protocols: Protocols;
}

interface Node {
  endpoint: Endpoint;
  genesisHash?: string;
  /** Not to be asked before this time. */
  restsUntil: number;
}

const SANDBOX_NOTE =
  "This is Purser's local sandbox, not the real chain, and it has never seen that address. Set SOLANA_NETWORK=mainnet to read the real one.";
const TRIES_PER_NODE = 3;
const RECHECK_CLUSTER_MS = 10_000;
/** Often refused for good, so their 429 does not rest the node. An airdrop is also not safe to repeat. */
const TRIED_ONCE = ["requestAirdrop", "getTokenLargestAccounts"];
/** Their last parameter is a set of options. */
const STATE_READS = ["getBalance", "getMultipleAccounts", "getTokenAccountsByOwner", "simulateTransaction"];
/** Nodes behind one URL lag each other by a few slots. */
const LAG_MS = 5000;

/** A cluster behind one or more endpoints, with failover among those that prove to belong to it. */
export class Connection {
  private readonly declared: NamedNetwork | undefined;
  private readonly protocols: Protocols;
  private readonly nodes: Node[];
  private readonly rents = new LRUCache<number, bigint>({ max: 200, ttl: 600_000 });
  private identity?: Cluster;
  private identifiedAt = Number.NEGATIVE_INFINITY;
  private preferred = 0;
  private floor?: { slot: number; until: number; genesisHash?: string };

  constructor(endpoints: Endpoint[], declared: NamedNetwork | undefined, protocols: Protocols) {
    this.nodes = endpoints.map((endpoint) => ({ endpoint, restsUntil: 0 }));
    this.declared = declared;
    this.protocols = protocols;
  }

  chain(wait: Wait): Chain {
    return this.chainOver(this.nodes, wait);
  }

  /** One chain for each endpoint, for a proof whose steps must all come from the same node. */
  eachNode(wait: Wait): Chain[] {
    return this.nodes.map((node) => this.chainOver([node], wait));
  }

  /** For a few seconds, makes a node that has not reached this slot refuse a read, so that we see our own payments. */
  readNoOlderThan(slot: number): void {
    this.floor = { slot, until: performance.now() + LAG_MS, genesisHash: this.identity?.genesisHash };
  }

  /** Throws unless the node is still the cluster that we took it for, and the one that the owner named. */
  async assertCluster(expected: Cluster, wait: Wait): Promise<void> {
    if (performance.now() - this.identifiedAt > RECHECK_CLUSTER_MS) await this.identify(wait);
    if (this.identity?.genesisHash !== expected.genesisHash) {
      throw new PurserError(
        "UPSTREAM_UNAVAILABLE",
        "The node now serves another cluster.",
        "Check RPC_URL and try again.",
      );
    }
    const isOwnCluster = this.declared === "localnet" && expected.network === "unknown";
    if (this.declared && this.declared !== expected.network && !isOwnCluster) {
      const problem = `SOLANA_NETWORK is ${this.declared}, but the node's genesis hash says ${expected.network}.`;
      throw new PurserError("INVALID_SETTING", problem, "Make SOLANA_NETWORK and RPC_URL agree.");
    }
  }

  private chainOver(nodes: Node[], wait: Wait): Chain {
    const request = (method: string, params: unknown): Promise<unknown> => this.request(nodes, method, params, wait);
    const transport = async ({ payload }: { payload: unknown }): Promise<unknown> => {
      const { method, params } = payload as { method: string; params: unknown };
      return { result: await request(method, params) };
    };
    const rpc = createSolanaRpcFromTransport(transport as RpcTransport) as Rpc<SolanaRpcApi>;
    return {
      rpc,
      request,
      protocols: this.protocols,
      // The sandbox can be reset under us, and asking it is free.
      cluster: async () => (this.identity && this.declared !== "sandbox" ? this.identity : this.identify(wait)),
      rent: async (bytes) => {
        const rent = this.rents.get(bytes) ?? (await rpc.getMinimumBalanceForRentExemption(BigInt(bytes)).send());
        if (!this.rents.has(bytes)) this.rents.set(bytes, rent);
        return rent;
      },
    };
  }

  private async identify(wait: Wait): Promise<Cluster> {
    const genesisHash = await this.withFailover(this.members(this.nodes), "getGenesisHash", wait, (node) =>
      this.askGenesis(node, wait),
    );
    const urls = this.nodes.flatMap(({ endpoint }) => endpoint.url ?? []);
    const url = urls.find(({ hostname }) => !isLoopback(hostname)) ?? urls[0];
    this.identity = url
      ? { network: networkOf(genesisHash, url), genesisHash }
      : { network: "sandbox", genesisHash, unseenNote: SANDBOX_NOTE };
    this.identifiedAt = performance.now();
    return this.identity;
  }

  private async askGenesis(node: Node, wait: Wait): Promise<string> {
    const genesisHash = String(await exchange(node.endpoint, "getGenesisHash", [], wait));
    const isNewcomer = node.genesisHash === undefined;
    node.genesisHash = genesisHash;
    if (isNewcomer && this.identity && genesisHash !== this.identity.genesisHash) throw otherCluster();
    return genesisHash;
  }

  private members(nodes: Node[]): Node[] {
    const known = this.identity?.genesisHash;
    return nodes.filter(({ genesisHash }) => !known || !genesisHash || genesisHash === known);
  }

  private async request(nodes: Node[], method: string, params: unknown, wait: Wait): Promise<unknown> {
    if (!this.identity) await this.identify(wait);
    return this.withFailover(this.members(nodes), method, wait, async (node) => {
      if (!node.genesisHash) await this.askGenesis(node, wait);
      if (node.genesisHash !== this.identity?.genesisHash) throw otherCluster();
      return exchange(node.endpoint, method, this.withFloor(method, params), wait);
    });
  }

  private withFloor(method: string, params: unknown): unknown {
    const { floor, identity } = this;
    const applies = floor && performance.now() < floor.until && floor.genesisHash === identity?.genesisHash;
    if (!applies || !STATE_READS.includes(method) || !Array.isArray(params) || typeof params.at(-1) !== "object")
      return params;
    return params.with(-1, { minContextSlot: floor.slot, ...params.at(-1) });
  }

  private async withFailover<T>(
    nodes: Node[],
    method: string,
    wait: Wait,
    ask: (node: Node) => Promise<T>,
  ): Promise<T> {
    const once = TRIED_ONCE.includes(method);
    let triesLeft = once ? 1 : TRIES_PER_NODE * nodes.length;
    for (let failures = 0; ; failures++) {
      const node = this.nextNode(nodes);
      const rest = node.restsUntil - performance.now();
      if (rest >= timeLeft(wait) && rest > 0) throw rateLimited(rest);
      while (node.restsUntil > performance.now()) await pause(node.restsUntil - performance.now(), wait);
      try {
        return await ask(node);
      } catch (error) {
        if (!(error instanceof PassingFault) || once) throw error;
        this.preferred = this.nodes.indexOf(node) + 1;
        // A node that says when to come back is waited for as long as the call may wait.
        if (error.retryAfterMs !== undefined) node.restsUntil = performance.now() + Math.max(error.retryAfterMs, 100);
        else if (--triesLeft === 0) throw error;
        else if (failures >= nodes.length - 1) await pause(Math.min(100 * 2 ** failures, 1000), wait);
      }
    }
  }

  /** The node that last worked, else the next in line, else the one whose rest ends first. */
  private nextNode(nodes: Node[]): Node {
    const now = performance.now();
    const turn = (node: Node): number =>
      (this.nodes.indexOf(node) - this.preferred + this.nodes.length) % this.nodes.length;
    const [next] = nodes.toSorted(
      (a, b) => Math.max(a.restsUntil, now) - Math.max(b.restsUntil, now) || turn(a) - turn(b),
    );
    if (!next) throw otherCluster();
    return next;
  }
}

function otherCluster(): PassingFault {
  return new PassingFault(
    "UPSTREAM_UNAVAILABLE",
    "belongs to another cluster",
    "List only one cluster's endpoints in RPC_URL.",
  );
}
