import type { Address } from "@solana/addresses";
import { getSysvarClockDecoder, SYSVAR_CLOCK_ADDRESS } from "@solana/sysvars";
import type { AccountInfo } from "@solana/web3.js";
import { chunk } from "../core/chunk.ts";
import { publicKeyOf } from "./public-key.ts";
import type { Chain } from "./rpc/connection.ts";

export const ACCOUNTS_PER_REQUEST = 100;

export interface Account {
  address: string;
  /** The program that owns the account. */
  owner: string;
  lamports: bigint;
  data: Buffer;
  executable: boolean;
  /** The account that its protocol names as its `governor`, once that has been read. */
  governor?: Account | null;
  /** The cluster's rent for one byte. The spend path sets it, since a decoder cannot ask the node. */
  rentPerByte?: bigint;
}

export interface Clock {
  slot: bigint;
  epoch: bigint;
  unixSeconds: bigint;
}

interface EncodedAccount {
  owner: string;
  lamports: bigint;
  data: readonly [string, string];
  executable: boolean;
}

/** Our addresses are checked where they enter; the RPC library wants them branded. */
export const rpcAddress = (address: string): Address => address as Address;

/** An account with no lamports does not exist, though a simulation may still list it. */
export function decodeAccount(address: string, encoded: EncodedAccount | null | undefined): Account | null {
  if (!encoded || encoded.lamports === 0n) return null;
  const { owner, lamports, executable } = encoded;
  return { address, owner, lamports, executable, data: Buffer.from(encoded.data[0], "base64") };
}

/** Any number of accounts in one round trip, in the order asked for. A missing one is null. */
export async function getAccounts(chain: Chain, addresses: readonly string[]): Promise<(Account | null)[]> {
  const pages = chunk(addresses, ACCOUNTS_PER_REQUEST).map(async (page) => {
    const { value } = await chain.rpc.getMultipleAccounts(page.map(rpcAddress), { encoding: "base64" }).send();
    return page.map((address, index) => decodeAccount(address, value[index]));
  });
  return (await Promise.all(pages)).flat();
}

export async function getAccount(chain: Chain, address: string): Promise<Account | null> {
  return (await getAccounts(chain, [address]))[0] ?? null;
}

/** Reads the chain's clock in the same round trip as the accounts. */
export async function getAccountsAndClock(
  chain: Chain,
  addresses: readonly string[],
): Promise<{ accounts: (Account | null)[]; clock: Clock }> {
  const [sysvar, ...accounts] = await getAccounts(chain, [SYSVAR_CLOCK_ADDRESS, ...addresses]);
  if (!sysvar) throw new Error("the node has no clock account");
  const { slot, epoch, unixTimestamp } = getSysvarClockDecoder().decode(sysvar.data);
  return { accounts, clock: { slot, epoch, unixSeconds: unixTimestamp } };
}

/** The shape that @solana/spl-token's decoders take. They do not read the lamports. */
export function toAccountInfo(account: Account): AccountInfo<Buffer> {
  return { ...account, owner: publicKeyOf(account.owner), lamports: 0 };
}
