import { base58 } from "@scure/base";
import type { Base58EncodedBytes } from "@solana/kit";
import { type Account, decodeAccount, getAccountsAndClock, rpcAddress } from "../../chain/accounts.ts";
import { tagOf } from "../../chain/anchor.ts";
import type { Allowance } from "../../chain/protocol.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { SOL } from "../../core/known-tokens.ts";
import { SYSTEM_PROGRAM } from "../../core/programs.ts";
import { vaultAddress } from "./addresses.ts";
import { asSpendingLimit, PERIODS, type Period, SPENDING_LIMIT_OFFSETS, SQUADS_PROGRAM } from "./layouts.ts";

const DAY = 86_400n;
const SECONDS: Record<Period, bigint | undefined> = { once: undefined, day: DAY, week: 7n * DAY, month: 30n * DAY };

export interface SpendingLimit extends Allowance {
  period: Period;
  spenders: string[];
}

/** The program writes SOL as a mint of zeros. */
export const tokenOfMint = (mint: string): string => (mint === SYSTEM_PROGRAM ? SOL : mint);

/** The program renews a limit only when it is next used, so the stored remainder may be out of date. */
export function spendingLimitAt(account: Account | null, unixSeconds: bigint): SpendingLimit | undefined {
  const stored = asSpendingLimit(account);
  const period = stored && PERIODS[stored.period];
  if (!account || !stored || !period) return undefined;
  const { multisig, vaultIndex, amount, remaining, lastReset, spenders, recipients } = stored;
  const [length, passed] = [SECONDS[period], unixSeconds - lastReset];
  const renewals = length && passed > length ? passed / length : 0n;
  return {
    address: account.address,
    grantor: multisig,
    vault: vaultAddress(multisig, vaultIndex),
    token: tokenOfMint(stored.mint),
    amount,
    left: renewals > 0n ? amount : remaining,
    renewsAt: length ? new Date(Number(lastReset + (renewals + 1n) * length + 1n) * 1000).toISOString() : undefined,
    period,
    spenders,
    recipients,
  };
}

/** Those of a multisig, or those whose first spender is this address: a node can search only at a fixed place. */
export async function getSpendingLimits(
  chain: Chain,
  by: keyof typeof SPENDING_LIMIT_OFFSETS,
  address: string,
): Promise<SpendingLimit[]> {
  const match = (offset: bigint, bytes: string) =>
    ({ memcmp: { offset, bytes: bytes as Base58EncodedBytes, encoding: "base58" } }) as const;
  const filters = [
    match(0n, base58.encode(tagOf("account:SpendingLimit"))),
    match(SPENDING_LIMIT_OFFSETS[by], address),
  ];
  const found = await chain.rpc.getProgramAccounts(rpcAddress(SQUADS_PROGRAM), { encoding: "base64", filters }).send();
  if (found.length === 0) return [];
  const { clock } = await getAccountsAndClock(chain, []);
  return found.flatMap(
    ({ pubkey, account }) => spendingLimitAt(decodeAccount(pubkey, account), clock.unixSeconds) ?? [],
  );
}
