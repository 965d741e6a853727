import {
  AuthorityType,
  createRevokeInstruction,
  createSetAuthorityInstruction,
  createSyncNativeInstruction,
  createTransferCheckedInstruction,
  getMemoTransfer,
} from "@solana/spl-token";
import { PublicKey, type TransactionInstruction } from "@solana/web3.js";
import type { Account } from "../../chain/accounts.ts";
import { max, min, sum } from "../../core/amounts.ts";
import { SOL, WRAPPED_SOL } from "../../core/known-tokens.ts";
import { memoInstructions } from "../../tools/memo/memo.ts";
import { solTransfer } from "../../tools/system/sol-transfer.ts";
import { associatedAddress, asTokenAccount, type TokenAccount } from "../../tools/token/token-accounts.ts";
import { fitsInTransaction } from "../compile.ts";
import { feeOf } from "../effects/effects.ts";
import type { Examination } from "../effects/examine.ts";
import type { Transition } from "../effects/simulate.ts";
import { type ExposedToken, intendedGain, type Step, type Units } from "../plan.ts";

// Instructions that end a transaction, and fail it if the wallet has lost more than it should. A transfer from an
// account to itself moves nothing, but needs the balance to be there and the account still to be the wallet's.

/** The most that the checks of one token account use. */
const UNITS_AN_ACCOUNT = 20_000n;
const UNITS_FOR_WALLET = 150n;

export interface Floors {
  instructions: TransactionInstruction[];
  computeUnits: bigint;
}

/** What an account holds once it is synced, since anyone can wrap the SOL that lies in a native one. */
const syncedAmount = (lamports: bigint, { amount, state }: TokenAccount): bigint =>
  state.rentExemptReserve === null ? amount : max(0n, lamports - state.rentExemptReserve);

/** Undefined for an account on which the checks would fail: one that is not open, or is frozen. */
export function asCheckable(account: Account | null): TokenAccount | undefined {
  const held = asTokenAccount(account);
  return held?.state.isFrozen ? undefined : held;
}

/** Whether another had this power before the simulation, and still has. The route must not choose which checks follow it. */
export function staysWithAnother(
  power: "delegate" | "closeAuthority",
  earlier?: TokenAccount,
  held?: TokenAccount,
): boolean {
  const holder = earlier?.state[power];
  return !!holder && !holder.equals(earlier.state.owner) && !!held?.state[power]?.equals(holder);
}

/** `earlier` and `held` are the account before and after the simulation. */
function tokenChecks(
  wallet: string,
  token: ExposedToken,
  floor: bigint,
  { earlier, held }: { earlier?: TokenAccount; held?: TokenAccount } = {},
): TransactionInstruction[] {
  const [owner, mint, program] = [new PublicKey(wallet), new PublicKey(token.address), new PublicKey(token.program)];
  const account = new PublicKey(associatedAddress(wallet, token.address, token.program));
  const needsMemo = held && getMemoTransfer(held.state)?.requireIncomingTransferMemos;
  const toItself = (): TransactionInstruction =>
    createTransferCheckedInstruction(account, mint, account, owner, floor, token.decimals, [], program);
  // This fails if another has become the close authority.
  const noCloser = createSetAuthorityInstruction(account, owner, AuthorityType.CloseAccount, null, [], program);
  const needsSync = held ? syncedAmount(held.lamports, held) > held.amount : token.address === WRAPPED_SOL;
  return [
    ...(needsSync ? [createSyncNativeInstruction(account, program)] : []),
    // Before the transfer, which a delegate could make too.
    ...(staysWithAnother("delegate", earlier, held) ? [] : [createRevokeInstruction(account, owner, [], program)]),
    ...(floor > 0n ? [...memoInstructions(needsMemo ? "swap" : undefined), toItself()] : []),
    ...(staysWithAnother("closeAuthority", earlier, held) ? [] : [noCloser]),
  ];
}

/** Whether a step still fits in a transaction once its floors are added. */
export function fitsWithFloors(step: Step, wallet: string): boolean {
  const checks = (step.exposes ?? []).flatMap((token) => tokenChecks(wallet, token, 1n));
  const instructions = [...step.instructions, ...checks, solTransfer(wallet, wallet, 1n)];
  return fitsInTransaction({ ...step, instructions }, wallet);
}

/**
 * A floor is a fixed figure, so a payment that lands just before would break an exact one. Each is therefore lower
 * by `room`: what the payments in flight take, within the limits. `fee` is the most that the network may charge.
 */
export function floorsOf(
  { intent, exposes = [], upFront = intent.spends?.[SOL] ?? 0n }: Step,
  wallet: string,
  { transitions, effects }: Examination,
  { room, fee }: { room: Units; fee: bigint },
): Floors {
  const at = (address: string): Partial<Transition> => transitions.find((one) => one.address === address) ?? {};
  // The route chooses what the simulation leaves, so a floor follows from the intent and the balance before.
  const floorOf = (token: string, before: bigint): bigint => before + intendedGain(intent, token) - (room[token] ?? 0n);

  const exposed = exposes.map((token) => ({ token, ...at(associatedAddress(wallet, token.address, token.program)) }));
  const accounts = exposed.flatMap(({ token, before = null, after = null }) => {
    const [earlier, held] = [asTokenAccount(before), asCheckable(after)];
    if (!held) return [];
    const had = held.state.isNative ? syncedAmount(before?.lamports ?? 0n, held) : (earlier?.amount ?? 0n);
    return { token, had, has: syncedAmount(held.lamports, held), earlier, held };
  });
  // A closed account pays out to the wallet, whose floor must then cover that too.
  const paidOut = sum(exposed.map(({ before, after }) => (after ? 0n : (before?.lamports ?? 0n))));
  const [had, has] = [(at(wallet).before?.lamports ?? 0n) + paidOut, at(wallet).after?.lamports ?? 0n];
  // SOL is in two places, and the trade has one allowance. Where wrapped SOL gets it, what the wallet itself paid out
  // has either been wrapped or used that allowance up.
  const paidByWallet = had - has - feeOf(transitions) - min(effects.othersRent, intent.othersRent ?? 0n);
  const tradesWrapped = accounts.some(({ token, had, has }) => token.address === WRAPPED_SOL && has !== had);
  const checks = accounts.flatMap(({ token, had, earlier, held }) => {
    const wrappedFloor = tradesWrapped ? floorOf(SOL, had + paidByWallet) : had;
    const floor = token.address === WRAPPED_SOL ? wrappedFloor : floorOf(token.address, had);
    return tokenChecks(wallet, token, floor, { earlier, held });
  });
  const costs = fee + (intent.othersRent ?? 0n);
  // The route must not lower the wallet's floor by wrapping more than the step itself pays out.
  const lamports = (tradesWrapped ? max(has, had - upFront) : floorOf(SOL, had)) - costs;
  return {
    // Even one lamport shows that the wallet has not been handed to a program.
    instructions: [...checks, solTransfer(wallet, wallet, max(1n, lamports))],
    computeUnits: UNITS_FOR_WALLET + UNITS_AN_ACCOUNT * BigInt(accounts.length),
  };
}
