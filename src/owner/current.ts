import { withWait } from "../core/deadline.ts";
import type { Services } from "../core/services.ts";
import type { Settings } from "../core/settings.ts";
import { type Decision, decide } from "../spend/approval/decide.ts";
import { review } from "../spend/approval/review.ts";
import type { Journal } from "../spend/journal/journal.ts";
import type { Operation } from "../spend/journal/records.ts";
import { policyOn, readPolicy } from "../spend/policy/store.ts";

const PRICES_WAIT_MS = 3000;

/** All that deciding needs: no key and no node. */
export interface Books {
  journal: Journal;
  settings: Settings;
  services: Services;
}

/** A request judged by the policy and the totals of this moment. A broken policy signs nothing, so it is left as it is. */
export async function currentRequest(
  { journal, settings, services }: Books,
  id: string,
): Promise<Operation | undefined> {
  const operation = (await journal.entry(id))?.operation;
  if (operation?.state !== "awaiting") return operation;
  try {
    const policy = policyOn(await readPolicy({ journal, settings }), operation.network);
    // Stored prices are kept, so that a slow price service cannot change the request under the owner's eyes.
    if (operation.approval?.facts?.prices) return await review(journal, policy, operation);
    return await withWait(PRICES_WAIT_MS, undefined, (wait) =>
      review(journal, policy, operation, { services, ...wait }),
    );
  } catch {
    return operation;
  }
}

/** A "yes" counts only if judging the request again gives no reason that the owner has not read. */
export async function decideCurrent(books: Books, decision: Decision): Promise<Operation | undefined> {
  if (decision.approve) await currentRequest(books, decision.operationId);
  return decide(books.journal, decision);
}
