import { getPermanentDelegate } from "@solana/spl-token";
import { max, sum } from "../../core/amounts.ts";
import { asSpent, SOL, WRAPPED_SOL } from "../../core/known-tokens.ts";
import type { Account } from "../../tools/solana/accounts.ts";
import { authoritiesOf } from "../../tools/solana/authorities.ts";
import { type BalanceChange, netChanges } from "../../tools/solana/balance-changes.ts";
import { asMint, associatedAddress, asTokenAccount } from "../../tools/solana/token-accounts.ts";
import type { Token } from "../../tools/solana/tokens.ts";
import type { Units } from "../plan.ts";
import { type AuthorityChange, authorityChanges, lockupOf } from "./authority-changes.ts";
import type { Transition } from "./simulate.ts";

/** What a transaction does, leaving the network fee aside. */
export interface Effects {
  changes: BalanceChange[];
  /** What the wallet loses, net; negative where it gains. Wrapped SOL counts as `SOL`. */
  outflows: Units;
  /** What other owners gain. */
  payments: BalanceChange[];
  authorityChanges: AuthorityChange[];
  /** The lamports in new accounts that hold data, hold only their rent, and are not the wallet's. */
  othersRent: bigint;
}

export interface Setting {
  wallet: string;
  feePayer: string;
  /** The mints of the token accounts that change, as they stood before. New ones are absent. */
  tokens: ReadonlyMap<string, Token>;
  rentPerByte: bigint;
  /** Accounts that the wallet controls without their data saying so, such as addresses made from its seed. */
  alsoControls?: ReadonlySet<string>;
  /** Its author chose the accounts, and may have prepared them. */
  isForeign?: boolean;
}

const ACCOUNT_OVERHEAD_BYTES = 128;

function holding(account: Account | null, sign: bigint): BalanceChange[] {
  const held = asTokenAccount(account);
  return held ? [{ owner: held.owner, token: held.mint, units: sign * held.amount }] : [];
}

const tokenChanges = ({ before, after }: Transition): BalanceChange[] =>
  netChanges([...holding(before, -1n), ...holding(after, 1n)]);

/**
 * Anyone can open an account in another's name and keep the power to close it. They can then take its wrapped SOL,
 * or reopen it as their own just before a transaction lands. So what arrives there counts as theirs.
 */
function creditedChanges(transition: Transition, { isForeign }: Setting): BalanceChange[] {
  const held = asTokenAccount(transition.after);
  const closer = held?.state.closeAuthority?.toBase58();
  const changes = tokenChanges(transition);
  if (!isForeign || !held || !closer) return changes;
  const reopensAsOwners = held.address === associatedAddress(held.owner, held.mint, held.program);
  if (reopensAsOwners && !held.state.isNative) return changes;
  return changes.map((change) => (change.units > 0n ? { ...change, owner: closer } : change));
}

/** Lamports that are not also counted as wrapped SOL. */
function plainLamports(account: Account | null): bigint {
  const held = asTokenAccount(account);
  return (account?.lamports ?? 0n) - (held?.mint === WRAPPED_SOL ? held.amount : 0n);
}

const plainGain = ({ before, after }: Transition): bigint => plainLamports(after) - plainLamports(before);

const rentOf = ({ data }: Account, rentPerByte: bigint): bigint =>
  rentPerByte * BigInt(ACCOUNT_OVERHEAD_BYTES + data.length);

/** Who can take an account's lamports. Nobody, where they are only a mint's rent. */
function keeperOf(account: Account, rentPerByte: bigint): string | undefined {
  const powers = authoritiesOf(account);
  if (asMint(account) && account.lamports <= rentOf(account, rentPerByte)) return powers["close authority"];
  if (powers.owner) return powers["close authority"] ?? powers.owner;
  return powers.withdrawer ?? powers["nonce authority"] ?? account.address;
}

function controls({ address, before }: Transition, { wallet, tokens, alsoControls }: Setting): boolean {
  const mint = tokens.get(asTokenAccount(before)?.mint ?? "")?.mint;
  const permanentDelegate = mint && getPermanentDelegate(mint)?.delegate.toBase58();
  return !!alsoControls?.has(address) || [permanentDelegate, ...Object.values(authoritiesOf(before))].includes(wallet);
}

