import type { Account } from "../../chain/accounts.ts";
import { authoritiesOf } from "../../chain/authorities.ts";
import { STAKE_PROGRAM, SYSTEM_PROGRAM } from "../../core/programs.ts";
import { asTokenAccount } from "../../tools/token/token-accounts.ts";
import type { Transition } from "./simulate.ts";

/** Plain JSON, because the journal keeps it. */
export type AuthorityChange = { account: string } & (
  | { kind: "granted"; power: string; holder: string }
  | { kind: "given-up"; power: string }
  | { kind: "allowance"; holder: string; units: string }
  | { kind: "locked" }
  | { kind: "wallet-assigned"; program: string }
  | { kind: "wallet-given-data" }
);

/** A stake account's lock-up time and epoch, as text that is empty when there is none. */
const lockupOf = (account: Account | null): string =>
  account?.owner === STAKE_PROGRAM ? account.data.toString("hex", 76, 92).replace(/^0+$/, "") : "";

function* changesIn({ address: account, before, after }: Transition, wallet: string): Generator<AuthorityChange> {
  // A closed account shows in the balances.
  if (!after) return;
  if (account === wallet) {
    if (after.owner !== SYSTEM_PROGRAM) yield { account, kind: "wallet-assigned", program: after.owner };
    else if (after.data.length > (before?.data.length ?? 0)) yield { account, kind: "wallet-given-data" };
    return;
  }
  const [old, now] = [authoritiesOf(before), authoritiesOf(after)];
  const isNew = Object.keys(old).length === 0;
  if (!Object.values(isNew ? now : old).includes(wallet)) return;

  for (const power of Object.keys({ ...old, ...now })) {
    const holder = now[power];
    if (holder === old[power] || holder === wallet) continue;
    if (holder) yield { account, kind: "granted", power, holder };
    else if (old[power] === wallet && power !== "delegate") yield { account, kind: "given-up", power };
  }
  const [allowed = 0n, nowAllowed = 0n] = [before, after].map((side) => asTokenAccount(side)?.state.delegatedAmount);
  if (nowAllowed > allowed && now.delegate && now.delegate !== wallet)
    yield { account, kind: "allowance", holder: now.delegate, units: String(nowAllowed) };
  const [lockup, newLockup] = [before, after].map(lockupOf);
  if (newLockup && newLockup !== lockup) yield { account, kind: "locked" };
}

/** Powers that the wallet loses or shares, over any account in which it has or gets one. */
export function authorityChanges(transitions: Transition[], wallet: string): AuthorityChange[] {
  return transitions.flatMap((transition) => [...changesIn(transition, wallet)]);
}
