import type { Chain } from "../../chain/rpc/connection.ts";
import type { Amount } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import type { Network } from "../../core/networks.ts";
import { assertTransferable } from "../token/token-transfer.ts";
import { getToken, toTokenUnits } from "../token/tokens.ts";
import { type Funding, readFunding } from "./funding.ts";
import { type Pair, readPair } from "./pair.ts";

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

function assertMainnet(network: Network): void {
  if (network === "mainnet") return;
  throw new PurserError(
    "UNSUPPORTED",
    `Jupiter runs only on mainnet, and this wallet is on ${network === "unknown" ? "another cluster" : network}.`,
    "get_swap_quote shows mainnet's price from here. To trade, the owner must set SOLANA_NETWORK=mainnet.",
  );
}

/** Refuses what cannot work, before any service is asked. */
export async function readSwapRequest(
  { chain, wallet: getWallet }: { chain: Chain; wallet(): Promise<string> },
  input: SwapArguments,
): Promise<SwapRequest> {
  assertMainnet((await chain.cluster()).network);
  const [wallet, pair] = await Promise.all([getWallet(), readPair(input, (mint) => getToken(chain, mint))]);
  for (const { token } of [pair.from, pair.to]) assertTransferable(token);
  const least = input.minReceived ? toTokenUnits(input.minReceived, pair.to.token) : 0n;
  const funding = await readFunding(chain, wallet, pair.from, input.amount);
  return { ...pair, wallet, funding, least, slippageBps: input.slippageBps };
}
