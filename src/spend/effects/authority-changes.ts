import type { Protocols } from "../../chain/protocols.ts";
import { SYSTEM_PROGRAM } from "../../core/programs.ts";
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

function* changesIn(
  { address: account, before, after }: Transition,
  wallet: string,
  protocols: Protocols,
): Generator<AuthorityChange> {
  // A closed account shows in the balances.
  if (!after) return;
  if (account === wallet) {
    if (after.owner !== SYSTEM_PROGRAM) yield { account, kind: "wallet-assigned", program: after.owner };
    else if (after.data.length > (before?.data.length ?? 0)) yield { account, kind: "wallet-given-data" };
    return;
  }
  const [was, is] = [protocols.decodeAccount(before), protocols.decodeAccount(after)];
  const [old, now] = [was?.authorities ?? {}, is?.authorities ?? {}];
  const isNew = Object.keys(old).length === 0;
  if (is?.isClosed || ![...Object.values(isNew ? now : old), was?.holder].includes(wallet)) return;

  for (const power of Object.keys({ ...old, ...now })) {
    const holder = now[power];
    if (holder === old[power] || holder === wallet) continue;
    if (holder) yield { account, kind: "granted", power, holder };
    else if (old[power] === wallet && power !== "delegate") yield { account, kind: "given-up", power };
  }
  const { delegate, units = 0n } = is?.allowance ?? {};
  if (units > (was?.allowance?.units ?? 0n) && delegate && delegate !== wallet)
    yield { account, kind: "allowance", holder: delegate, units: String(units) };
  if (is?.lockup && is.lockup !== was?.lockup) yield { account, kind: "locked" };
}

/** Powers that the wallet loses or shares, over any account in which it has or gets one. */
export function authorityChanges(transitions: Transition[], wallet: string, protocols: Protocols): AuthorityChange[] {
  return transitions.flatMap((transition) => [...changesIn(transition, wallet, protocols)]);
}
