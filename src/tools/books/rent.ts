import * as client from "@solana-program/system";
import { SystemInstruction } from "@solana-program/system";
import type { TokenBalance } from "../../chain/balance-changes.ts";
import type { Instruction } from "../../chain/history/decode-transaction.ts";
import type { Landed } from "../../chain/history/landed.ts";
import { fieldsOf, toKitInstruction } from "../../chain/layouts.ts";
import { min } from "../../core/amounts.ts";
import { SOL, WRAPPED_SOL } from "../../core/known-tokens.ts";
import { STAKE_PROGRAM, SYSTEM_PROGRAM } from "../../core/programs.ts";

interface Creation {
  payer: string;
  account: string;
  lamports: bigint;
  program: string;
}

function creationOf(instruction: Instruction): Creation | undefined {
  if (instruction.program !== SYSTEM_PROGRAM) return undefined;
  try {
    const given = toKitInstruction(instruction);
    const tag = client.identifySystemInstruction(given);
    if (tag === SystemInstruction.CreateAccount) {
      const { payer, newAccount, lamports, programAddress } = fieldsOf(client.parseCreateAccountInstruction(given));
      return { payer, account: newAccount, lamports, program: programAddress };
    }
    if (tag !== SystemInstruction.CreateAccountWithSeed) return undefined;
    const fields = fieldsOf(client.parseCreateAccountWithSeedInstruction(given));
    return { payer: fields.payer, account: fields.newAccount, lamports: fields.amount, program: fields.programAddress };
  } catch {
    return undefined;
  }
}

/** An account's lamports before and after, apart from any wrapped SOL in it. */
function depositIn({ transaction, balances }: Landed, account: string): { before: bigint; after: bigint } {
  const index = transaction.keys.indexOf(account);
  const wrapped = (list: readonly TokenBalance[] | null | undefined): bigint =>
    BigInt(list?.find((one) => one.accountIndex === index && one.mint === WRAPPED_SOL)?.uiTokenAmount.amount ?? 0);
  return {
    before: (balances.preBalances[index] ?? 0n) - wrapped(balances.preTokenBalances),
    after: (balances.postBalances[index] ?? 0n) - wrapped(balances.postTokenBalances),
  };
}

/**
 * By account: the rent that the owner put into it, as a negative amount, or got back when it closed. An account that
 * is opened and closed in one transaction comes to zero.
 */
export function rentOf(landed: Landed, owner: string): Map<string, bigint> {
  const { transaction, protocols, holdings } = landed;
  const instructions = [...transaction.instructions, ...transaction.inner];
  const created = instructions
    .flatMap((instruction) => creationOf(instruction) ?? [])
    .filter(({ payer, program }) => payer === owner && program !== SYSTEM_PROGRAM && program !== STAKE_PROGRAM);
  const paid = new Map(created.map(({ account, lamports }) => [account, lamports]));
  const rent = new Map<string, bigint>();
  for (const instruction of instructions) {
    const { transfer, sweep } = protocols.decodeInstruction(instruction, { holdings }) ?? {};
    if (sweep?.to === owner) rent.set(sweep.from, depositIn(landed, sweep.from).before);
    const event = protocols.positionEvent(instruction);
    for (const account of (event?.actor === owner && event.closes) || [])
      rent.set(account, depositIn(landed, account).before);
    if (transfer?.token !== SOL || transfer.from !== owner) continue;
    const { to, units } = transfer;
    const isTopUp = paid.has(to) || (holdings.has(to) && holdings.get(to)?.mint !== WRAPPED_SOL);
    if (isTopUp) paid.set(to, (paid.get(to) ?? 0n) + units);
  }
  for (const [account, lamports] of paid)
    rent.set(account, (rent.get(account) ?? 0n) - min(lamports, depositIn(landed, account).after));
  return rent;
}
