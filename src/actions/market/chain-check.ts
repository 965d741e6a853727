import type { Chain } from "../../chain/rpc/connection.ts";
import { type Attempt, attempt } from "../../core/attempt.ts";
import type { Network } from "../../core/networks.ts";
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
  const mainnet = await attempt(context, async (brief) => readMint(await context.chainOn("mainnet", brief), mint));
  return { mainnet, own: await own };
}
