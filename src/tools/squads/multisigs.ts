import { type Account, getAccount, getAccounts } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import { proposalAddress, transactionAddress } from "./addresses.ts";
import { asMultisig, asProposal, type Multisig, PERMISSIONS, type Permission, type Votes } from "./layouts.ts";

export interface StoredProposal {
  votes: Votes;
  /** The account that holds what it would do. */
  content: Account | null;
}

export async function getMultisig(chain: Chain, address: string): Promise<Multisig> {
  const multisig = asMultisig(await getAccount(chain, address));
  if (multisig) return multisig;
  const remedy = "Give the multisig's own address, not its vault's, and check the network.";
  throw new PurserError("NOT_FOUND", `${address} is not a Squads v4 multisig.`, remedy);
}

export const permissionsOf = (mask: number): Permission[] => PERMISSIONS.filter((_, bit) => mask & (1 << bit));

export function assertMay({ members }: Multisig, wallet: string, permission: Permission): void {
  const member = members.find(({ address }) => address === wallet);
  if (member && permissionsOf(member.mask).includes(permission)) return;
  const problem = member ? `may not ${permission} in this multisig` : "is not a member of this multisig";
  throw new PurserError("FORBIDDEN", `Wallet ${wallet} ${problem}.`, "get_multisig lists who may.");
}

/** Those that exist, in the order asked for. */
export async function getProposals(chain: Chain, multisig: string, indexes: bigint[]): Promise<StoredProposal[]> {
  const addresses = indexes.flatMap((index) => [proposalAddress(multisig, index), transactionAddress(multisig, index)]);
  const accounts = await getAccounts(chain, addresses);
  return indexes.flatMap((_, at) => {
    const votes = asProposal(accounts[2 * at]);
    return votes ? { votes, content: accounts[2 * at + 1] ?? null } : [];
  });
}

export async function getProposal(chain: Chain, multisig: string, index: bigint): Promise<StoredProposal> {
  const [proposal] = await getProposals(chain, multisig, [index]);
  if (proposal) return proposal;
  throw new PurserError("NOT_FOUND", `The multisig has no proposal ${index}.`, "get_multisig lists its proposals.");
}

/** A change of members, threshold or time lock ends every vote that was open. */
export function statusOf({ status, index }: Votes, { staleIndex }: Multisig): string {
  return index <= staleIndex && ["draft", "active"].includes(status.__kind) ? "stale" : status.__kind;
}
