import { describeAsked } from "../actions/asked.ts";
import type { Action } from "../actions/define.ts";
import { type ErrorCode, PurserError } from "../core/errors.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Caller } from "../spend/caller.ts";
import { applyGuardrails } from "./guardrails/guardrail.ts";
import { refuseSecrets } from "./guardrails/secrets.ts";

/** Nothing was decided about such a call, and whatever failed it would fail the logging too. */
const OUTAGES: ErrorCode[] = ["UPSTREAM_UNAVAILABLE", "RATE_LIMITED", "JOURNAL_UNAVAILABLE", "CANCELLED"];

/** Logs a signing call that was stopped before the spend path, which logs its own. Never throws. */
export async function logRefusal(
  runtime: Runtime,
  action: Action,
  given: Record<string, unknown>,
  caller: Caller,
  error: unknown,
): Promise<void> {
  if (action.kind !== "write" || String(given.dryRun) === "true") return;
  if (!(error instanceof PurserError) || OUTAGES.includes(error.code)) return;
  const tool = action.name;
  const safe = await applyGuardrails([refuseSecrets], "input", given, { tool, signs: true }).catch(() => ({}));
  await runtime.recordRefusal({ tool, summary: describeAsked(tool, safe), caller: caller.id }, error).catch(() => {});
}
