import { randomInt } from "node:crypto";
import pLimit from "p-limit";
import { type BalanceChange, netChanges } from "../chain/balance-changes.ts";
import { type Bidding, bidOf, getPriorityPrice } from "../chain/fees.ts";
import type { Chain } from "../chain/rpc/connection.ts";
import { formatSol, max, min, sum } from "../core/amounts.ts";
import { type Wait, within, withWait } from "../core/deadline.ts";
import { type ErrorCode, PurserError } from "../core/errors.ts";
import { SOL } from "../core/known-tokens.ts";
import type { Progress } from "./caller.ts";
import { type Budget, MAX_COMPUTE_UNITS, MICRO, priorityFeeOf, programsOf, signStep, unsignedOf } from "./compile.ts";
import { checkIntent } from "./effects/check-intent.ts";
import type { Display } from "./effects/display.ts";
import { type Effects, feeOf } from "./effects/effects.ts";
import { type ExposureRules, type LimitedExposure, limitExposure } from "./exposure/limit-exposure.ts";
import { type Inspection, inspect } from "./inspect/inspect.ts";
import { gainsOf, inspectUnverified } from "./inspect/unverified.ts";
import { type FreshLifetime, getLifetime, type Lifetime } from "./landing/lifetime.ts";
import { worstAllowed } from "./landing/shortfall.ts";
import type { HandOver, Step, Units } from "./plan.ts";
import type { Reason } from "./policy/reasons.ts";
import type { Sign } from "./signer.ts";

const SIMULATIONS_AT_ONCE = 16;
const OUT_OF_TIME: ErrorCode[] = ["UPSTREAM_UNAVAILABLE", "RATE_LIMITED"];

/** A step that has been simulated and priced, and lacks only a blockhash and a signature. */
export interface PreparedStep extends Effects {
  items: string[];
  programs: string[];
  fee: bigint;
  feePayer: string;
  receives: Units;
  /** What can land otherwise than it was simulated, and so is worth reading back. */
  mayDiffer?: "rent" | "anything";
  /** Of a trade: the worst change in each token that is no surprise. */
  worstAllowed?: Record<string, string>;
  /** What its instructions do that simulation cannot vouch for. */
  risks: Reason[];
  /** Of a foreign transaction that keeps its own blockhash or nonce. */
  fixedLifetime?: Lifetime;
  /** Takes the signed bytes, in place of the node. */
  handOver?: HandOver;
  signWith(lifetime: Lifetime, sign: Sign): Promise<Uint8Array>;
}

export interface Prepared {
  steps: PreparedStep[];
  display: Display;
  lifetime: FreshLifetime;
  /** For a foreign transaction, whose plan cannot say what it does. */
  told?: { summary: string; warnings: string[] };
}

export interface Preparing extends Wait, ExposureRules, Bidding {
  chain: Chain;
  wallet: string;
  progress: Progress;
  /** The most that one transaction's fee may be. */
  maxFee: bigint;
  /** The most that all of them together may be, once the owner has seen a figure. */
  approvedFee?: bigint;
}

/** Only what pricing needs. In a long plan, the instructions and accounts of every step would be most of the memory. */
interface InspectedStep extends Pick<Inspection, "effects" | "unitsConsumed" | "display" | "risks"> {
  exposure: LimitedExposure;
  /** The wallet's lamports on each side of the simulation. */
  lamports: { before: bigint; after: bigint };
  baseFee: bigint;
  mayDiffer: PreparedStep["mayDiffer"];
}

/** Another may open an account first, and pay its rent. What an account holds when it is closed can be anything. */
function doubtOf(transitions: Inspection["transitions"]): PreparedStep["mayDiffer"] {
  const growths = transitions.map(({ before, after }) => (after?.data.length ?? 0) - (before?.data.length ?? 0));
  if (growths.some((growth) => growth < 0)) return "anything";
  return growths.some((growth) => growth > 0) ? "rent" : undefined;
}

/** A few random spare units give two equal payments in one block different signatures. */
function budgetOf(unitsConsumed: bigint, bid: bigint, mostPriority: bigint): Budget {
  const units = min((unitsConsumed * 12n) / 10n + 300n + BigInt(randomInt(1000)), MAX_COMPUTE_UNITS);
  return { units, price: min(bid, (max(0n, mostPriority) * MICRO) / units) };
}

/** The SOL left for priority fees, which must not take the wallet under the rent minimum. `all` leaves none. */
function spareLamports(examined: InspectedStep[], rentMinimum: bigint): bigint {
  const balance = examined[0]?.lamports.before ?? 0n;
  const left = balance + sum(examined.map(({ lamports }) => lamports.after - lamports.before));
  // Each step was simulated alone, against the whole balance.
  if (left < 0n) {
    const problem = `This needs ${formatSol(balance - left)} SOL with fees and rent, and the wallet has ${formatSol(balance)}.`;
    throw new PurserError("INSUFFICIENT_FUNDS", problem, "Add SOL or send less.");
  }
  return left - rentMinimum;
}

