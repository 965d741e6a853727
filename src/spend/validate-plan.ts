import { z } from "zod";
import { PurserError } from "../core/errors.ts";
import type { Payment } from "../core/payments.ts";
import { cleanText } from "../core/untrusted.ts";
import { Commitment } from "./commitment.ts";
import { OrderDraft } from "./orders/draft.ts";
import type { Intent, Plan, Step } from "./plan.ts";
import { NO_PRICE_CAUSES } from "./policy/dollar-prices.ts";

/** The type checker fails here when a field is added to the type and not to its schema. */
type Fields<T> = Record<keyof T, z.ZodType>;

const texts = z.array(z.string()).optional();
const amount = z.bigint().nonnegative();
const decimal = z.string().regex(/^\d+(\.\d+)?$/);
const units = z.record(z.string(), z.bigint()).optional();
/** Not by class, since a plugin may bring its own copy of web3.js. */
const having = (...names: string[]): z.ZodType =>
  z.custom((value) => names.every((name) => name in Object(value)), `Expected an object with ${names.join(", ")}`);

const intent = z.strictObject({
  spends: units,
  othersRent: amount.optional(),
  receives: units,
  recipients: z.union([z.array(z.string()), z.literal("market")]).optional(),
  authorities: texts,
  governs: texts,
} satisfies Fields<Intent>);

const payment = z.strictObject({
  to: z.string().optional(),
  writtenAs: z.string().optional(),
  token: z.string(),
  amount: z.string().regex(/^(0|[1-9]\d*)(\.\d*[1-9])?$/, "Expected decimal text with no spare zeros"),
} satisfies Fields<Payment>);

const step = z.strictObject({
  instructions: z.array(having("programId", "keys", "data")),
  intent,
  signers: z.array(having("publicKey", "secretKey")).optional(),
  lookupTables: z.array(having("key", "state")).optional(),
  upFront: amount.optional(),
  exposes: z.array(having("address", "program", "decimals")).optional(),
  commitment: z.instanceof(Commitment).optional(),
  isUnverified: z.boolean().optional(),
  suggestedPrice: amount.optional(),
  budgetFirst: z.boolean().optional(),
  version: z.literal(1).optional(),
  items: texts,
  payments: z.array(payment).optional(),
  paidTo: z.record(z.string(), z.string()).optional(),
} satisfies Fields<Step>);

const valuation = z.union([
  z.strictObject({ soldUsd: decimal, boughtUsd: decimal }),
  z.strictObject({ unpriced: z.string(), why: z.enum(NO_PRICE_CAUSES) }),
]);

const plan = z
  .strictObject({
    summary: z.string(),
    steps: z.array(step),
    transaction: z.instanceof(Uint8Array).optional(),
    intent: intent.optional(),
    mostOutflow: decimal.optional(),
    message: z.string().min(1).optional(),
    handOver: z.custom((value) => typeof value === "function", "Expected a function").optional(),
    continues: z.boolean().optional(),
    record: z.strictObject({ collection: z.string().min(1), key: z.string(), value: z.json() }).optional(),
    order: z.instanceof(OrderDraft).optional(),
    details: z.unknown(),
    warnings: texts,
    concerns: texts,
    doubts: texts,
    named: texts,
    exchange: z
      .strictObject({
        slippageBps: z.number(),
        priceImpactPercent: z.number().nullable(),
        valuation: valuation.optional(),
      })
      .optional(),
  } satisfies Fields<Plan>)
  .refine(
    ({ steps, transaction, record, message }) => [steps[0], transaction, record, message].filter(Boolean).length <= 1,
    "Give only one of steps, transaction, record and message",
  )
  .refine(
    ({ handOver, transaction, steps }) => !handOver || transaction || steps.length === 1,
    "handOver needs a transaction, or one step",
  )
  .refine(
    ({ intent, mostOutflow, transaction }) => !(intent || mostOutflow) || transaction,
    "intent and mostOutflow need a transaction",
  )
  .refine(({ continues, steps }) => !continues || steps.length > 0, "Only a plan of steps continues");

/** A plugin's plan has met no type checker, and a field that is passed over may be the one that should stop it. */
export function validatePlan(tool: string, candidate: unknown): void {
  const [issue] = plan.safeParse(candidate).error?.issues ?? [];
  if (!issue) return;
  const place = ["plan", ...issue.path].join(".");
  const problem = `${tool} made a plan that Purser does not understand, at ${cleanText(place, 100)}: ${cleanText(issue.message, 200)}.`;
  throw new PurserError("INTERNAL", problem, "Correct the action; docs/plugins.md lists a plan's fields.");
}
