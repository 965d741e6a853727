import type { AddressLookupTableAccount, TransactionInstruction } from "@solana/web3.js";
import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import { asSpent, SOL, spending, type Units, WRAPPED_SOL } from "../../core/known-tokens.ts";
import type { Payment } from "../../core/payments.ts";
import type { ServiceCall } from "../../core/services.ts";
import { associatedAddress } from "../token/token-accounts.ts";
import { formatTokens, type Token } from "../token/tokens.ts";
import { assertCanAdvance } from "../trade/funding.ts";
import { minimumOf, type Side } from "../trade/pair.ts";
import { setupAndCleanup, swapLegs } from "../trade/setup.ts";
import { assertWorthwhile, leastAcceptable, type SwapRequest } from "../trade/swap-request.ts";
import { getBuild } from "./build.ts";
import { checkBuild, checkedTables, type WalletOrder } from "./check-build.ts";
import type { Quote } from "./quote.ts";
import { slippageReaching, withSlippage } from "./route-instruction.ts";

/** Jupiter's own limit first, then a shorter route if that one does not fit in a transaction. */
const ROUTE_SIZES = [undefined, 32];
/** Some exchanges open an account of their own for each new trader, or grow one. */
const MOST_VENUE_RENT = 5_000_000n;

export interface SwapContext extends ServiceCall {
  chain: Chain;
  /** The least that the owner agreed to receive, once approved. */
  approvedReceives?: Units;
}

/** A step of a plan, as the spend path takes it. */
export interface SwapStep {
  instructions: TransactionInstruction[];
  lookupTables: AddressLookupTableAccount[];
  upFront: bigint;
  payments: Payment[];
  exposes: Token[];
  suggestedPrice?: bigint;
  intent: {
    spends: Units;
    receives: Units;
    recipients: "market";
    othersRent: bigint;
  };
}

export interface PlannedSwap {
  step: SwapStep;
  quote: Quote;
  /** What the signed instruction enforces. The slippage is narrower than asked where a minimum needs it. */
  minimum: bigint;
  slippageBps: number;
  rent: bigint;
}

function orderOf({ wallet, from, to, funding, slippageBps }: SwapRequest): WalletOrder {
  const accountOf = ({ token }: Side): string => associatedAddress(wallet, token.address, token.program);
  const mints = { inputMint: from.token.address, outputMint: to.token.address };
  return { ...mints, amount: funding.amount, slippageBps, wallet, source: accountOf(from), destination: accountOf(to) };
}

async function planRoute(request: SwapRequest, context: SwapContext, maxAccounts?: number): Promise<PlannedSwap> {
  const { chain } = context;
  const { wallet, from, to, funding } = request;
  const order = orderOf(request);
  const wrapAndUnwrapSol = from.id !== WRAPPED_SOL && to.id !== WRAPPED_SOL;
  const build = await getBuild(context, order, { taker: wallet, wrapAndUnwrapSol, maxAccounts });
  const stopovers = checkBuild(build, order);
  const [{ setup, cleanup, tokens, rent, upFront }, lookupTables] = await Promise.all([
    setupAndCleanup(chain, wallet, swapLegs(request, funding), stopovers),
    checkedTables(chain, build),
  ]);
  assertCanAdvance(funding, upFront);

  const rentFromOutput = asSpent(to.id) === SOL ? rent : 0n;
  const least = leastAcceptable(request, build.expected, context.approvedReceives, rentFromOutput);
  const slippageBps = slippageReaching(least, build.expected, request.slippageBps) ?? 0;
  const minimum = minimumOf(build.expected, slippageBps);
  assertWorthwhile(minimum, rentFromOutput);
  const step: SwapStep = {
    instructions: [...setup, withSlippage(build.route, slippageBps), ...cleanup],
    lookupTables,
    upFront,
    payments: [{ token: from.id, amount: formatTokens(funding.amount, from.token) }],
    exposes: tokens,
    suggestedPrice: build.computePrice,
    intent: {
      spends: spending([from.id, funding.amount], [SOL, rent - rentFromOutput]),
      receives: spending([to.id, minimum - rentFromOutput]),
      recipients: "market",
      othersRent: MOST_VENUE_RENT,
    },
  };
  return { step, quote: build, minimum, slippageBps, rent };
}

/** Gets a route, holds it to the request, and puts our own instructions around it. */
export async function planSwap(
  request: SwapRequest,
  context: SwapContext,
  fits: (step: SwapStep, wallet: string) => boolean,
): Promise<PlannedSwap> {
  for (const maxAccounts of ROUTE_SIZES) {
    const planned = await planRoute(request, context, maxAccounts);
    if (fits(planned.step, request.wallet)) return planned;
  }
  throw new PurserError(
    "UNSUPPORTED",
    "Jupiter's route does not fit in one transaction.",
    "Try another amount, or swap by way of SOL or USDC.",
  );
}
