import { knownSymbol } from "../core/known-tokens.ts";
import type { Network } from "../core/networks.ts";
import type { Found } from "../spend/journal/journal.ts";
import type { Approval } from "../spend/journal/records.ts";
import type { OperationReport } from "../spend/outcome.ts";
import { formatQuantity, toQuantity } from "../spend/policy/quantity.ts";
import { reportOf } from "../spend/report.ts";
import { type Payout, payoutOf } from "./payout.ts";

/** An operation as its owner's log shows it. */
export interface LogLine extends Omit<OperationReport, "message"> {
  network: Network;
  caller?: string;
  decidedBy?: Approval["decidedBy"];
  /** The caller or the user who decided. */
  decider?: string;
  /** Why it was refused, failed or needed approval. */
  reason?: string;
  /** The SOL that its confirmed transactions put into new accounts as rent. */
  rent?: string;
  payout?: Payout;
}

function rentOf({ transactions }: Found): string | undefined {
  const each = transactions.map(
    ({ state, rent, othersRent }) => (state === "confirmed" && (rent ?? othersRent)) || "0",
  );
  const total = each.reduce((sum, amount) => sum + toQuantity(amount), 0n);
  return total > 0n ? formatQuantity(total) : undefined;
}

/** The stored summary of a resumed payout is that of its last run, and the log needs the whole. */
function wholeSummary({ operation }: Found, payout: Payout | undefined): string {
  const isResumed = operation.runStart > 0 || !!operation.preview;
  if (!payout || !isResumed || !("rows" in operation.details)) return operation.summary;
  const amounts = Object.entries(payout.all.amounts).map(
    ([token, amount]) => `${amount} ${knownSymbol(operation.network, token) ?? `of ${token}`}`,
  );
  return `Pay ${payout.all.rows} rows: ${amounts.join(" and ")} in all, resumed after an interruption.`;
}

/** A plan's details were written before anything was sent, so what they say has arrived is put right. */
function trueDetails({ operation: { details, state }, payments }: Found): Record<string, unknown> {
  return {
    ...details,
    ...("paid" in details && { paid: payments.filter(({ status }) => status === "confirmed").length }),
    ...("received" in details && state !== "confirmed" && { received: undefined }),
  };
}

export function logLine(found: Found): LogLine {
  const { network, caller, approval, error, preview } = found.operation;
  const { message: _forTheModel, ...report } = reportOf(found);
  const failure = report.status === "failed" ? found.transactions.findLast(({ error }) => error)?.error : undefined;
  // A log is added up, so it leaves out what was only simulated.
  const spent = preview && reportOf({ ...found, operation: { ...found.operation, preview: undefined } });
  const payout = found.transactions.length > 0 ? payoutOf(found.payments) : undefined;
  return {
    ...report,
    ...(spent && { fee: spent.fee, changes: spent.changes }),
    summary: wholeSummary(found, payout),
    details: trueDetails(found),
    network,
    caller,
    decidedBy: approval?.decidedBy,
    decider: approval?.decider,
    reason: error ?? failure ?? approval?.reasons.join(" "),
    rent: rentOf(found),
    payout,
  };
}
