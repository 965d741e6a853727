import { createHash } from "node:crypto";
import type { Chain } from "../../chain/rpc/connection.ts";
import type { Wait } from "../../core/deadline.ts";
import { unsignedOf } from "../compile.ts";
import type { Effects } from "../effects/effects.ts";
import type { Step, Units } from "../plan.ts";
import type { Reason } from "../policy/reasons.ts";
import { type Inspection, inspect } from "./inspect.ts";

/** With no intent, what the simulation shows to arrive is the least that an approval fixes. */
export const gainsOf = ({ outflows }: Effects): Units =>
  Object.fromEntries(Object.entries(outflows).map(([token, units]) => [token, -units]));

/** Inspects a step as if it declared nothing. Its programs are asked about even where a protocol decodes the call. */
export async function inspectUnverified(chain: Chain, step: Step, wallet: string, wait: Wait): Promise<Inspection> {
  const inspection = await inspect(chain, { ...unsignedOf(step, wallet), ownFee: undefined }, { wallet }, wait);
  const programs = new Set(step.instructions.map(({ programId }) => programId.toBase58()));
  for (const risk of inspection.risks) if (risk.kind === "unknown-program") programs.delete(risk.program);
  const called = [...programs].map(
    (program): Reason => ({ kind: "unknown-program", program, name: chain.protocols.programName(program) }),
  );
  // The description can change while the owner decides, and no simulation need show that the call changed with it.
  const digest = createHash("sha256").update(JSON.stringify(step.instructions)).digest("hex");
  const risks = [...inspection.risks, ...called].map((risk) =>
    risk.kind === "unknown-program" ? { ...risk, digest } : risk,
  );
  return { ...inspection, isUnderstood: false, risks };
}
