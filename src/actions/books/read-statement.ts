import { getStatement, type Statement } from "../../tools/books/statement.ts";
import type { Context } from "../context.ts";
import { priceFinder, subjectOf } from "./shared.ts";

export interface StatementInput {
  since: number;
  until: number;
  owner?: string;
  token?: string;
}

/** The whole statement, for the tool, the command and the console alike. */
export async function readStatement(
  context: Context,
  { since, until, ...subject }: StatementInput,
): Promise<Statement> {
  const request = { since, until, ...(await subjectOf(context, subject)) };
  const [statement, book] = await Promise.all([
    getStatement(context, request, priceFinder(context)),
    context.contacts.known(),
  ]);
  for (const entry of statement.entries) entry.counterpartyName = book.nameOf(entry.counterparty ?? "");
  return statement;
}
