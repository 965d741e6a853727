import { cleanText } from "../../core/untrusted.ts";
import { callersSeen } from "../journal/budget.ts";
import type { Journal } from "../journal/journal.ts";
import { listedAs } from "./budgets.ts";
import type { Policy } from "./load-policy.ts";

/** A way in which the policy may not be what the owner thinks. A server is its machine and file. */
export type PolicyNotice =
  | { kind: "files-differ"; servers: string[]; isSaved: boolean }
  | { kind: "files-replaced"; servers: string[] }
  | { kind: "unseen-callers"; unseen: string[]; unlisted: string[] };

/** A mistyped id shows as a listed caller who never spends, beside one who does and is not listed. For the owner only. */
export async function callerNotices(journal: Journal, policy: Policy): Promise<PolicyNotice[]> {
  const seen = policy.callers.size > 0 ? await journal.read(callersSeen) : [];
  const matched = new Set(seen.map((id) => listedAs(policy, id)));
  const unseen = [...policy.callers.keys()].filter((id) => !matched.has(id));
  const unlisted = seen.filter((id) => !listedAs(policy, id));
  return unseen.length > 0 ? [{ kind: "unseen-callers", unseen, unlisted }] : [];
}

const list = (ids: string[]): string => cleanText(ids.join(", "), 300);

/** Without `namesServers`, for a caller, who has no need of the machines' names. */
export function wordPolicyNotice(notice: PolicyNotice, namesServers = true): string {
  if (notice.kind === "unseen-callers") {
    const others =
      notice.unlisted.length > 0 ? ` These have, with no limits of their own: ${list(notice.unlisted)}.` : "";
    return `These callers have limits and have never spent, so check their spelling: ${list(notice.unseen)}.${others}`;
  }
  const where = namesServers ? ` (${notice.servers.join(", ")})` : "";
  if (notice.kind === "files-replaced")
    return `The policy saved in the console has replaced policy.json${where}, which is ignored until it is edited. The owner can delete it.`;
  return notice.isSaved
    ? `A policy.json${where} differs from the policy saved in the console, so every server obeys the strictest of both. The owner can delete the file, or save again.`
    : `The servers' policy.json files differ${where}, so every server obeys the strictest of them all. The owner can make them equal, or save one policy in the console.`;
}