/**
 * The net SOL change of the wallet's other accounts: stake, nonces, rent in token accounts. Moves among them cancel
 * out, but only under one lock-up, so there is an entry for each. Its owner is whoever can lift it.
 */
function solElsewhere(others: Transition[], setting: Setting): BalanceChange[] {
  const isOurs = (transition: Transition): boolean =>
    transition.after && plainGain(transition) > 0n
      ? keeperOf(transition.after, setting.rentPerByte) === setting.wallet
      : controls(transition, setting);
  const byLockup = new Map<string, BalanceChange>();
  for (const transition of others.filter(isOurs)) {
    const account = plainGain(transition) > 0n ? transition.after : transition.before;
    const { custodian } = authoritiesOf(account);
    const lockup = lockupOf(account) && `${lockupOf(account)} ${custodian}`;
    const owner = lockup ? (custodian ?? transition.address) : setting.wallet;
    byLockup.set(lockup, { owner, token: SOL, units: (byLockup.get(lockup)?.units ?? 0n) + plainGain(transition) });
  }
  return [...byLockup.values()];
}

/** Tokens that the wallet moves without owning them: as a delegate, or by minting. */
function movedByAuthority(others: Transition[], changes: BalanceChange[], setting: Setting): BalanceChange[] {
  const { wallet } = setting;
  const delegated = others
    .filter((transition) => controls(transition, setting))
    .flatMap(tokenChanges)
    .filter(({ owner, units }) => owner !== wallet && units < 0n);
  const minted = others
    .filter(({ before, after }) => authoritiesOf(asMint(before) ? before : after)["mint authority"] === wallet)
    .map(({ address }) => {
      const created = sum(changes.filter(({ token }) => token === address).map(({ units }) => units));
      return { owner: wallet, token: address, units: -max(0n, created) };
    });
  return [...delegated, ...minted];
}

function othersRent({ before, after }: Transition, { wallet, rentPerByte }: Setting): bigint {
  if (before || !after?.data.length || keeperOf(after, rentPerByte) === wallet) return 0n;
  return plainLamports(after) <= rentOf(after, rentPerByte) ? plainLamports(after) : 0n;
}

/** Lamports are only ever moved, so whatever is missing is the fee. */
export function feeOf(transitions: Transition[]): bigint {
  return sum(transitions.map(({ before, after }) => (before?.lamports ?? 0n) - (after?.lamports ?? 0n)));
}

export function effectsOf(transitions: Transition[], setting: Setting): Effects {
  const { wallet, feePayer, rentPerByte } = setting;
  const changes = netChanges([
    { owner: feePayer, token: SOL, units: feeOf(transitions) },
    ...transitions.map(({ address, before, after }) => ({
      owner: address,
      token: SOL,
      units: (after?.lamports ?? 0n) - (before?.lamports ?? 0n),
    })),
    ...transitions.flatMap(tokenChanges),
  ]);
  const others = transitions.filter(({ address }) => address !== wallet);

  const credited = netChanges(transitions.flatMap((transition) => creditedChanges(transition, setting)));
  const elsewhere = solElsewhere(others, setting);

  const ours = [
    ...[...changes.filter(({ token }) => token === SOL), ...credited].filter(({ owner }) => owner === wallet),
    ...movedByAuthority(others, changes, setting),
    // A deposit into another of its accounts does not make up for SOL that left the wallet itself.
    ...elsewhere.filter(({ units }) => units < 0n),
  ];
  const outflows = netChanges(
    ours.map(({ token, units }) => ({ owner: wallet, token: asSpent(token), units: -units })),
  );

  const solGains = others.flatMap((transition) => {
    const units = plainGain(transition) + (transition.address === feePayer ? feeOf(transitions) : 0n);
    const owner = units > 0n && transition.after && keeperOf(transition.after, rentPerByte);
    return owner ? { owner, token: SOL, units } : [];
  });
  const gains = [...solGains, ...elsewhere, ...credited].filter(({ units }) => units > 0n);
  return {
    changes,
    outflows: Object.fromEntries(outflows.map(({ token, units }) => [token, units])),
    payments: netChanges(
      gains.filter(({ owner }) => owner !== wallet).map((gain) => ({ ...gain, token: asSpent(gain.token) })),
    ),
    authorityChanges: authorityChanges(transitions, wallet),
    othersRent: sum(others.map((transition) => othersRent(transition, setting))),
  };
}
