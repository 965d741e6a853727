import { getAccounts } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { type Amount, formatSol, SOL_DECIMALS, toBaseUnits } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { assertReachesRent } from "../../tools/system/sol-transfer.ts";
import { assertCanHold, type Destination } from "../../tools/token/recipients.ts";
import { getTokenAccounts } from "../../tools/token/token-accounts.ts";
import { readTokenParties } from "../../tools/token/token-parties.ts";
import { assertTransferable } from "../../tools/token/token-transfer.ts";
import { formatTokens, type Token, tokenLabel, toTokenUnits } from "../../tools/token/tokens.ts";

/** A payment from a vault that has passed the checks that `transfer` makes. */
export interface VaultPayment {
  units: bigint;
  /** The wallet that is paid. */
  payee: string;
  /** Absent for SOL. `from` is the vault's token account. */
  inToken?: { token: Token; from: string; destination: Destination };
}

export function unitsOf(amount: Amount, token?: Token): bigint {
  if (amount.isAll) throw new PurserError("INVALID_INPUT", 'A vault takes no "all".', "Give the amount as a number.");
  return token ? toTokenUnits(amount, token) : toBaseUnits(amount, SOL_DECIMALS, SOL);
}

function tooLittle(vault: string, problem: string): never {
  throw new PurserError("INSUFFICIENT_FUNDS", `Vault ${vault} ${problem}.`, "Add funds to the vault, or send less.");
}

export async function checkVaultPayment(
  chain: Chain,
  vault: string,
  { to, amount, token: mint }: { to: string; amount: Amount; token: string },
): Promise<VaultPayment> {
  if (mint === SOL) {
    const units = unitsOf(amount);
    const [[own, account = null], rent] = await Promise.all([getAccounts(chain, [vault, to]), chain.rent(0)]);
    const held = own?.lamports ?? 0n;
    assertCanHold({ address: to, account });
    if (units > held) tooLittle(vault, `has ${formatSol(held)} SOL`);
    if (units < held && held - units < rent)
      tooLittle(vault, `has ${formatSol(held)} SOL, and must keep ${formatSol(rent)} or nothing`);
    assertReachesRent({ address: to, account }, units, rent);
    return { units, payee: to };
  }
  const { token, destination } = await readTokenParties(chain, vault, mint, { address: to });
  assertTransferable(token);
  const units = unitsOf(amount, token);
  const usable = (await getTokenAccounts(chain, vault, { mint })).filter(({ state }) => !state.isFrozen);
  const [fullest] = usable.sort((a, b) => Number(b.amount - a.amount));
  if (!fullest || fullest.amount < units)
    tooLittle(vault, `has ${formatTokens(fullest?.amount ?? 0n, token)} ${tokenLabel(token)} to spend`);
  return { units, payee: destination.owner, inToken: { token, from: fullest.address, destination } };
}
