import type { Account } from "../../chain/accounts.ts";
import type { AccountDescription, DecodedAccount } from "../../chain/decoded-account.ts";
import type { Allowance, Position, Protocol } from "../../chain/protocol.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { vaultAddress } from "./addresses.ts";
import { getSpendingLimits } from "./allowances.ts";
import { asMultisig, asProposal, asSpendingLimit, SQUADS_PROGRAM } from "./layouts.ts";

/** A spending limit's remainder is no asset: it is renewed as it is used, so a payment can leave it higher. */
function decodeAccount(account: Account): DecodedAccount | undefined {
  const votes = asProposal(account);
  if (votes) return { authorities: { multisig: votes.multisig }, assets: [] };
  const spenders = asSpendingLimit(account)?.spenders.map((spender, index) => [`spender ${index + 1}`, spender]);
  return spenders && { authorities: Object.fromEntries(spenders), assets: [] };
}

async function describeAccount(account: Account): Promise<AccountDescription | undefined> {
  const [multisig, votes, limit] = [asMultisig(account), asProposal(account), asSpendingLimit(account)];
  if (votes) return { kind: "proposal", summary: `Proposal ${votes.index} of Squads multisig ${votes.multisig}.` };
  if (limit) return { kind: "spending-limit", summary: `A spending limit of Squads multisig ${limit.multisig}.` };
  if (!multisig) return undefined;
  const rule = `${multisig.threshold} of ${multisig.members.length} members`;
  const summary = `A Squads multisig that needs ${rule}. Pay its vault, ${vaultAddress(account.address)}, never this address.`;
  return { kind: "squads-multisig", summary };
}

const allowances = (chain: Chain, spender: string): Promise<Allowance[]> =>
  getSpendingLimits(chain, "spender", spender);

async function positions(chain: Chain, owner: string): Promise<Position[]> {
  return (await allowances(chain, owner)).map(({ address, token, left, vault }) => ({
    kind: "allowance",
    address,
    holdings: [{ token, units: left }],
    notCounted: `it may be spent from vault ${vault}, which is not the owner's`,
  }));
}

const AGAIN = "Check get_multisig.";

/**
 * No instruction is decoded. What a vote or a payment from a vault does is in accounts that do not name the wallet,
 * so in another's transaction it is unknown, and is put to the owner. The actions state it in a `Commitment`.
 */
export const squads: Protocol = {
  name: "Squads",
  programs: [SQUADS_PROGRAM],
  decodeAccount,
  describeAccount,
  errors: {
    [SQUADS_PROGRAM]: {
      6000: { reason: "a member is listed twice" },
      6003: { reason: "the threshold is not between 1 and the number of voters" },
      6004: { reason: "the signer does not have that permission" },
      6005: { reason: "the signer is not a member of the multisig" },
      6007: { reason: "the multisig has changed since the proposal was made", remedy: "Propose it again." },
      6008: { reason: "the proposal's status does not allow it", remedy: AGAIN },
      6009: { reason: "the proposal's index is wrong", remedy: AGAIN },
      6010: { reason: "this member has already approved", remedy: AGAIN },
      6011: { reason: "this member has already rejected", remedy: AGAIN },
      6020: { reason: "the multisig is changed by its config authority, not by votes" },
      6021: { reason: "the multisig's time lock has not passed", remedy: "Try again once it has." },
      6025: { reason: "the spending limit does not allow that recipient" },
      6026: { reason: "it is more than the spending limit has left", remedy: AGAIN },
    },
  },
  positions,
  allowances,
};