/** The fee is taken before anything runs, so SOL that comes back later cannot pay it. */
function spareAtPeak({ upFront }: Step, { lamports, baseFee, effects }: InspectedStep, rentMinimum: bigint): bigint {
  return lamports.before - baseFee - max(rentMinimum, (upFront ?? 0n) + effects.othersRent);
}

/** A route can take nothing in the simulation and the whole amount on landing, so what it may take is what counts. */
function outflowsOf({ exposes, intent }: Step, { outflows }: Effects): Units {
  const spends = Object.entries(exposes ? (intent.spends ?? {}) : {}).filter(([, units]) => units > 0n);
  return {
    ...outflows,
    ...Object.fromEntries(spends.map(([token, units]) => [token, max(units, outflows[token] ?? 0n)])),
  };
}

async function inspectAll(steps: Step[], preparing: Preparing): Promise<InspectedStep[]> {
  const { chain, wallet, progress } = preparing;
  const limit = pLimit(SIMULATIONS_AT_ONCE);
  let done = 0;
  try {
    return await limit.map(steps, async (step) => {
      const examined = step.isUnverified
        ? await inspectUnverified(chain, step, wallet, preparing)
        : await inspect(chain, unsignedOf(step, wallet), { wallet, step }, preparing);
      const { commitment } = step;
      const own = commitment?.withoutRecords(examined.effects) ?? examined.effects;
      if (!step.isUnverified) checkIntent(own, step.intent, examined.display);
      const exposure = await limitExposure(step, examined, preparing);
      progress("Simulated", ++done, steps.length);
      const { transitions, unitsConsumed, isUnderstood, risks } = examined;
      const [effects, display] = [
        commitment?.addedTo(own) ?? own,
        { ...commitment?.terms.display, ...examined.display },
      ];
      const payer = transitions.find(({ address }) => address === wallet);
      const lamports = { before: payer?.before?.lamports ?? 0n, after: payer?.after?.lamports ?? 0n };
      const mayDiffer = isUnderstood ? doubtOf(transitions) : "anything";
      return { effects, unitsConsumed, display, risks, exposure, lamports, baseFee: feeOf(transitions), mayDiffer };
    });
  } catch (error) {
    if (!(error instanceof PurserError) || done === 0 || !OUT_OF_TIME.includes(error.code)) throw error;
    const problem = `${error.message} Only ${done} of ${steps.length} transactions were simulated, and all must be before any is sent.`;
    throw new PurserError(
      error.code,
      problem,
      `${error.remedy} If it happens again, split the work into smaller calls.`,
    );
  } finally {
    limit.clearQueue();
  }
}

/** Simulates each step, holds it to its intent, and sizes its compute budget and priority fee. */
export async function prepare(steps: Step[], preparing: Preparing): Promise<Prepared> {
  const { chain, wallet, maxFee, approvedFee } = preparing;
  const [first] = steps;
  if (!first) throw new PurserError("INVALID_INPUT", "There is nothing to do.", "Check the arguments.");
  // Without an estimate the transaction goes at the lowest bid, which is better than not at all.
  const estimate = getPriorityPrice(chain, unsignedOf(first, wallet).writable);
  const [examined, lifetime, price, rentMinimum] = await Promise.all([
    inspectAll(steps, preparing),
    getLifetime(chain),
    withWait(3000, undefined, (brief) => within(estimate, brief)).catch(() => 0n),
    chain.rent(0),
  ]);
  const spare = examined
    .map((examination, index) => spareAtPeak(steps[index] as Step, examination, rentMinimum))
    .reduce(min, spareLamports(examined, rentMinimum));
  const baseFees = examined.map(({ baseFee }) => baseFee);
  const priorityEach =
    min(spare, approvedFee === undefined ? spare : approvedFee - sum(baseFees)) / BigInt(steps.length);

  const prepared = examined.map(
    ({ effects, unitsConsumed, exposure, risks, baseFee, mayDiffer }, index): PreparedStep => {
      const step = steps[index] as Step;
      const budget = budgetOf(
        unitsConsumed + exposure.computeUnits,
        bidOf(max(price, step.suggestedPrice ?? 0n), preparing),
        min(priorityEach, maxFee - baseFee),
      );
      const fee = baseFee + priorityFeeOf(budget);
      const feeChange: BalanceChange = { owner: wallet, token: SOL, units: -fee };
      const isMarket = step.intent.recipients === "market";
      return {
        ...effects,
        outflows: outflowsOf(step, effects),
        changes: netChanges([feeChange, ...effects.changes]),
        worstAllowed: isMarket ? worstAllowed(wallet, step.intent, effects) : undefined,
        risks: [...risks, ...exposure.risks],
        items: step.items ?? [],
        programs: programsOf(step),
        fee,
        feePayer: wallet,
        receives: step.isUnverified ? gainsOf(effects) : (step.intent.receives ?? {}),
        mayDiffer: isMarket ? "anything" : mayDiffer,
        signWith: ({ blockhash }, sign) =>
          signStep(
            { ...step, instructions: [...step.instructions, ...exposure.instructions] },
            wallet,
            budget,
            blockhash,
            sign,
          ),
      };
    },
  );
  return { steps: prepared, display: Object.assign({}, ...examined.map(({ display }) => display)), lifetime };
}
