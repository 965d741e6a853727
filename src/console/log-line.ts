import type { Network } from "../core/networks.ts";
import type { Entry } from "../spend/journal/journal.ts";
import type { Approval } from "../spend/journal/records.ts";
import type { OperationReport } from "../spend/outcome.ts";
import { reportOf } from "../spend/report.ts";

/** An operation as its owner's log shows it. */
export interface LogLine extends Omit<OperationReport, "message"> {
  network: Network;
  caller?: string;
  decidedBy?: Approval["decidedBy"];
  /** Why it was refused, failed or needed approval. */
  reason?: string;
}

export function logLine(entry: Entry): LogLine {
  const { network, caller, approval, error, preview } = entry.operation;
  const { message: _forTheModel, ...report } = reportOf(entry);
  const failure = report.status === "failed" ? entry.transactions.findLast(({ error }) => error)?.error : undefined;
  // A log is added up, so it leaves out what was only simulated.
  const spent = preview && reportOf({ ...entry, operation: { ...entry.operation, preview: undefined } });
  return {
    ...report,
    ...(spent && { fee: spent.fee, changes: spent.changes }),
    network,
    caller,
    decidedBy: approval?.decidedBy,
    reason: error ?? failure ?? approval?.reasons.join(" "),
  };
}
