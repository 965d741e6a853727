import type { TransactionState } from "../outcome.ts";
import { hold } from "./budget.ts";
import { queryIn } from "./bulk.ts";
import type { Query } from "./database.ts";
import { rememberPayees } from "./payees.ts";
import { closedApproval, type Operation, type OperationState, scopeKey, type TransactionRecord } from "./records.ts";
import { readOperation, saveOperation, saveTransactions } from "./rows.ts";
import { noteShortfalls } from "./shortfalls.ts";

/** Gives an operation its outcome once none of its transactions is open. */
async function conclude(query: Query, operation: Operation): Promise<void> {
  const sql = "SELECT DISTINCT state FROM transactions WHERE operation_id = ? AND position >= ?";
  const states = (await query<{ state: TransactionState }>(sql, operation.id, operation.runStart)).map(
    ({ state }) => state,
  );
  if (states.includes("reserved") || states.includes("pending")) return;

  const someLanded = operation.partlyDone || states.includes("confirmed");
  let state: OperationState = someLanded || states.includes("expired") ? "expired" : "not_sent";
  if (states.includes("failed")) state = "failed";
  // Between two stages it is partly done, like a run that was interrupted, and is carried on in the same way.
  if (states.every((each) => each === "confirmed") && !operation.continues) state = "confirmed";
  const partlyDone = (someLanded && state !== "confirmed") || undefined;
  // A server that stopped before signing has not used the approval, and another can take it up.
  const isUnused = state === "not_sent" && !!operation.approval?.terms;
  const approval = isUnused ? operation.approval : closedApproval(operation.approval);
  await saveOperation(query, { ...operation, state: isUnused ? "approved" : state, partlyDone, approval });
}

/** Stores final states. A transaction that is no longer in state `from` was settled by someone else, and is left alone. */
export async function settle(query: Query, settled: TransactionRecord[], from: TransactionState): Promise<void> {
  for (const id of new Set(settled.map(({ operationId }) => operationId))) {
    const operation = await readOperation(query, id);
    if (operation?.state !== "active") continue;
    const own = new Map(
      settled.filter(({ operationId }) => operationId === id).map((record) => [record.position, record]),
    );
    const sql = "SELECT position FROM transactions WHERE operation_id = ? AND state = ? AND position IN";
    const open = await queryIn<{ position: number }>(query, sql, [id, from], [...own.keys()]);
    const changed = open.flatMap(({ position }) => own.get(position) ?? []);
    const payees = changed.flatMap(({ state, payees }) => (state === "confirmed" ? payees : []));
    await saveTransactions(query, operation.cluster, changed);
    await hold(query, operation, changed);
    await rememberPayees(query, scopeKey(operation), payees);
    await noteShortfalls(query, scopeKey(operation), changed);
    await conclude(query, operation);
  }
}
