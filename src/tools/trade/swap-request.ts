import type { Chain } from "../../chain/rpc/connection.ts";
import { type Amount, formatSol, max } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { asSpent, resolveToken, type Units } from "../../core/known-tokens.ts";
import { assertTransferable } from "../token/token-transfer.ts";
import { formatTokens, getToken, toTokenUnits } from "../token/tokens.ts";
import { type Funding, readFunding } from "./funding.ts";
import { type Pair, readPair, show } from "./pair.ts";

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

/** Two tokens that can be moved on the wallet's network. `names` are their arguments, for an error. */
export async function readOwnPair(chain: Chain, input: { from: string; to: string }, names?: string): Promise<Pair> {
  const { network } = await chain.cluster();
  // The policy and the fingerprint know only this network's symbols.
  const named = { from: resolveToken(network, input.from), to: resolveToken(network, input.to) };
  const pair = await readPair(named, (mint) => getToken(chain, mint), names);
  for (const { token } of [pair.from, pair.to]) assertTransferable(token);
  return pair;
}

/** Refuses what cannot work, before any service is asked. */
export async function readSwapRequest(
  { chain, wallet: getWallet }: { chain: Chain; wallet(): Promise<string> },
  input: SwapArguments,
): Promise<SwapRequest> {
  const [wallet, pair] = await Promise.all([getWallet(), readOwnPair(chain, input)]);
  const least = input.minReceived ? toTokenUnits(input.minReceived, pair.to.token) : 0n;
  const funding = await readFunding(chain, wallet, pair.from, input.amount);
  return { ...pair, wallet, funding, least, slippageBps: input.slippageBps };
}

/**
 * The least that the caller and the owner will take, which the quote must reach. `rentFromOutput` is added to an
 * approved minimum, which is net of it.
 */
export function leastAcceptable(
  { to, least: asked }: Pick<SwapRequest, "to" | "least">,
  expected: bigint,
  approvedReceives: Units | undefined,
  rentFromOutput: bigint,
  subject = "The swap",
): bigint {
  const agreed = approvedReceives?.[asSpent(to.id)];
  const approved = agreed === undefined ? 0n : agreed + rentFromOutput;
  if (expected >= max(asked, approved)) return max(asked, approved);
  const gives = `${subject} now gives ${show(expected, to)}, under`;
  if (asked >= approved)
    throw new PurserError(
      "PRICE_MOVED",
      `${gives} minReceived (${formatTokens(asked, to.token)}).`,
      "Wait, or ask the user for a lower minimum.",
    );
  throw new PurserError(
    "PRICE_MOVED",
    `${gives} the ${formatTokens(approved, to.token)} that the owner approved.`,
    "That approval is over. Repeat the call to ask for one at the new price.",
  );
}

export function assertWorthwhile(minimum: bigint, rentFromOutput: bigint): void {
  if (minimum > rentFromOutput) return;
  const rent = rentFromOutput > 0n ? ` after ${formatSol(rentFromOutput)} SOL of rent` : "";
  throw new PurserError(
    "INVALID_INPUT",
    `This swap could return nothing${rent}.`,
    "Swap more, or allow less slippage.",
  );
}
