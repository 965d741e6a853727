import { within } from "../core/deadline.ts";
import { PurserError, StartAfresh } from "../core/errors.ts";
import { SOL } from "../core/known-tokens.ts";
import { traced } from "../core/trace.ts";
import { approvedTerms, type Candidate, newId } from "./admission.ts";
import { assertNoClosedAccount } from "./closed-accounts.ts";
import { prepareForeign } from "./foreign/prepare-foreign.ts";
import { inFlight } from "./journal/budget.ts";
import type { Entry } from "./journal/journal.ts";
import type { Operation } from "./journal/records.ts";
import type { Earlier } from "./journal/repeats.ts";
import type { Survey } from "./journal/siblings.ts";
import { countExpiries } from "./landing/count-expiries.ts";
import { getLifetime } from "./landing/lifetime.ts";
import { assertSignableText, messageReasons } from "./message.ts";
import { worstCaseOf } from "./orders/draft.ts";
import { runFactsOf } from "./orders/mandate.ts";
import { readOrder } from "./orders/store.ts";
import type { OutsideFacts } from "./outside-history.ts";
import type { Plan } from "./plan.ts";
import { assertResumable, limitsDigestOf, planningOf } from "./planning.ts";
import type { Standing } from "./policy/budgets.ts";
import type { Prices } from "./policy/dollars.ts";
import { type Facts, factsOf } from "./policy/facts.ts";
import type { Policy } from "./policy/load-policy.ts";
import { wordPolicyNotice } from "./policy/notices.ts";
import { getPrices, type Pricing, withPrices } from "./policy/pricing.ts";
import type { Reason } from "./policy/reasons.ts";
import { loadPolicy } from "./policy/store.ts";
import { type Prepared, type Preparing, prepare } from "./prepare.ts";
import { type Proposal, proposalOf } from "./proposal.ts";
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

/** An operation with its plan, before simulation. */
interface Planned extends Entry {
  plan: Plan;
  policy: Policy;
  limitsDigest: string;
  surveys: Survey[];
  endScan(): Promise<OutsideFacts>;
}

async function makePlan(call: SpendCall, { repeated, unfinishedSince }: Earlier): Promise<Planned> {
  const { request, context, cluster, identity, services } = call;
  if (identity.carriesOut && repeated?.fingerprint !== identity.fingerprint)
    throw new PurserError("INVALID_INPUT", "Its arguments no longer mean what was approved.", "Make the call again.");
  const { journal, connection, signer } = services;
  const policy = await loadPolicy(services, cluster.network);
  const operation = repeated ?? newOperation(call);
  const transactions = (repeated && (await journal.entry(repeated.id))?.transactions) ?? [];
  const surveys: Survey[] = [];
  const planning = {
    ...planningOf(journal, { operation, transactions }, identity, surveys),
    unfinishedSince,
    limitsDigest: limitsDigestOf(policy),
    signsVersion1: signer.signsVersion1 === true,
  };
  const makingPlan = traced("spend.plan", () => within(request.plan(planning), context));
  const endScan = services.outsideHistory.scan(call, makingPlan);
  const [plan] = await Promise.all([makingPlan, connection.assertCluster(cluster, context)]);
  call.summary = plan.summary;
  assertResumable(plan, operation, planning.done);
  if (plan.message) assertSignableText(plan.message, signer);
  return { operation, transactions, plan, policy, limitsDigest: planning.limitsDigest, surveys, endScan };
}

/** The most that the owner has agreed to pay in fees: for the operation, or for a run of its order. */
async function approvedFeeOf({ identity: { run }, services }: SpendCall, own: Operation): Promise<bigint | undefined> {
  const approved = run
    ? (await services.journal.read((query) => readOrder(query, run.orderId)))?.mandate
    : approvedTerms(own);
  return approved && BigInt(approved.fee);
}

/** What the plan says that it moves is priced while it is simulated. */
async function simulateAndPrice(
  call: SpendCall,
  { operation, transactions, plan, policy }: Planned,
  { expired }: Earlier,
  pricing: Pricing,
): Promise<[Prepared, Prices | undefined]> {
  const { context, identity } = call;
  const { journal } = call.services;
  const { network } = call.cluster;
  const { progress = () => {} } = context.caller;
  const approvedFee = await approvedFeeOf(call, operation);
  const prices = getPrices(pricing, tokensOf(plan));
  const standing = async (): Promise<Standing> => ({
    policy,
    network,
    inFlight: await journal.read((query) => inFlight(query, operation)),
    spent: await journal.spentToday(operation),
    prices: await prices,
  });
  const preparing = {
    ...context,
    wallet: identity.wallet,
    progress,
    policy,
    standing,
    maxFee: policy.maxFee,
    approvedFee,
    network,
    expiries: countExpiries(operation, transactions, expired),
  };
  return Promise.all([traced("spend.simulate", () => preparePlan(plan, preparing)), prices]);
}

/** Refuses what the wallet's past shows to be unsafe, and gives the warnings. */
async function checkAgainstHistory(
  { identity, services: { journal } }: SpendCall,
  { operation, policy, endScan }: Planned,
  { equal }: Earlier,
  proposal: Proposal,
): Promise<string[]> {
  const outside = await endScan();
  await assertNoClosedAccount(journal, identity, proposal, outside);
  const warnings = await warningsFor(journal, operation, proposal, equal, outside.paid);
  for (const notice of policy.notices)
    if (notice.kind === "files-differ") warnings.push(wordPolicyNotice(notice, false));
  return warnings;
}

/** The reasons to ask that come from the call itself, which no simulation shows. */
async function doubtsOf(call: SpendCall, plan: Plan, { payments }: Facts): Promise<Reason[]> {
  const { context, cluster } = call;
  const doubts: Reason[] = [];
  // The request that it answers may have lapsed while the host's dialog was open.
  if ((call.hostSaid ?? context.caller.host?.answered?.answer) === "decline")
    doubts.push({ kind: "doubt", text: SAID_NO });
  doubts.push(...messageReasons(plan, cluster.network));
  doubts.push(...(await renamedDoubts(call, payments.flat())));
  return doubts;
}

async function planAndSimulate(call: SpendCall, earlier: Earlier): Promise<Candidate> {
  const { request, context, cluster, identity, services } = call;
  const planned = await makePlan(call, earlier);
  const { operation, transactions, plan, policy, limitsDigest, surveys } = planned;
  const pricing = { call: context, journal: services.journal, policy, payer: operation };
  const [prepared, prices] = await simulateAndPrice(call, planned, earlier, pricing);

  const simulated = proposalOf(plan, prepared, cluster.network, identity.wallet);
  const once = { proposal: simulated, facts: factsOf(simulated, transactions) };
  const whole = plan.order && worstCaseOf(plan.order, once, policy);
  const { proposal, facts: unpriced } = whole ?? once;
  call.summary = prepared.told?.summary ?? plan.summary;
  const warnings = await checkAgainstHistory(call, planned, earlier, proposal);

  const facts = await withPrices(pricing, unpriced, prices);
  if (identity.run) facts.run = runFactsOf(proposal, limitsDigest);
  facts.doubts.push(...(await doubtsOf(call, plan, facts)));
  call.isPriced = true;

  const described = {
    ...operation,
    summary: call.summary,
    details: plan.details,
    warnings,
    approval: operation.approval && { ...operation.approval, isCarriedOut: !!identity.carriesOut || undefined },
    isRestored: undefined,
    placesOrder: whole && true,
  };
  const bounds = whole && { ...whole.bounds, limitsDigest };
  return { operation: described, transactions, proposal, facts, policy, surveys, bounds, given: request.given };
}
