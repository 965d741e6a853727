import { ACCOUNTS_PER_REQUEST, decodeAccount, getAccountsAndClock, rpcAddress } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { chunk } from "../../core/chunk.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { STAKE_PROGRAM, TOKEN_PROGRAMS } from "../../core/programs.ts";
import { heldTokensOf } from "../token/holdings.ts";
import { asTokenAccount } from "../token/token-accounts.ts";
import { STAKED_SOL } from "./digest.ts";

export interface Held {
  account: string;
  token: string;
  units: bigint;
  /** The slot at which the node read it. */
  slot: number;
}

/** What an owner holds now. The history has to lead here. */
export interface Snapshot {
  held: Held[];
  /** The slots of the earliest read and the latest. */
  slot: number;
  lastSlot: number;
  /** The chain's time before them, in epoch milliseconds. */
  time: number;
  lacksStakes: boolean;
}

async function tokensHeld(chain: Chain, owner: string, program: string): Promise<Held[]> {
  const { context, value } = await chain.rpc
    .getTokenAccountsByOwner(rpcAddress(owner), { programId: rpcAddress(program) }, { encoding: "base64" })
    .send();
  return value
    .flatMap(({ pubkey, account }) => asTokenAccount(decodeAccount(pubkey, account)) ?? [])
    .map(({ address, mint, amount }) => ({ account: address, token: mint, units: amount, slot: Number(context.slot) }));
}

async function lamportsHeld(chain: Chain, accounts: string[], owner: string): Promise<Held[]> {
  const { context, value } = await chain.rpc
    .getMultipleAccounts(accounts.map(rpcAddress), { encoding: "base64" })
    .send();
  return accounts.map((account, index) => {
    const token = account === owner ? SOL : STAKED_SOL;
    return { account, token, units: value[index]?.lamports ?? 0n, slot: Number(context.slot) };
  });
}

export async function takeSnapshot(chain: Chain, owner: string, withStakes: boolean): Promise<Snapshot> {
  const { accounts, clock } = await getAccountsAndClock(chain, [owner]);
  const holder = asTokenAccount(accounts[0] ?? null)?.owner;
  if (holder) throw new PurserError("INVALID_INPUT", `${owner} is a token account.`, `Give its owner, ${holder}.`);
  const stake = chain.protocols.of(STAKE_PROGRAM);
  const stakes = withStakes
    ? await stake?.positions?.(chain, owner, heldTokensOf(chain, owner)).catch(() => undefined)
    : [];
  const addresses = [...new Set([owner, ...(stakes ?? []).map(({ address }) => address)])];
  const lists = await Promise.all([
    ...chunk(addresses, ACCOUNTS_PER_REQUEST).map((page) => lamportsHeld(chain, page, owner)),
    ...TOKEN_PROGRAMS.map((program) => tokensHeld(chain, owner, program)),
  ]);
  const held = lists.flat();
  const slot = held.reduce((earliest, one) => Math.min(earliest, one.slot), Number.POSITIVE_INFINITY);
  const lastSlot = held.reduce((latest, one) => Math.max(latest, one.slot), slot);
  return { held, slot, lastSlot, time: Number(clock.unixSeconds) * 1000, lacksStakes: !stakes };
}
