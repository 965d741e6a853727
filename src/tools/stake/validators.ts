import { VOTE_PROGRAM_ID } from "@solana/web3.js";
import { getAccount, rpcAddress } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";

export interface Validator {
  voteAccount: string;
  identity: string;
  commissionPercent: number;
  lamports: bigint;
  /** Vote credits earned in the epoch before this one, to which rewards are proportional. */
  credits: bigint;
  delinquent: boolean;
}

/** Every validator, or the one with this vote account. */
export async function getValidators(chain: Chain, voteAccount?: string): Promise<Validator[]> {
  const only = voteAccount ? { votePubkey: rpcAddress(voteAccount), keepUnstakedDelinquents: true } : {};
  const { current, delinquent } = await chain.rpc.getVoteAccounts(only).send();
  return [...current, ...delinquent].map((row, index) => {
    const [, after = 0n, before = 0n] = row.epochCredits.at(-2) ?? [];
    return {
      voteAccount: row.votePubkey,
      identity: row.nodePubkey,
      commissionPercent: Number(row.commission),
      lamports: row.activatedStake,
      credits: after - before,
      delinquent: index >= current.length,
    };
  });
}

/** Refuses anything but a vote account. Undefined for one that the node does not list. */
export async function checkValidator(chain: Chain, address: string): Promise<Validator | undefined> {
  const [account, listed] = await Promise.all([getAccount(chain, address), getValidators(chain, address)]);
  if (account?.owner === VOTE_PROGRAM_ID.toBase58()) return listed.find(({ voteAccount }) => voteAccount === address);
  const meant = (await getValidators(chain)).find(({ identity }) => identity === address);
  throw new PurserError(
    "INVALID_INPUT",
    `${address} is not a vote account on ${(await chain.cluster()).network}.`,
    meant
      ? `It is a validator's identity; its vote account is ${meant.voteAccount}.`
      : "Pick one with list_validators.",
  );
}

export async function getMinimumDelegation(chain: Chain): Promise<bigint> {
  return (await chain.rpc.getStakeMinimumDelegation().send()).value;
}
