import { formatSol, max } from "../core/amounts.ts";
import { type Wait, within } from "../core/deadline.ts";
import { PurserError } from "../core/errors.ts";
import { knownSymbol } from "../core/known-tokens.ts";
import type { Network } from "../core/networks.ts";
import { cleanText } from "../core/untrusted.ts";
import type { Entry, Journal } from "./journal/journal.ts";
import { type Scope, scopeKey } from "./journal/records.ts";
import type { Tracker } from "./landing/tracker.ts";
import type { LimitsReport, OperationReport } from "./outcome.ts";
import { loadPolicy, type Policy } from "./policy/load-policy.ts";
import { formatQuantity, toQuantity } from "./policy/quantity.ts";
import { reportOf } from "./report.ts";

const MODES: Record<Policy["mode"], string> = {
  file: "From policy.json. Only the owner can change it.",
  "ask-always": "There is no policy.json, so every operation needs the owner's approval.",
  unlimited: "There is no policy.json, so nothing is limited on this test network.",
};

export async function reportLimits(
  journal: Journal,
  home: string,
  scope: Scope,
  network: Network,
): Promise<LimitsReport> {
  const { mode, limits, recipients, buy, maxFee, overLimit } = loadPolicy(home, network);
  const today = limits.size > 0 ? await journal.spentToday(scope) : undefined;
  const rows = [...limits].map(([token, limit]) => {
    const spent = today?.get(token) ?? 0n;
    const leftToday = limit.perDay && formatQuantity(max(0n, toQuantity(limit.perDay) - spent));
    return { token: knownSymbol(network, token) ?? token, ...limit, spentToday: formatQuantity(spent), leftToday };
  });
  const names = buy === "any" ? undefined : buy.map((token) => knownSymbol(network, token) ?? token);
  return { policy: MODES[mode], limits: rows, recipients, buy: names, maxFee: formatSol(maxFee), overLimit };
}

export async function reportOperations(
  { journal, tracker }: { journal: Journal; tracker: Tracker },
  scope: Scope,
  { operationId, limit }: { operationId?: string; limit: number },
  wait: Wait,
): Promise<OperationReport[]> {
  const read = async (): Promise<Entry[]> => {
    if (operationId === undefined) return journal.entries(limit, scope);
    const entry = await journal.entry(operationId);
    if (entry && scopeKey(entry.operation) === scopeKey(scope)) return [entry];
    const problem = `This wallet has no operation "${cleanText(operationId, 40)}" on this network.`;
    throw new PurserError("NOT_FOUND", problem, "Leave operationId out to list recent ones. Previews are not kept.");
  };
  const entries = await read();
  if (!entries.some(({ operation }) => operation.state === "active")) return entries.map(reportOf);
  // If the node cannot say, `pending` is still the truth.
  await within(tracker.refresh(), wait).catch(() => {});
  return (await read()).map(reportOf);
}
