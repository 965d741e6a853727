import type { Wait } from "../../core/deadline.ts";
import type { Caller } from "../caller.ts";
import { Forgotten } from "../journal/errors.ts";
import type { Entry } from "../journal/journal.ts";
import { type Dispatch, type LandingServices, reservationLost } from "./dispatch.ts";

type Watching = Wait & { caller: Caller };

/** An operation as it stands once it has settled, or when the wait ends. */
export async function watch({ journal, tracker }: LandingServices, id: string, watching: Watching): Promise<Entry> {
  for (let reported = -1; !watching.signal.aborted; await tracker.nextChange(watching)) {
    const { open, all } = await journal.progress(id);
    if (open === 0) break;
    if (open !== reported) watching.caller.progress?.("Waiting for confirmation", all - open, all);
    reported = open;
  }
  const entry = await journal.entry(id);
  if (!entry) throw new Forgotten();
  return entry;
}

/** Whether the journal lacks a transaction that it had recorded as signed. */
const hasForgotten = ({ transactions }: Entry, recorded: number[]): boolean =>
  recorded.some((position) => !transactions[position]?.signature);

/** Like `watch`, for a run that this call began. It throws only when that run has sent nothing and never will. */
export async function watchOwn(
  services: LandingServices,
  reserved: Entry,
  dispatch: Dispatch,
  watching: Watching,
): Promise<Entry> {
  const { id, runStart } = reserved.operation;
  let entry: Entry;
  try {
    entry = await watch(services, id, watching);
    if (!watching.signal.aborted && hasForgotten(entry, [...dispatch.recorded])) throw new Forgotten();
  } catch (error) {
    dispatch.stop(error);
    if (dispatch.signed.size === 0) throw error;
    // The journal has failed after signing, so all that can truly be said is that it is pending.
    return {
      ...reserved,
      transactions: reserved.transactions.map((record) => dispatch.signed.get(record.position) ?? record),
    };
  }
  const run = entry.transactions.slice(runStart, reserved.transactions.length);
  if (run.every(({ state }) => state === "released")) throw dispatch.error ?? reservationLost();
  // Another call has taken up what this run left, and this one reports only its own part.
  const isOvertaken = entry.operation.state === "awaiting" || entry.operation.state === "approved";
  return isOvertaken ? { ...entry, operation: { ...entry.operation, state: "expired", preview: undefined } } : entry;
}
