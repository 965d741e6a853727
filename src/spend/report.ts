import { LRUCache } from "lru-cache";
import { explorerUrl } from "../core/networks.ts";
import type { Entry } from "./journal/journal.ts";
import {
  chainSignature,
  isHandedOver,
  isUntraceable,
  mayHavePaid,
  type Operation,
  statusOf,
  type TransactionRecord,
} from "./journal/records.ts";
import type { Change, OperationReport, Outcome } from "./outcome.ts";
import { formatQuantity, tally } from "./policy/quantity.ts";
import { wordShortfall } from "./policy/word-reason.ts";

/** Past this, only the wallet's own changes are listed: a payout's thousands would flood the model. */
const MOST_CHANGES = 24;

/** By operation, for repeats. One can be a login, or the seed of another key, so none is ever written down. */
export const messageSignatures = new LRUCache<string, string>({ max: 100 });
const SIGNATURE_GONE = "It was signed, but this server does not hold the signature.";
const PLACED = "This placed an order, and paid nothing itself. list_orders shows what its runs have done.";

export function brief(changes: Change[], wallet: string): Change[] {
  return changes.length > MOST_CHANGES
    ? changes.filter(({ owner }) => owner === wallet).slice(0, MOST_CHANGES)
    : changes;
}

function totals(transactions: TransactionRecord[], wallet: string): Pick<OperationReport, "fee" | "changes"> {
  const [only, ...more] = transactions;
  if (only && more.length === 0) return { fee: only.fee, changes: brief(only.changes, wallet) };
  const sums = tally(
    transactions.flatMap(({ changes }) => changes).map(({ owner, token, amount }) => [`${owner} ${token}`, amount]),
  );
  const changes = [...sums].map(([key, amount]) => {
    const [owner = "", token = ""] = key.split(" ");
    return { owner, token, amount: formatQuantity(amount) };
  });
  const fee = formatQuantity(tally(transactions.map(({ fee }) => ["", fee])).get("") ?? 0n);
  return {
    fee,
    changes: brief(
      changes.filter(({ amount }) => amount !== "0"),
      wallet,
    ),
  };
}

function messageFor(
  status: OperationReport["status"],
  operation: Operation,
  run: TransactionRecord[],
): string | undefined {
  if (mayHavePaid(operation))
    return "The journal was restored from before this ended, so it may have been paid. Check get_activity before trying again.";
  if (status === "confirmed" && operation.placesOrder) return PLACED;
  const retry = operation.partlyDone
    ? "Part of it is done; repeat the same call to do only the rest."
    : "It is safe to try again.";
  const nothing = operation.partlyDone ? "Nothing more was signed." : "Nothing was signed.";
  switch (status) {
    case "pending": {
      if (run.some(isHandedOver))
        return "Signed and handed to its fee payer, who can still send it. Do not pay again: check it with get_operations, or repeat this same call.";
      const stage = run.some(({ signature }) => signature)
        ? "Sent, and the outcome is not yet known"
        : "Not signed yet, but still under way";
      return `${stage}. Do not pay again: check it with get_operations, or repeat this same call.`;
    }
    case "failed":
      return `It landed with an error, and the fee was paid: ${run.find(({ error }) => error)?.error}.${operation.partlyDone ? ` ${retry}` : ""}`;
    case "expired":
      if (operation.continues && run.every(({ state }) => state === "confirmed"))
        return `It stopped between two stages. ${retry}`;
      if (run.some(isUntraceable)) {
        return "It can no longer land. Its fee payer could have landed it under another signature, so check get_activity before paying again.";
      }
      return `What was not confirmed can never land. ${retry}`;
    case "needs_approval":
      return `${operation.approval?.reasons.join(" ")} ${nothing}`;
    case "approved":
      return operation.approval?.call
        ? "The owner approved, and a running server will carry it out. Repeat the same call for the outcome."
        : "The owner approved. Repeat the same call to go ahead.";
    case "declined":
      return `The owner said no. ${nothing} Do not try another way.`;
    case "lapsed":
      return `The request for approval lapsed. ${nothing}`;
    case "not_sent":
      return `It stopped before anything was sent. ${retry}`;
    default:
      return operation.error;
  }
}

/** A journal entry as tools and the log show it. */
export function reportOf({ operation, transactions }: Entry): OperationReport {
  const { id, tool, summary, details, network, wallet, preview } = operation;
  const status = statusOf(operation);
  const run = transactions.slice(operation.runStart);
  const chief = run.find(({ state }) => state === status) ?? run.find((record) => record.signature);
  const signature = chief && chainSignature(chief);
  const isEstimate = transactions.some(({ state, readBackWith }) => state === "confirmed" && readBackWith);
  const estimate = "The node could not show the landed transaction, so these changes are the simulation's.";
  const shortfalls = transactions.flatMap(({ missing }) =>
    missing ? `${wordShortfall(missing, network)} Tell the owner: later swaps wait until they have seen this.` : [],
  );
  return {
    status,
    operationId: id,
    wallet,
    tool,
    time: new Date(operation.createdAt).toISOString(),
    summary,
    message: messageFor(status, operation, run),
    signature,
    ...(preview ?? totals(transactions, wallet)),
    warnings: [...shortfalls, ...operation.warnings, ...(isEstimate ? [estimate] : [])],
    explorerUrl: signature && explorerUrl(network, signature),
    details,
    transactions: transactions.map((record) => ({
      state: record.state,
      signature: chainSignature(record),
      items: record.items,
      othersRent: record.othersRent,
    })),
  };
}

/** A journal entry as a signing tool answers with it. */
export function outcomeOf(entry: Entry): Outcome {
  const report = reportOf(entry);
  if (entry.operation.isMessage) {
    report.signature = messageSignatures.get(entry.operation.id);
    if (!report.signature) report.message = SIGNATURE_GONE;
  }
  // Stopped before signing is as certain never to land as an expiry.
  return { ...report, status: report.status === "not_sent" ? "expired" : (report.status as Outcome["status"]) };
}
