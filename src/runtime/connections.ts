import type { Protocols } from "../chain/protocols.ts";
import { type Chain, Connection } from "../chain/rpc/connection.ts";
import { type Endpoint, httpEndpoint } from "../chain/rpc/endpoint.ts";
import { TransactionCache } from "../chain/transaction-cache.ts";
import type { Wait } from "../core/deadline.ts";
import { PurserError } from "../core/errors.ts";
import { PUBLIC_RPC_URLS, type PublicNetwork } from "../core/networks.ts";
import type { Settings } from "../core/settings.ts";

/** The wallet's own connection, which alone signs, and one for reading each public cluster. */
export class Connections {
  readonly own: Connection;
  private readonly settings: Settings;
  private readonly protocols: Protocols;
  private readonly cache: TransactionCache;
  private readonly others = new Map<PublicNetwork, Connection>();

  constructor(settings: Settings, protocols: Protocols, sandbox: Endpoint | undefined) {
    this.settings = settings;
    this.protocols = protocols;
    this.cache = new TransactionCache(settings.home);
    const endpoints = sandbox ? [sandbox] : settings.rpcUrls.map((url) => httpEndpoint(url, settings.publicLimits));
    // The sandbox's history is on this disk already.
    this.own = new Connection(endpoints, settings.network, protocols, { cache: sandbox ? undefined : this.cache });
  }

  /** A chain that has proved to be this network. A wallet's own node is never swapped for a public one. */
  async chainOn(network: PublicNetwork, wait: Wait): Promise<Chain> {
    const own = this.own.chain(wait);
    const isOwn = (this.settings.network ?? (await own.cluster()).network) === network;
    const chain = isOwn ? own : this.other(network).chain(wait);
    const served = (await chain.cluster()).network;
    if (served === network) return chain;
    const remedy = `Correct ${isOwn ? "RPC_URL" : settingOf(network)}.`;
    throw new PurserError("INVALID_SETTING", `The node serves ${served}, not ${network}.`, remedy);
  }

  close(): void {
    this.cache.close();
  }

  private other(network: PublicNetwork): Connection {
    const known = this.others.get(network);
    if (known) return known;
    const given = this.settings[`${network}RpcUrls`];
    const endpoints = (given.length > 0 ? given : [new URL(PUBLIC_RPC_URLS[network])]).map((url) => httpEndpoint(url));
    const connection = new Connection(endpoints, network, this.protocols, {
      cache: this.cache,
      setting: settingOf(network),
    });
    this.others.set(network, connection);
    return connection;
  }
}

const settingOf = (network: PublicNetwork): string => `${network.toUpperCase()}_RPC_URL`;
