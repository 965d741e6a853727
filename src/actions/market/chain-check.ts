import { type Chain, Connection } from "../../chain/rpc/connection.ts";
import { httpEndpoint } from "../../chain/rpc/endpoint.ts";
import { type Attempt, attempt } from "../../core/attempt.ts";
import { PurserError } from "../../core/errors.ts";
import { type Network, PUBLIC_RPC_URLS } from "../../core/networks.ts";
import type { ServiceCall, Services } from "../../core/services.ts";
import { getTokenMetadata, type TokenMetadata } from "../../tools/metaplex/token-metadata.ts";
import { getToken, type Token } from "../../tools/token/tokens.ts";
import type { Context } from "../context.ts";

export interface MintReading {
  network: Network;
  chain: Chain;
  token: Token;
  metadata: TokenMetadata | undefined;
}

export interface MintReadings {
  mainnet: Attempt<MintReading>;
  /** The wallet's own network, when that is not mainnet. */
  own?: Attempt<MintReading>;
}

const mainnetConnections = new WeakMap<Services, Connection>();

/** A second, read-only connection, for a wallet that is on another network. */
async function mainnetChain(call: ServiceCall, { protocols }: Chain): Promise<Chain> {
  const { services } = call;
  const { mainnetRpcUrls } = services.settings;
  const urls = mainnetRpcUrls.length > 0 ? mainnetRpcUrls : [new URL(PUBLIC_RPC_URLS.mainnet)];
  const connection =
    mainnetConnections.get(services) ??
    new Connection(
      urls.map((url) => httpEndpoint(url)),
      "mainnet",
      protocols,
    );
  mainnetConnections.set(services, connection);
  const chain = connection.chain(call);
  const { network } = await chain.cluster();
  if (network === "mainnet") return chain;
  throw new PurserError("INVALID_SETTING", `The node serves ${network}, not mainnet.`, "Correct MAINNET_RPC_URL.");
}

/** The node's own errors point to RPC_URL, which is not the setting at fault here. */
export function onMainnetNode(error: PurserError): PurserError {
  return new PurserError(error.code, error.message, error.remedy.replace(/\bRPC_URL/, "MAINNET_RPC_URL"));
}

async function readMint(chain: Chain, mint: string): Promise<MintReading> {
  const metadata = (await getTokenMetadata(chain, [mint])).get(mint);
  return { network: (await chain.cluster()).network, chain, token: await getToken(chain, mint), metadata };
}

/** One address can hold different mints on different clusters, so each reading keeps its network. */
export async function readMintEverywhere(context: Context, mint: string): Promise<MintReadings> {
  const own = attempt(context, () => readMint(context.chain, mint));
  // Cancellation rejects it, perhaps before it is awaited.
  own.catch(() => {});
  const cluster = await attempt(context, () => context.chain.cluster());
  // A wallet whose own mainnet node is down is not moved to a public one unasked.
  if ((cluster.value?.network ?? context.settings.network ?? "mainnet") === "mainnet") return { mainnet: await own };
  const mainnet = await attempt(context, async (brief) => readMint(await mainnetChain(brief, context.chain), mint));
  return { mainnet: mainnet.failure ? { failure: onMainnetNode(mainnet.failure) } : mainnet, own: await own };
}
