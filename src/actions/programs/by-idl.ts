import { z } from "zod";
import { getAccount } from "../../chain/accounts.ts";
import { describeFailure } from "../../chain/failure.ts";
import type { Landed } from "../../chain/history/landed.ts";
import { isAside } from "../../chain/history/programs.ts";
import { cleanText } from "../../core/untrusted.ts";
import { readBy } from "../../tools/idl/display.ts";
import { findIdl } from "../../tools/idl/load-idl.ts";
import type { Idl } from "../../tools/idl/model.ts";
import type { Context } from "../context.ts";
import { OptionalReads } from "../wallet/optional-reads.ts";

// What a program's IDL says of its accounts and instructions. It is only shown: nothing is decided by it.

const [MOST_PROGRAMS, MOST_INSTRUCTIONS] = [3, 4];

export const accountByIdl = z.object({ name: z.string(), fields: z.string() });
export const instructionByIdl = z.object({
  program: z.string(),
  name: z.string(),
  accounts: z.string(),
  args: z.string(),
});

/** A read goes on without an IDL that is missing, slow or broken. */
async function tryIdl(context: Context, program: string): Promise<Idl | undefined> {
  const finding = findIdl(context.chain, context.settings.filesDir, program);
  return (await new OptionalReads(context).take("an IDL", finding))?.idl;
}

export async function readAccountByIdl(
  context: Context,
  address: string,
  program: string,
): Promise<z.infer<typeof accountByIdl> | undefined> {
  const idl = await tryIdl(context, program);
  const account = idl && (await getAccount(context.chain, address));
  const read = idl && account && readBy(idl, idl.accounts, account.data, 2500);
  return read ? { name: read.layout.name, fields: read.fields } : undefined;
}

/** The outer instructions that no protocol names, and the error of the program that failed. */
export async function readTransactionByIdl(
  context: Context,
  { transaction, protocols, trace, balances }: Landed,
): Promise<{ idlInstructions?: z.infer<typeof instructionByIdl>[]; idlError?: string }> {
  const unread = transaction.instructions.filter(
    (one) => !isAside(one) && !protocols.decodeInstruction(one) && !protocols.positionEvent(one),
  );
  const error = "err" in balances && balances.err;
  const outer = transaction.instructions.map(({ program }) => program);
  const { program: failed, code } = error ? describeFailure(protocols, error, { ...trace, programs: outer }) : {};
  const unexplained = failed && code !== undefined && !protocols.errorOf(failed, code) ? [failed] : [];
  const programs = [...new Set([...unexplained, ...unread.map(({ program }) => program)])].slice(0, MOST_PROGRAMS);
  const idls = new Map(
    await Promise.all(programs.map(async (program) => [program, await tryIdl(context, program)] as const)),
  );

  const rows = unread.slice(0, MOST_INSTRUCTIONS).flatMap(({ program, accounts, data }) => {
    const idl = idls.get(program);
    const read = idl && readBy(idl, idl.instructions, data, 600);
    if (!read) return [];
    const { name, accounts: slots, omitsOptional } = read.layout;
    // Where optional accounts have no place, those after the first one cannot be told apart.
    const unsure =
      omitsOptional && accounts.length < slots.length ? slots.findIndex(({ isOptional }) => isOptional) : -1;
    const named = slots
      .slice(0, unsure < 0 ? accounts.length : unsure)
      .map((slot, index) => `${slot.name} ${accounts[index]}`);
    return { program, name, accounts: cleanText(named.join(", "), 800), args: read.fields };
  });
  const said = code === undefined ? undefined : idls.get(unexplained[0] ?? "")?.errors.get(code);
  return { idlInstructions: rows.length > 0 ? rows : undefined, idlError: said && `${said.name}: ${said.message}` };
}
