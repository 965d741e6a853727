import { asSpent, SOL } from "../../core/known-tokens.ts";
import type { Payment } from "../../core/payments.ts";
import { holdForCaller } from "./budget.ts";
import type { Database, Query } from "./database.ts";
import { noteDecision } from "./declines.ts";
import { saveMentions } from "./mentions.ts";
import { savePayments } from "./payments.ts";
import { lapsesAt, type Operation, type TransactionRecord } from "./records.ts";
import { readTransactions, records } from "./rows.ts";

// Format 3 indexes what formats 1 and 2 kept only inside JSON, which their SQL cannot read in a shared way.
// The migration lists the old operations in `unindexed`, and the first process to open the journal works it off.

const PAGE = 500;

function paymentsOf({ tool, details }: Operation, { items, paidTo, payees, changes }: TransactionRecord): Payment[] {
  if (tool === "transfer") {
    const [given, token] = [String(details.to), asSpent(String(details.token))];
    const [to = given] = payees;
    return [
      { to, writtenAs: token === SOL || to === given ? undefined : given, token, amount: String(details.amount) },
    ];
  }
  if (tool === "batch_transfer") {
    // An item is the recipient as written, the token, the amount and a count.
    return items.map((item) => {
      const parts = item.split(" ");
      const [written, [token = "", amount = ""], owner] = [
        parts.slice(0, -3).join(" "),
        parts.slice(-3),
        paidTo?.[item],
      ];
      return { to: owner ?? written, writtenAs: owner && written, token: asSpent(token), amount };
    });
  }
  return changes
    .filter(({ owner, amount }) => payees.includes(owner) && !amount.startsWith("-"))
    .map(({ owner, token, amount }) => ({ to: owner, token: asSpent(token), amount }));
}

/** Those formats knew only whether an operation settled after its call's time was up. */
const wasUnheard = ({ state, updatedAt, answerBy = updatedAt, heardAt }: Operation): boolean =>
  state === "active" || (updatedAt > answerBy && heardAt === undefined);

async function indexPage(query: Query): Promise<void> {
  const sql = "SELECT record FROM unindexed u JOIN operations o ON o.seq = u.seq ORDER BY u.seq LIMIT ?";
  for (const operation of await records<Operation>(query, sql, PAGE)) {
    const transactions = await readTransactions(query, operation.id);
    const unheard = (transactions.length > 0 && wasUnheard(operation)) || undefined;
    const payments = transactions.map((record) => paymentsOf(operation, record));
    await savePayments(query, operation, 0, payments);
    await saveMentions(query, operation, payments.flat());
    await noteDecision(query, operation);
    await holdForCaller(query, operation);
    await query(
      "UPDATE operations SET tool = ?, unheard = ?, created_at = ?, lapses_at = ?, record = ? WHERE id = ?",
      operation.tool,
      unheard ? 1 : null,
      operation.createdAt,
      lapsesAt(operation) ?? null,
      JSON.stringify({ ...operation, unheard }),
      operation.id,
    );
  }
  await query("DELETE FROM unindexed WHERE seq IN (SELECT seq FROM unindexed ORDER BY seq LIMIT ?)", PAGE);
}

export async function indexOldOperations(database: Database): Promise<void> {
  while ((await database.read((query) => query("SELECT seq FROM unindexed LIMIT 1"))).length > 0)
    await database.write(indexPage);
}
