import { within } from "../core/deadline.ts";
import { PurserError, StartAfresh } from "../core/errors.ts";
import { SOL } from "../core/known-tokens.ts";
import { traced } from "../core/trace.ts";
import { approvedTerms, type Candidate, newId } from "./admission.ts";
import { assertNoClosedAccount } from "./closed-accounts.ts";
import { prepareForeign } from "./foreign/prepare-foreign.ts";
import { inFlight } from "./journal/budget.ts";
import type { Operation } from "./journal/records.ts";
import type { Earlier } from "./journal/repeats.ts";
import type { Survey } from "./journal/siblings.ts";
import { countExpiries } from "./landing/count-expiries.ts";
import { getLifetime } from "./landing/lifetime.ts";
import { assertSignableText, messageReasons } from "./message.ts";
import { worstCaseOf } from "./orders/draft.ts";
import { runFactsOf } from "./orders/mandate.ts";
import { readOrder } from "./orders/store.ts";
import type { Plan } from "./plan.ts";
import { assertResumable, limitsDigestOf, planningOf } from "./planning.ts";
import type { Standing } from "./policy/budgets.ts";
import { factsOf } from "./policy/facts.ts";
import { wordPolicyNotice } from "./policy/notices.ts";
import { getPrices, withPrices } from "./policy/pricing.ts";
import { loadPolicy } from "./policy/store.ts";
import { type Prepared, type Preparing, prepare } from "./prepare.ts";
import { proposalOf } from "./proposal.ts";
import { renamedDoubts } from "./renamed.ts";
import type { SpendCall } from "./spend-call.ts";
import { warningsFor } from "./warnings.ts";

const SAID_NO = "The host answered no to an earlier request for this.";

export function newOperation({ identity, cluster, request, context, startedAt }: SpendCall): Operation {
  return {
    ...identity,
    id: newId(),
    network: cluster.network,
    tool: request.tool,
    caller: context.caller.id,
    createdAt: startedAt,
    updatedAt: startedAt,
    revision: 0,
    state: "not_sent",
    summary: "",
    details: {},
    warnings: [],
    runStart: 0,
  };
}

/** Plans and simulates the call: as the rest of the operation that it repeats, or else as a new one. */
export async function propose(call: SpendCall, earlier: Earlier): Promise<Candidate> {
  try {
    return await planAndSimulate(call, earlier);
  } catch (error) {
    if (!(error instanceof StartAfresh)) throw error;
    if (call.identity.carriesOut)
      throw new PurserError(
        "INVALID_INPUT",
        "What was approved has since been done another way.",
        "Check get_operations.",
      );
    return planAndSimulate(call, { ...earlier, repeated: undefined });
  }
}

async function preparePlan(plan: Plan, preparing: Preparing): Promise<Prepared> {
  const { record, message, transaction, steps, handOver } = plan;
  if (record || message) return { steps: [], display: {}, lifetime: await getLifetime(preparing.chain) };
  if (transaction) return prepareForeign(transaction, plan, preparing);
  const prepared = await prepare(steps, preparing);
  return handOver ? { ...prepared, steps: prepared.steps.map((step) => ({ ...step, handOver })) } : prepared;
}

const tokensOf = ({ record, message, steps }: Plan): string[] =>
  record || message ? [] : [SOL, ...steps.flatMap(({ intent }) => Object.keys(intent.spends ?? {}))];

async function planAndSimulate(
  call: SpendCall,
  { repeated, equal, unfinishedSince, expired }: Earlier,
): Promise<Candidate> {
  const { request, context, cluster, identity } = call;
  if (identity.carriesOut && repeated?.fingerprint !== identity.fingerprint)
    throw new PurserError("INVALID_INPUT", "Its arguments no longer mean what was approved.", "Make the call again.");
  const { journal, connection } = call.services;
  const { wallet } = identity;
  const { progress = () => {} } = context.caller;
  const policy = await loadPolicy(call.services, cluster.network);
  const operation = repeated ?? newOperation(call);
  const transactions = (repeated && (await journal.entry(repeated.id))?.transactions) ?? [];
  const surveys: Survey[] = [];
  const planning = {
    ...planningOf(journal, { operation, transactions }, identity, surveys),
    unfinishedSince,
    limitsDigest: limitsDigestOf(policy),
    signsVersion1: call.services.signer.signsVersion1 === true,
  };
  const makingPlan = traced("spend.plan", () => within(request.plan(planning), context));
  const endScan = call.services.outsideHistory.scan(call, makingPlan);
  const [plan] = await Promise.all([makingPlan, connection.assertCluster(cluster, context)]);
  call.summary = plan.summary;
  assertResumable(plan, operation, planning.done);
  if (plan.message) assertSignableText(plan.message, call.services.signer);

  const { run } = identity;
  const approved = run
    ? (await journal.read((query) => readOrder(query, run.orderId)))?.mandate
    : approvedTerms(operation);
  const approvedFee = approved && BigInt(approved.fee);
  const pricing = { call: context, journal, policy, payer: operation };
  // What the plan says that it moves is priced while it is simulated.
  const earlyPrices = getPrices(pricing, tokensOf(plan));
  const standing = async (): Promise<Standing> => ({
    policy,
    network: cluster.network,
    inFlight: await journal.read((query) => inFlight(query, operation)),
    spent: await journal.spentToday(operation),
    prices: await earlyPrices,
  });
  const bidding = { network: cluster.network, expiries: countExpiries(operation, transactions, expired) };
  const preparing = {
    ...context,
    wallet,
    progress,
    policy,
    standing,
    maxFee: policy.maxFee,
    approvedFee,
    ...bidding,
  };
  const [prepared, prices] = await Promise.all([
    traced("spend.simulate", () => preparePlan(plan, preparing)),
    earlyPrices,
  ]);
  const simulated = proposalOf(plan, prepared, cluster.network, wallet);
  const once = { proposal: simulated, facts: factsOf(simulated, transactions) };
  const whole = plan.order && worstCaseOf(plan.order, once, policy);
  const { proposal, facts: unpriced } = whole ?? once;
  call.summary = prepared.told?.summary ?? plan.summary;
  const outside = await endScan();
  await assertNoClosedAccount(journal, identity, proposal, outside);
  const warnings = await warningsFor(journal, operation, proposal, equal, outside.paid);
  for (const notice of policy.notices)
    if (notice.kind === "files-differ") warnings.push(wordPolicyNotice(notice, false));
  const approval = operation.approval && { ...operation.approval, isCarriedOut: !!identity.carriesOut || undefined };
  const planned = {
    ...operation,
    summary: call.summary,
    details: plan.details,
    warnings,
    approval,
    isRestored: undefined,
    placesOrder: whole && true,
  };
  const facts = await withPrices(pricing, unpriced, prices);
  if (run) facts.run = runFactsOf(proposal, planning.limitsDigest);
  // The request that it answers may have lapsed while the host's dialog was open.
  if ((call.hostSaid ?? context.caller.host?.answered?.answer) === "decline")
    facts.doubts.push({ kind: "doubt", text: SAID_NO });
  facts.doubts.push(...messageReasons(plan, cluster.network));
  facts.doubts.push(...(await renamedDoubts(call, facts.payments.flat())));
  call.isPriced = true;
  const bounds = whole && { ...whole.bounds, limitsDigest: planning.limitsDigest };
  return { operation: planned, transactions, proposal, facts, policy, surveys, bounds, given: request.given };
}
