import type { TransactionInstruction } from "@solana/web3.js";
import { z } from "zod";
import { type Account, getAccount } from "../chain/accounts.ts";
import { NO_PROGRAM } from "../chain/failure.ts";
import type { Chain } from "../chain/rpc/connection.ts";
import { formatSol, max } from "../core/amounts.ts";
import { PurserError } from "../core/errors.ts";
import { asSpent, SOL, spending } from "../core/known-tokens.ts";
import { Commitment } from "../spend/commitment.ts";
import { unsignedOf } from "../spend/compile.ts";
import { simulate } from "../spend/effects/simulate.ts";
import type { Outcome } from "../spend/outcome.ts";
import type { Step } from "../spend/plan.ts";
import { formatTokens, plainToken, type Token, tokenLabel } from "../tools/token/tokens.ts";
import type { PlanContext } from "./context.ts";
import type { Parsed } from "./define.ts";
import { receivedIn } from "./swap/swap.ts";

// Giving a protocol funds for its receipt token, or the token back for the funds. The policy judges it as a trade.

/** An amount of `SOL` or of a mint. SOL needs no `token`. */
export interface Leg {
  id: string;
  units: bigint;
  token?: Token;
}

const amountOf = ({ units, token }: Leg): string => formatTokens(units, token ?? plainToken(9));

export const phraseOf = (leg: Leg): string => `${amountOf(leg)} ${leg.token ? tokenLabel(leg.token) : SOL}`;

export const RECEIPT_TERMS = {
  from: z.string(),
  to: z.string(),
  amount: z.string(),
  expectedReceived: z.string(),
  minReceived: z.string(),
  received: z.string().optional(),
  rent: z.string().optional(),
};

export interface ReceiptTrade {
  /** The program that the instructions call, and that enforces the minimum. */
  program: string;
  /** The most that leaves. */
  gives: Leg;
  expects: Leg;
  /** The least that is accepted, unless the owner approved more. */
  least: bigint;
  /** For the wallet's token accounts that stay open. */
  rent: bigint;
  upFront?: bigint;
  instructions(minimum: bigint): TransactionInstruction[];
}

export const lessBps = (units: bigint, bps: number): bigint => units - (units * BigInt(bps)) / 10_000n;

export function planReceiptTrade(
  { program, gives, expects, least, rent, upFront, instructions }: ReceiptTrade,
  { approvedReceives }: PlanContext,
): { step: Step; details: Parsed<typeof RECEIPT_TERMS>; minimum: Leg } {
  // An intent and an approval count the SOL that arrives net of rent.
  const rentFromOutput = asSpent(expects.id) === SOL ? rent : 0n;
  const agreed = approvedReceives?.[asSpent(expects.id)];
  const minimum = { ...expects, units: max(least, agreed === undefined ? 0n : agreed + rentFromOutput) };
  if (minimum.units > expects.units) {
    const problem = `This now gives ${phraseOf(expects)}, under the ${amountOf(minimum)} that the owner approved.`;
    throw new PurserError("PRICE_MOVED", problem, "That approval is over. Repeat the call to ask for a new one.");
  }
  if (minimum.units <= rentFromOutput) {
    const problem = `After fees and rounding, ${phraseOf(gives)} would give nothing back.`;
    throw new PurserError("INVALID_INPUT", problem, "Give a larger amount, unless the fee takes all of any.");
  }
  const step: Step = {
    instructions: instructions(minimum.units),
    upFront,
    commitment: new Commitment({ program }),
    // A simulation shows the tokens that leave, but cannot tell SOL that is deposited from rent.
    payments: asSpent(gives.id) === SOL ? [{ token: SOL, amount: amountOf(gives) }] : undefined,
    intent: {
      spends: spending([gives.id, gives.units], [SOL, rent - rentFromOutput]),
      receives: spending([expects.id, minimum.units - rentFromOutput]),
      recipients: "market",
    },
  };
  const details = {
    from: gives.id,
    to: expects.id,
    amount: amountOf(gives),
    expectedReceived: amountOf(expects),
    minReceived: amountOf(minimum),
    rent: rent > 0n ? formatSol(rent) : undefined,
  };
  return { step, details, minimum };
}

export function reportReceived(
  outcome: Outcome,
  { to, rent }: { to: string; rent?: string },
): { received?: string; rent?: undefined } {
  if (outcome.status === "confirmed") return { received: receivedIn(outcome, to, rent) };
  return outcome.status === "failed" || outcome.status === "expired" ? { rent: undefined } : {};
}

/** The accounts that these instructions would write, by address. So a rate comes from the program's own arithmetic. */
export async function accountsAfter(
  instructions: TransactionInstruction[],
  context: PlanContext,
): Promise<Map<string, Account | null>> {
  const { transitions } = await simulate(context.chain, unsignedOf({ instructions }, await context.wallet()), context);
  return new Map(transitions.map(({ address, after }) => [address, after]));
}

/** For when a protocol's account is not found: the cause may be that the whole program is missing. */
export async function assertDeployed(chain: Chain, program: string): Promise<void> {
  if ((await getAccount(chain, program))?.executable) return;
  const problem = `The ${chain.protocols.programName(program)} program, ${program}, is not on this network.`;
  throw new PurserError("UNSUPPORTED", problem, NO_PROGRAM.remedy);
}
