import { randomBytes } from "node:crypto";
import { base58 } from "@scure/base";
import { hold } from "../../src/spend/journal/budget.ts";
import { rememberPayees } from "../../src/spend/journal/payees.ts";
import { findPayments, savePayments } from "../../src/spend/journal/payments.ts";
import { scopeKey } from "../../src/spend/journal/records.ts";
import { readTransactions, records, saveOperation, saveTransactions } from "../../src/spend/journal/rows.ts";
import { openSqliteDatabase } from "../../src/spend/journal/sqlite-database.ts";

/**
 * Copies a journal's one payment until it has `count`, with the journal's own writers. It is the worst case:
 * each is this wallet's, is from today, counts against the daily limit and has another payee.
 */
export async function fillJournal(home, count) {
  const database = openSqliteDatabase(home);
  await database.write(async (query) => {
    const [operation] = await records(query, "SELECT record FROM operations");
    const [transaction] = await readTransactions(query, operation.id);
    const [payment] = await findPayments(query, operation, {});
    const scope = scopeKey(operation);
    for (let made = 1; made < count; made++) {
      const [id, fingerprint, signature] = [8, 32, 44].map((bytes) => randomBytes(bytes).toString("hex"));
      const copy = { ...transaction, operationId: id, signature, payees: [base58.encode(randomBytes(32))] };
      await saveOperation(query, { ...operation, id, fingerprint, idempotencyKey: made % 2 ? id : undefined });
      await saveTransactions(query, operation.cluster, [copy]);
      await savePayments(query, { ...operation, id }, 0, [[{ ...payment, to: copy.payees[0] }]]);
      await hold(query, operation, [copy]);
      await rememberPayees(query, scope, copy.payees);
    }
  });
  await database.close();
}
