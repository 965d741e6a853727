import { getPermanentDelegate } from "@solana/spl-token";
import { type BalanceChange, netChanges } from "../../chain/balance-changes.ts";
import type { TopUp } from "../../chain/decoded-instruction.ts";
import type { Protocols } from "../../chain/protocols.ts";
import { max, min, sum } from "../../core/amounts.ts";
import { asSpent, SOL } from "../../core/known-tokens.ts";
import { asMint } from "../../tools/token/token-accounts.ts";
import type { Token } from "../../tools/token/tokens.ts";
import { spending, type Units } from "../plan.ts";
import { type AuthorityChange, authorityChanges } from "./authority-changes.ts";
import { haveSameControl, isUnshared, isWalletsAlone, partiesTo, payeesOf } from "./control.ts";
import type { Deposit } from "./deposits.ts";
import { formerParties, offeredRent, releasedSol, rentOf, withPermanentDelegate } from "./laid-open.ts";
import { type Movement, movementsOf, peersOf } from "./movements.ts";
import type { Transition } from "./simulate.ts";

/** What a transaction does, leaving the network fee aside. */
export interface Effects {
  changes: BalanceChange[];
  /** What the wallet loses, net; negative where it gains. Wrapped SOL counts as `SOL`. */
  outflows: Units;
  /** What other owners gain. */
  payments: BalanceChange[];
  /** The part of `payments` that goes into accounts which the wallet shares with another. */
  shared: BalanceChange[];
  /** Everyone who can take any of `payments`. An account may give that power to more than its owner. */
  payees: string[];
  authorityChanges: AuthorityChange[];
  /** The lamports that are only the rent of new data, in new or grown accounts that are not the wallet's. */
  othersRent: bigint;
  /** The rent of every account that it opens or enlarges. For the owner to read; no limit depends on it. */
  deposits: Deposit[];
  /** The SOL, beyond rent, that moves into accounts of the wallet's alone, such as stake. */
  kept: bigint;
}

export interface Setting {
  wallet: string;
  feePayer: string;
  protocols: Protocols;
  /** The mints of the token accounts that change, as they stood before. New ones are absent. */
  tokens: ReadonlyMap<string, Token>;
  rentPerByte: bigint;
  /** Accounts that the wallet controls without their data saying so, such as addresses made from its seed. */
  alsoControls?: ReadonlySet<string>;
  /** Those of a transaction built elsewhere, whose author may close an account before it lands. */
  topUps?: readonly TopUp[];
  /** An exchange's accounts in a trade. What they gain is the price, and is no payment. */
  pools?: ReadonlySet<string>;
  /** A commitment's records. It states what their claims mean, so they are not counted a second time. */
  records?: readonly string[];
}

/** Whether it is SOL that goes no further than an account's rent. */
function isRent({ asset, after }: Movement, setting: Setting): boolean {
  return asset.token === SOL && !asset.claim && !!after?.data.length && asset.units <= rentOf(after, setting);
}

/** Whether it is SOL that goes no further than the rent of the bytes that an account gains. */
function isRentOfGrowth({ asset, units, before, after }: Movement, { rentPerByte }: Setting): boolean {
  return asset.token === SOL && units <= rentPerByte * BigInt((after?.data.length ?? 0) - (before?.data.length ?? 0));
}

/** A loss counts wherever the wallet has any power, since its signature may be what lets it happen. */
function isWalletsLoss({ address, asset, before, after, earlier }: Movement, setting: Setting): boolean {
  const { wallet, tokens, alsoControls, protocols } = setting;
  const mint = tokens.get(asset.token)?.mint;
  const powers = [
    mint && getPermanentDelegate(mint)?.delegate.toBase58(),
    ...Object.values(protocols.authoritiesOf(before)),
  ];
  // What a blank account held could be gone before this lands, so it is no gain when the account becomes the wallet's.
  const heirs = earlier ? [] : (protocols.assetsOf(after) ?? []).map(({ owner }) => owner);
  return !!alsoControls?.has(address) || [...partiesTo(asset), ...powers, ...heirs].includes(wallet);
}

/** Whoever shared an account before the transaction can change it between the simulation and the landing. */
function isWalletsGain(
  { asset, after, earlier }: Movement,
  all: Transition[],
  { wallet, protocols }: Setting,
): boolean {
  if (earlier) return isWalletsAlone(asset, wallet) && earlier.every((held) => isUnshared(held, wallet));
  if (asset.token !== SOL) return isWalletsAlone(asset, wallet);
  const peers = peersOf(after, all, protocols);
  const [only, ...more] = peers;
  if (only?.owner === wallet && more.length === 0 && haveSameControl(only, asset)) return true;
  return [asset, ...peers].every((held) => isWalletsAlone(held, wallet));
}

/** Tokens that the wallet's mint authority creates leave it, unless they arrive in its own accounts. */
function minted({ address, before, after }: Transition, { wallet, protocols }: Setting): [string, bigint][] {
  if (protocols.authoritiesOf(asMint(before) ? before : after)["mint authority"] !== wallet) return [];
  return [[address, max(0n, (asMint(after)?.supply ?? 0n) - (asMint(before)?.supply ?? 0n))]];
}

/** Who a gain goes to, the first being the one it is shown as paid to. */
function recipientsOf(gain: Movement, setting: Setting): string[] {
  const payees = payeesOf(gain.asset, setting.wallet);
  // Rent is a deposit. It pays only those who could get it back, and a mint or a lock is nobody.
  if (isRent(gain, setting)) return payees.filter((payee) => !asMint(gain.after) || payee !== gain.address);
  return payees.length === 0 && gain.asset.lock ? [gain.address] : payees;
}

