import { formatSol } from "../core/amounts.ts";
import { SYSTEM_PROGRAM } from "../core/programs.ts";
import { type Account, type Clock, getAccountsAndClock } from "./accounts.ts";
import type { AccountDescription } from "./decoded-account.ts";
import { isOnCurve } from "./derive-address.ts";
import type { Chain } from "./rpc/connection.ts";

export interface Inspection extends AccountDescription {
  solBalance: string;
  ownerProgram?: string;
  dataBytes?: number;
}

function withoutData(address: string, exists: boolean): AccountDescription {
  if (!isOnCurve(address)) {
    const summary =
      "A program-derived address: it has no key, and only its program can move what it holds. Multisig vaults and closed token accounts look like this.";
    return { kind: "program-derived", summary };
  }
  if (exists) return { kind: "wallet", summary: "An ordinary wallet, controlled by a private key." };
  return {
    kind: "unused",
    summary: "No account is here: a new or emptied wallet, or a mistyped address. It may still own tokens.",
  };
}

/** `fate` says who can change it, where its loader tells. */
export function describeProgram({ protocols }: Chain, address: string, fate = ""): AccountDescription {
  const name = protocols.programName(address);
  return { kind: "program", summary: `${name ? `The ${name} program` : "A program"}${fate}. Never send funds to it.` };
}

async function describe(chain: Chain, account: Account, clock: Clock): Promise<AccountDescription> {
  const { address, owner } = account;
  const described = await chain.protocols.of(owner)?.describeAccount?.(account, chain, clock);
  if (described) return described;
  if (account.executable) return describeProgram(chain, address);
  if (owner === SYSTEM_PROGRAM && account.data.length === 0) return withoutData(address, true);
  const name = chain.protocols.programName(owner);
  const program = name ? `the ${name} program` : `program ${owner}`;
  return { kind: "data-account", summary: `An account of ${program}, which alone can change it or move its funds.` };
}

export async function inspectAddress(chain: Chain, address: string): Promise<Inspection> {
  const { accounts, clock } = await getAccountsAndClock(chain, [address]);
  const [account] = accounts;
  if (!account) return { ...withoutData(address, false), solBalance: "0" };
  const description = await describe(chain, account, clock);
  const authorities = { ...chain.protocols.authoritiesOf(account), ...description.authorities };
  return {
    ...description,
    authorities: Object.keys(authorities).length > 0 ? authorities : undefined,
    solBalance: formatSol(account.lamports),
    ownerProgram: account.owner,
    dataBytes: account.data.length,
  };
}
