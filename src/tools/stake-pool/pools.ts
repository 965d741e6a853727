import { base58 } from "@scure/base";
import type { Base58EncodedBytes } from "@solana/kit";
import { LRUCache } from "lru-cache";
import { getAccount, getAccounts, rpcAddress } from "../../chain/accounts.ts";
import { isOnCurve } from "../../chain/derive-address.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { isAddress } from "../../core/address.ts";
import { PurserError } from "../../core/errors.ts";
import { cleanText } from "../../core/untrusted.ts";
import { asMint } from "../token/token-accounts.ts";
import type { Token } from "../token/tokens.ts";
import { findKnownPool, KNOWN_POOLS } from "./known-pools.ts";
import { ACCOUNT_TYPE, asStakePool, MINT_OFFSET, STAKE_POOL_PROGRAMS, type StakePool } from "./layouts.ts";

const ADDRESS_BYTES = 32;
const IS_POOL = base58.encode(Uint8Array.of(ACCOUNT_TYPE.pool)) as Base58EncodedBytes;

/** By cluster and mint: its pool, or "" if none was found. That rarely changes, since a pool needs an unused mint. */
const searched = new LRUCache<string, string>({ max: 2000, ttl: 600_000 });

/** A pool's mint has no freeze authority, and a program holds its mint authority. */
const mayHavePool = ({ supply, mintAuthority, freezeAuthority }: Token["mint"]): boolean =>
  supply > 0n && !freezeAuthority && !!mintAuthority && !isOnCurve(mintAuthority.toBase58());

/** Every pool's address, by its mint. A mint does not name its pool, so nothing less finds one. */
async function listPools(chain: Chain): Promise<Map<string, string>> {
  const options = {
    encoding: "base64",
    dataSlice: { offset: MINT_OFFSET, length: ADDRESS_BYTES },
    filters: [{ memcmp: { offset: 0n, bytes: IS_POOL, encoding: "base58" } }],
  } as const;
  const lists = STAKE_POOL_PROGRAMS.map((program) => chain.rpc.getProgramAccounts(rpcAddress(program), options).send());
  const pools = (await Promise.all(lists)).flat();
  return new Map(pools.map(({ pubkey, account }) => [base58.encode(Buffer.from(account.data[0], "base64")), pubkey]));
}

/** The address of each of these mints' pools. The node is asked only about a mint that is new to this process. */
async function findPools(chain: Chain, mints: readonly string[]): Promise<string[]> {
  const { genesisHash } = await chain.cluster();
  const keyOf = (mint: string): string => `${genesisHash} ${mint}`;
  const poolOf = (mint: string): string | undefined => findKnownPool(mint)?.address ?? searched.get(keyOf(mint));
  if (mints.every((mint) => poolOf(mint) !== undefined)) return mints.flatMap((mint) => poolOf(mint) || []);
  const listed = await listPools(chain);
  return mints.flatMap((mint) => {
    const pool = poolOf(mint) || listed.get(mint);
    searched.set(keyOf(mint), pool ?? "");
    return pool ?? [];
  });
}

/** The pools of these tokens. The node is asked nothing where none of them could have one. */
export async function getPoolsOf(chain: Chain, tokens: readonly Token[]): Promise<StakePool[]> {
  const mints = tokens.filter(({ mint }) => mayHavePool(mint)).map(({ address }) => address);
  const accounts = await getAccounts(chain, await findPools(chain, mints));
  return accounts.flatMap((account) => asStakePool(account) ?? []).filter(({ mint }) => mints.includes(mint));
}

/** A pool's address, from a built-in symbol, the address itself, or the mint of its token. */
export async function resolvePool(chain: Chain, name: string): Promise<string> {
  const known = findKnownPool(name);
  if (known) return known.address;
  if (isAddress(name)) return (asMint(await getAccount(chain, name)) && (await findPools(chain, [name]))[0]) || name;
  throw new PurserError(
    "INVALID_INPUT",
    `"${cleanText(name, 20)}" is not a built-in stake pool.`,
    `Give the pool's address, or one of ${KNOWN_POOLS.map(({ symbol }) => symbol).join(", ")}. A token that is not from an SPL stake pool, such as mSOL, is bought with swap.`,
  );
}