function depositsOf(gains: Movement[], ours: Movement[], setting: Setting): Pick<Effects, "deposits" | "kept"> {
  const grows = ({ before, after }: Movement): boolean => (after?.data.length ?? 0) > (before?.data.length ?? 0);
  const inOthers = gains
    .filter((gain) => grows(gain) && isRent(gain, setting))
    .map((gain): Deposit => {
      const [owner] = recipientsOf(gain, setting);
      const isNobodys = gain.asset.owner === gain.address && (owner ?? gain.address) === gain.address;
      const kind = isNobodys ? "permanent" : owner ? "others" : "own";
      return { kind, owner, units: gain.units };
    });
  const sol = ours.filter(({ asset }) => asset.token === SOL);
  const inOurs = sol.filter(grows).map(({ after, units }): Deposit => {
    return { kind: "own", units: max(0n, min(units, rentOf(after, setting))) };
  });
  const kept = sum(sol.map(({ units }) => units)) - sum(inOurs.map(({ units }) => units));
  return { deposits: [...inOthers, ...inOurs], kept: max(0n, kept) };
}

/** Lamports are only ever moved, so whatever is missing is the fee. */
export function feeOf(transitions: Transition[]): bigint {
  return sum(transitions.map(({ before, after }) => (before?.lamports ?? 0n) - (after?.lamports ?? 0n)));
}

function withoutFee(transitions: Transition[], feePayer: string): Transition[] {
  const fee = feeOf(transitions);
  return transitions.map(({ address, before, after }) => ({
    address,
    before: before && address === feePayer ? { ...before, lamports: before.lamports - fee } : before,
    after,
  }));
}

const lamportChange = ({ address, before, after }: Transition): BalanceChange => ({
  owner: address,
  token: SOL,
  units: (after?.lamports ?? 0n) - (before?.lamports ?? 0n),
});

export function effectsOf(simulated: Transition[], setting: Setting): Effects {
  const { wallet, protocols } = setting;
  const transitions = withoutFee(simulated, setting.feePayer);
  const lamports = transitions.map(lamportChange);
  const walletsMints = transitions.filter((transition) => minted(transition, setting).some(([, units]) => units > 0n));
  const movements = transitions
    .filter(({ address }) => address !== wallet)
    .flatMap((transition) => movementsOf(transition, protocols, setting.alsoControls?.has(transition.address)))
    .filter(({ address, asset }) => !asset.claim || !setting.records?.includes(address))
    .flatMap((movement) => [withPermanentDelegate(movement, walletsMints), ...releasedSol(movement, setting)]);
  const offered = transitions.flatMap((transition) => offeredRent(transition, setting));
  const isOurs = (movement: Movement): boolean =>
    movement.units < 0n ? isWalletsLoss(movement, setting) : isWalletsGain(movement, transitions, setting);
  const ours = movements.filter(isOurs);
  const gains = movements.filter((movement) => movement.units > 0n && !ours.includes(movement));

  const solElsewhere = sum(ours.filter(({ asset }) => asset.token === SOL).map(({ units }) => units));
  const outflows = spending(
    [SOL, -(lamports.find(({ owner }) => owner === wallet)?.units ?? 0n)],
    // A deposit into another of its accounts does not make up for SOL that left the wallet itself.
    [SOL, -min(0n, solElsewhere)],
    ...ours.flatMap(({ asset: { token }, units }): [string, bigint][] => (token === SOL ? [] : [[token, -units]])),
    ...walletsMints.flatMap((transition) => minted(transition, setting)),
    ...offered.map(([, units]): [string, bigint] => [SOL, units]),
  );

  const paid = (these: Movement[]): BalanceChange[] =>
    netChanges(
      these.flatMap((gain) => {
        const [owner] = recipientsOf(gain, setting);
        return owner ? { owner, token: asSpent(gain.asset.token), units: gain.units } : [];
      }),
    );
  const isInWalletsName = ({ asset, after }: Movement): boolean =>
    asMint(after) ? partiesTo(asset).includes(wallet) : asset.owner === wallet;
  const isOthersRent = (gain: Movement): boolean =>
    (gain.before ? isRentOfGrowth(gain, setting) : isRent(gain, setting)) && gain.asset.owner !== wallet;
  const payments = gains.filter((gain) => !setting.pools?.has(gain.address) || isInWalletsName(gain));
  const payees = [
    ...payments.flatMap((gain) => [...recipientsOf(gain, setting), ...formerParties(gain, transitions, setting)]),
    ...offered.flatMap(([takers]) => takers),
  ];
  return {
    changes: netChanges([
      ...lamports,
      ...movements.flatMap(({ asset: { owner, token }, units }) => (token === SOL ? [] : { owner, token, units })),
    ]),
    outflows: Object.fromEntries(Object.entries(outflows).filter(([, units]) => units !== 0n)),
    payments: paid(payments),
    shared: paid(gains.filter((gain) => isInWalletsName(gain) || gain.isLaidOpen)),
    payees: [...new Set(payees)].filter((payee) => payee !== wallet),
    authorityChanges: authorityChanges(transitions, wallet, protocols),
    othersRent: sum(gains.filter(isOthersRent).map(({ units }) => units)),
    ...depositsOf(gains, ours, setting),
  };
}
