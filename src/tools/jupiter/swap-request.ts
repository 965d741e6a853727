import type { Chain } from "../../chain/rpc/connection.ts";
import type { Amount } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { resolveToken } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import type { Settings } from "../../core/settings.ts";
import { assertTransferable } from "../token/token-transfer.ts";
import { getToken, toTokenUnits } from "../token/tokens.ts";
import { type Funding, readFunding } from "../trade/funding.ts";
import { type Pair, readPair } from "../trade/pair.ts";

export interface SwapArguments {
  from: string;
  to: string;
  amount: Amount;
  slippageBps: number;
  minReceived?: Amount;
}

/** A swap that the wallet can pay for, in base units. */
export interface SwapRequest extends Pair {
  wallet: string;
  funding: Funding;
  slippageBps: number;
  /** The least that the caller will take. */
  least: bigint;
}

function assertJupiterRuns(network: Network, { sandboxFork }: Settings): void {
  if (network === "mainnet" || (network === "sandbox" && sandboxFork)) return;
  throw new PurserError(
    "UNSUPPORTED",
    `Jupiter runs only on mainnet, and this wallet is on ${network === "unknown" ? "another cluster" : network}.`,
    "get_swap_quote shows mainnet's price from here. To trade, the owner must set SOLANA_NETWORK=mainnet, or PURSER_SANDBOX_FORK=true to rehearse on the sandbox.",
  );
}

/** Refuses what cannot work, before any service is asked. */
export async function readSwapRequest(
  { chain, settings, wallet: getWallet }: { chain: Chain; settings: Settings; wallet(): Promise<string> },
  input: SwapArguments,
): Promise<SwapRequest> {
  const { network } = await chain.cluster();
  assertJupiterRuns(network, settings);
  // The policy and the fingerprint know only this network's symbols.
  const named = { from: resolveToken(network, input.from), to: resolveToken(network, input.to) };
  const [wallet, pair] = await Promise.all([getWallet(), readPair(named, (mint) => getToken(chain, mint))]);
  for (const { token } of [pair.from, pair.to]) assertTransferable(token);
  const least = input.minReceived ? toTokenUnits(input.minReceived, pair.to.token) : 0n;
  const funding = await readFunding(chain, wallet, pair.from, input.amount);
  return { ...pair, wallet, funding, least, slippageBps: input.slippageBps };
}
