import type { Account } from "../../chain/accounts.ts";
import { max } from "../../core/amounts.ts";

/** The rate that clusters began with. It stands in where an upper bound will do. */
const HIGHEST_RENT_PER_BYTE = 6960n;
const ACCOUNT_OVERHEAD_BYTES = 128n;

/** The most that Metaplex charges for making each, in lamports. It waits in the new account until Metaplex collects it. */
export const CREATION_FEE = { core: 1_500_000n, metadata: 10_000_000n } as const;

export const rentRateOf = ({ rentPerByte = HIGHEST_RENT_PER_BYTE }: Account): bigint => rentPerByte;

/** The lamports that are neither an account's rent nor Metaplex's fee for making it. */
export const surplusOf = (account: Account, fee: bigint): bigint =>
  max(0n, account.lamports - fee - rentRateOf(account) * (ACCOUNT_OVERHEAD_BYTES + BigInt(account.data.length)));

/** Both programs close an account by leaving one zero byte in it, so that their fee stays. */
export const isStub = ({ data }: Account): boolean => data.length === 1 && data[0] === 0;
