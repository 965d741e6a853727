import { chunk } from "../../core/chunk.ts";
import { asSpent, findToken, knownSymbol } from "../../core/known-tokens.ts";
import type { Payment } from "../../core/payments.ts";
import { PAGE_VALUES } from "./bulk.ts";
import type { Query } from "./database.ts";
import type { Operation } from "./records.ts";

// The search's index: a row for each address, name and token that an operation involves. Unlike `payments`, it also
// covers what was bought, and what was asked for and never sent.

const ADDRESS_OR_SYMBOL = /\b(?:[1-9A-HJ-NP-Za-km-z]{32,44}|[A-Z]{3,8})\b/g;

/** A memo or a token's name could hold any address. A refusal quotes only the arguments that say what was to go where. */
function inSummary({ summary, state, network }: Operation): string[] {
  const text = state === "refused" ? summary : summary.replace(/«[^»]*»/g, "");
  return (text.match(ADDRESS_OR_SYMBOL) ?? []).flatMap((word) => findToken(network, word) ?? []);
}

export async function saveMentions(query: Query, operation: Operation, payments: Payment[]): Promise<void> {
  const { id, network, createdAt, details, approval } = operation;
  const named = [
    ...payments.flatMap(({ to, writtenAs, token }) => [to, writtenAs, token]),
    ...(approval?.sheet?.payments ?? []).flatMap(({ owner, token }) => [owner, token]),
    ...inSummary(operation),
    details.mint,
  ].flatMap((term) => (typeof term === "string" ? asSpent(term) : []));
  // A symbol finds its token on every network.
  const terms = new Set([...new Set(named)].flatMap((term) => [term, knownSymbol(network, term) ?? term]));
  for (const page of chunk([...terms], query.pageValues ?? PAGE_VALUES)) {
    const sql = `INSERT INTO mentions (term, created_at, seq) SELECT terms.column1, CAST(? AS BIGINT), seq
      FROM operations, (VALUES ${page.map(() => "(?)").join(", ")}) AS terms WHERE id = ? ON CONFLICT DO NOTHING`;
    await query(sql, createdAt, ...page, id);
  }
}
