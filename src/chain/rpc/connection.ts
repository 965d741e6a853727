import { createSolanaRpcFromTransport, type Rpc, type RpcTransport, type SolanaRpcApi } from "@solana/rpc";
import { LRUCache } from "lru-cache";
import type { Wait } from "../../core/deadline.ts";
import { PurserError } from "../../core/errors.ts";
import { InFlight } from "../../core/in-flight.ts";
import { isLoopback, type NamedNetwork, type Network, networkOf } from "../../core/networks.ts";
import type { Protocols } from "../protocols.ts";
import type { TransactionCache } from "../transaction-cache.ts";
import type { Endpoint } from "./endpoint.ts";
import { PassingFault } from "./exchange.ts";
import { Failover } from "./failover.ts";
import { RpcNode } from "./node.ts";
import { type Listed, TransactionReader, type TransactionReply } from "./transactions.ts";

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
  /** A confirmed transaction, or undefined if the node has no full record of it. None is asked for twice. */
  transaction(listed: Listed): Promise<TransactionReply | undefined>;
  /** The rent-exempt minimum for an account of this size, as the node gives it. */
  rent(bytes: number): Promise<bigint>;
  /** The same chain under another wait, for a part of the call that may take only so long. */
  during(wait: Wait): Chain;
  /** What Purser knows of the programs on it. */
  protocols: Protocols;
}

interface ConnectionOptions {
  cache?: TransactionCache;
  /** The setting that names the endpoints, for errors to point to, where it is not `RPC_URL`. */
  setting?: string;
}

const SANDBOX_NOTE =
  "This is Purser's local sandbox, not the real chain, and it has never seen that. To look there, give a reading tool network: mainnet. Signing there needs SOLANA_NETWORK=mainnet.";
const RECHECK_CLUSTER_MS = 10_000;
/** Their last parameter is a set of options. */
const STATE_READS = ["getBalance", "getMultipleAccounts", "getTokenAccountsByOwner", "simulateTransaction"];
/** Nodes behind one URL lag each other by a few slots. */
const LAG_MS = 5000;

/** A cluster behind one or more endpoints, with failover among those that prove to belong to it. */
export class Connection {
  private readonly declared: NamedNetwork | undefined;
  private readonly protocols: Protocols;
  private readonly setting: string | undefined;
  private readonly nodes: RpcNode[];
  private readonly rents = new LRUCache<number, bigint>({ max: 200, ttl: 600_000 });
  private readonly failover = new Failover();
  private readonly identifying = new InFlight<void, Cluster>();
  private readonly askingRent = new InFlight<number, bigint>();
  private readonly transactions: TransactionReader;
  private identity?: Cluster;
  private identifiedAt = Number.NEGATIVE_INFINITY;
  private floor?: { slot: number; until: number; genesisHash?: string };

  constructor(
    endpoints: Endpoint[],
    declared: NamedNetwork | undefined,
    protocols: Protocols,
    { cache, setting }: ConnectionOptions = {},
  ) {
    this.nodes = endpoints.map((endpoint) => new RpcNode(endpoint));
    this.transactions = new TransactionReader(cache);
    this.declared = declared;
    this.protocols = protocols;
    this.setting = setting;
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

  private chainOver(nodes: RpcNode[], wait: Wait): Chain {
    const request = (method: string, params: unknown): Promise<unknown> => this.request(nodes, method, params, wait);
    const transport = async ({ payload }: { payload: unknown }): Promise<unknown> => {
      const { method, params } = payload as { method: string; params: unknown };
      return { result: await request(method, params) };
    };
    const rpc = createSolanaRpcFromTransport(transport as RpcTransport) as Rpc<SolanaRpcApi>;
    const chain: Chain = {
      rpc,
      request,
      protocols: this.protocols,
      during: (other) => this.chainOver(nodes, other),
      // The sandbox can be reset under us, and asking it is free.
      cluster: async () => (this.identity && this.declared !== "sandbox" ? this.identity : this.identify(wait)),
      transaction: async (listed) => {
        const { genesisHash } = this.identity ?? (await this.identify(wait));
        // A fork on this machine has the genesis hash of the cluster that it copies, but transactions of its own.
        const isLocal = this.nodes.some(({ endpoint }) => isLoopback(endpoint.url?.hostname ?? ""));
        return this.transactions.read(chain, isLocal ? `local ${genesisHash}` : genesisHash, listed, wait);
      },
      rent: async (bytes) =>
        this.rents.get(bytes) ??
        this.askingRent.share(bytes, wait, async () => {
          const rent = await rpc.getMinimumBalanceForRentExemption(BigInt(bytes)).send();
          this.rents.set(bytes, rent);
          return rent;
        }),
    };
    return chain;
  }

  private identify(wait: Wait): Promise<Cluster> {
    return this.identifying.share(undefined, wait, () => this.askCluster(wait));
  }

  private async askCluster(wait: Wait): Promise<Cluster> {
    const genesisHash = await this.ask(this.nodes, "getGenesisHash", wait, (node) => this.askGenesis(node, wait));
    const urls = this.nodes.flatMap(({ endpoint }) => endpoint.url ?? []);
    const url = urls.find(({ hostname }) => !isLoopback(hostname)) ?? urls[0];
    this.identity = url
      ? { network: networkOf(genesisHash, url), genesisHash }
      : { network: "sandbox", genesisHash, unseenNote: SANDBOX_NOTE };
    this.identifiedAt = performance.now();
    return this.identity;
  }

  private async askGenesis(node: RpcNode, wait: Wait): Promise<string> {
    const genesisHash = await node.askGenesis(wait);
    const isNewcomer = node.genesisHash === undefined;
    node.genesisHash = genesisHash;
    if (isNewcomer && this.identity && genesisHash !== this.identity.genesisHash) throw otherCluster();
    return genesisHash;
  }

  private members(nodes: RpcNode[]): RpcNode[] {
    const known = this.identity?.genesisHash;
    const members = nodes.filter(({ genesisHash }) => !known || !genesisHash || genesisHash === known);
    if (members.length === 0) throw otherCluster();
    return members;
  }

  private async request(nodes: RpcNode[], method: string, params: unknown, wait: Wait): Promise<unknown> {
    if (!this.identity) await this.identify(wait);
    return this.ask(nodes, method, wait, async (node) => {
      if (!node.genesisHash) await this.askGenesis(node, wait);
      if (node.genesisHash !== this.identity?.genesisHash) throw otherCluster();
      return node.ask(method, this.withFloor(method, params), wait);
    });
  }

  private async ask<T>(nodes: RpcNode[], method: string, wait: Wait, ask: (node: RpcNode) => Promise<T>): Promise<T> {
    try {
      return await this.failover.ask(this.members(nodes), method, wait, ask);
    } catch (error) {
      if (!this.setting || !(error instanceof PurserError)) throw error;
      throw Object.assign(error, { remedy: error.remedy.replace(/\bRPC_URL/, this.setting) });
    }
  }

  private withFloor(method: string, params: unknown): unknown {
    const { floor, identity } = this;
    const applies = floor && performance.now() < floor.until && floor.genesisHash === identity?.genesisHash;
    if (!applies || !STATE_READS.includes(method) || !Array.isArray(params) || typeof params.at(-1) !== "object")
      return params;
    return params.with(-1, { minContextSlot: floor.slot, ...params.at(-1) });
  }
}

function otherCluster(): PassingFault {
  return new PassingFault(
    "UPSTREAM_UNAVAILABLE",
    "belongs to another cluster",
    "List only one cluster's endpoints in RPC_URL.",
  );
}
