import { createHash } from "node:crypto";
import { z } from "zod";
import { NothingToSign } from "../core/errors.ts";
import { findToken } from "../core/known-tokens.ts";
import type { Network } from "../core/networks.ts";
import type { Outcome } from "../spend/outcome.ts";
import type { SpendRequest } from "../spend/request.ts";
import { validatePlan } from "../spend/validate-plan.ts";
import { describeAsked } from "./asked.ts";
import type { Context } from "./context.ts";
import type { WriteAction } from "./define.ts";

type Fields = Record<string, unknown>;

const TOKEN_ARGUMENTS = ["token", "from", "to"];

/** Stored in journals, so what goes into it may not change between releases. */
function fingerprintOf(tool: string, identity: Fields, network: Network): string {
  const entries = Object.entries(identity)
    .filter(([, value]) => value !== undefined && value !== false)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, value]) => [
      name,
      TOKEN_ARGUMENTS.includes(name) && typeof value === "string" ? (findToken(network, value) ?? value) : value,
    ]);
  const text = JSON.stringify([tool, entries], (_name, value: unknown) =>
    typeof value === "bigint" ? String(value) : value,
  );
  return createHash("sha256").update(text).digest("hex");
}

/** Never throws: money may have moved, and a fault in an action's own fields must not hide that. */
function ownFields(action: WriteAction, outcome: Outcome, input: Fields): Fields {
  const schema = z.object(action.output).partial();
  try {
    return schema.parse({ ...outcome.details, ...action.report?.(outcome, outcome.details, input) });
  } catch {
    return schema.safeParse(outcome.details).data ?? {};
  }
}

/** Hands a writing action to the spend path, and turns the outcome into the tool's result. */
export async function runWrite(
  action: WriteAction,
  parsed: Fields,
  context: Context,
  spend: (request: SpendRequest) => Promise<Outcome>,
): Promise<Fields> {
  const { dryRun, idempotencyKey, ...input } = parsed as Fields & { dryRun?: boolean; idempotencyKey?: string };
  const { network } = await context.chain.cluster();
  const request: SpendRequest = {
    tool: action.name,
    asked: describeAsked(action.name, input),
    fingerprint: fingerprintOf(action.name, (await action.identity?.(input, context)) ?? input, network),
    contacts: context.contacts.consulted,
    idempotencyKey,
    happensOnce: action.happensOnce,
    dryRun: dryRun ?? false,
    async plan(planning) {
      const plan = await action.plan(input, { ...context, ...planning, isDryRun: dryRun });
      validatePlan(action.name, plan);
      return { ...plan, details: z.object(action.output).parse(plan.details) };
    },
  };
  try {
    const outcome = await spend(request);
    const result = { network, ...ownFields(action, outcome, input), ...outcome };
    // The order is placed by now, and a failure to read it back must not say otherwise.
    return (await action.placesOrder?.(result, context).catch(() => undefined)) ?? result;
  } catch (error) {
    if (error instanceof NothingToSign && action.mayBeFree) return { network, ...error.fields };
    throw error;
  }
}
