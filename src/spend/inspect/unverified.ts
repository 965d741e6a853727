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
  return { ...inspection, isUnderstood: false, risks: [...inspection.risks, ...called] };
}
