import type { Account } from "../../chain/accounts.ts";
import { authoritiesOf } from "../../chain/authorities.ts";
import { STAKE_PROGRAM, SYSTEM_PROGRAM } from "../../core/programs.ts";
import { asTokenAccount } from "../../tools/token/token-accounts.ts";
import type { Transition } from "./simulate.ts";

export interface AuthorityChange {
  account: string;
  /** A sentence without its full stop, with whole addresses. */
  description: string;
}

/** A stake account's lock-up time and epoch, as text that is empty when there is none. */
const lockupOf = (account: Account | null): string =>
  account?.owner === STAKE_PROGRAM ? account.data.toString("hex", 76, 92).replace(/^0+$/, "") : "";

function describe(transition: Transition, wallet: string): string[] {
  const { address, before, after } = transition;
  // A closed account shows in the balances.
  if (!after) return [];
  if (address === wallet) {
    if (after.owner !== SYSTEM_PROGRAM) return [`The wallet itself is handed to program ${after.owner}`];
    return after.data.length > (before?.data.length ?? 0)
      ? ["The wallet is given data, after which it cannot pay fees"]
      : [];
  }
  const [old, now] = [authoritiesOf(before), authoritiesOf(after)];
  const isNew = Object.keys(old).length === 0;
  if (!Object.values(isNew ? now : old).includes(wallet)) return [];

  const found = Object.keys({ ...old, ...now }).flatMap((power) => {
    const holder = now[power];
    if (holder === old[power] || holder === wallet) return [];
    if (holder) return `The ${power} of ${address} becomes ${holder}`;
    const isGivenUp = old[power] === wallet && power !== "delegate";
    return isGivenUp ? `The ${power} of ${address} is given up for ever` : [];
  });
  const [allowed = 0n, nowAllowed = 0n] = [before, after].map(
    (account) => asTokenAccount(account)?.state.delegatedAmount,
  );
  if (nowAllowed > allowed && now.delegate !== wallet)
    found.push(`Delegate ${now.delegate} may take up to ${nowAllowed} base units from ${address}`);
  const [lockup, newLockup] = [before, after].map(lockupOf);
  if (newLockup && newLockup !== lockup) found.push(`The stake in ${address} is locked up`);
  return found;
}

/** Powers that the wallet loses or shares, over any account in which it has or gets one. */
export function authorityChanges(transitions: Transition[], wallet: string): AuthorityChange[] {
  return transitions.flatMap((transition) =>
    describe(transition, wallet).map((description) => ({ account: transition.address, description })),
  );
}
