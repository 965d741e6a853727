import { now } from "../core/clock.ts";
import type { PurserError } from "../core/errors.ts";
import { newId } from "./admission.ts";
import type { Operation } from "./journal/records.ts";

type Asked = Pick<Operation, "cluster" | "wallet" | "network" | "tool" | "summary" | "caller">;

/** The journal's line for a call that was turned away before it had a fingerprint or a plan. */
export function refusalOf(asked: Asked, { code, message }: PurserError): Operation {
  const times = { createdAt: now(), updatedAt: now() };
  const nothing = { revision: 0, fingerprint: "", details: {}, warnings: [], runStart: 0 };
  return { ...asked, ...times, ...nothing, id: newId(), state: "refused", error: `${code}: ${message}` };
}
