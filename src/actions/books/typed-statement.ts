import type { Statement } from "../../tools/books/statement.ts";
import type { Context } from "../context.ts";
import { readArguments } from "../names.ts";
import { getStatement } from "./get-statement.ts";
import { readStatement, type StatementInput } from "./read-statement.ts";

/** As typed on a command line or in a form. */
export type Typed = { since: string; until: string; owner?: string; token?: string };

/** Reads what was typed as the tool reads its arguments, contacts' names included. */
export async function readTypedStatement(context: Context, { since, until, owner, token }: Typed): Promise<Statement> {
  const given = { since, until, ...(owner && { owner }), ...(token && { token }) };
  const input = await readArguments(getStatement, given, context.contacts);
  return readStatement(context, input as unknown as StatementInput);
}
