import type { Chain, Cluster } from "../chain/rpc/connection.ts";
import { type Wait, whileRunning, within } from "../core/deadline.ts";
import { messageOf, PurserError } from "../core/errors.ts";
import type { Settings } from "../core/settings.ts";
import { traced } from "../core/trace.ts";
import { cleanText } from "../core/untrusted.ts";
import { admit, approvedTerms, type Candidate, newId, previewOf, reasonsToAsk, SheetNeeded } from "./admission.ts";
import { askHost } from "./approval/ask-host.ts";
import { sheetOf } from "./approval/terms.ts";
import type { Caller } from "./caller.ts";
import { prepareForeign } from "./foreign/prepare-foreign.ts";
import type { Entry } from "./journal/journal.ts";
import type { Operation } from "./journal/records.ts";
import { answers, awaitsUse, type Call, type Earlier, isUnheard } from "./journal/repeats.ts";
import type { Survey } from "./journal/siblings.ts";
import { Dispatch, type Means } from "./landing/dispatch.ts";
import { watch, watchOwn } from "./landing/watch.ts";
import type { Outcome } from "./outcome.ts";
import { assertResumable, planningOf, StartAfresh } from "./planning.ts";
import { loadPolicy } from "./policy/load-policy.ts";
import { wordReasons } from "./policy/word-reason.ts";
import { prepare } from "./prepare.ts";
import { proposalOf } from "./proposal.ts";
import { reportOf } from "./report.ts";
import type { SpendRequest } from "./request.ts";
import { warningsFor } from "./warnings.ts";

export interface SpendMeans extends Means {
  settings: Settings;
  /** Puts a waiting operation before the owner. Resolves to whether the approval page was opened. */
  showToOwner(operation: Operation): Promise<boolean>;
  /** Hands over a run that outlives its call. */
  adopt(dispatch: Dispatch): void;
}

export interface Occasion extends Wait {
  chain: Chain;
  caller: Caller;
}

/**
 * One call on the one path to a signature:
 * plan, simulate, compare with intent, policy, approval, reserve, sign, journal, send, confirm.
 * It throws only when it has sent nothing.
 */
export class Spender {
  private readonly means: SpendMeans;
  private readonly request: SpendRequest;
  private readonly occasion: Occasion;
  private readonly cluster: Cluster;
  private readonly call: Call;
  private readonly startedAt = Date.now();
  private summary: string;
  /** The request for approval that this call put to the host. */
  private askedAbout?: string;

  constructor(means: SpendMeans, request: SpendRequest, occasion: Occasion, cluster: Cluster) {
    this.means = means;
    this.request = request;
    this.occasion = occasion;
    this.cluster = cluster;
    const { fingerprint, idempotencyKey, happensOnce, asked } = request;
    this.call = {
      cluster: cluster.genesisHash,
      wallet: means.signer.address,
      fingerprint,
      idempotencyKey,
      happensOnce,
    };
    this.summary = asked;
  }

  async run(): Promise<Outcome> {
    if (this.request.dryRun) return this.preview();
    try {
      // Each turn acts on what the journal holds now, and gives nothing if that has changed or should.
      for (;;) {
        const outcome = await this.turn(await this.means.journal.findEarlier(this.call));
        if (outcome) return outcome;
      }
    } catch (error) {
      if (error instanceof PurserError) {
        const refusal = { ...this.newOperation(), summary: this.summary, error: `${error.code}: ${error.message}` };
        await this.means.journal.recordRefusal(refusal).catch(() => {});
      }
      throw error;
    }
  }

  private async turn(earlier: Earlier): Promise<Outcome | undefined> {
    const { repeated } = earlier;
    if (repeated && answers(repeated, this.call)) return this.answerRepeat(repeated);
    if (repeated?.state === "awaiting" && awaitsUse(repeated)) return this.seekApproval(repeated);

    let candidate: Candidate;
    try {
      candidate = await this.propose(earlier);
    } catch (error) {
      // An equal call may have overtaken this one, and spent the very funds that are now missing.
      const now = (await this.means.journal.findEarlier(this.call)).repeated;
      if (now && (now.id !== repeated?.id || now.revision !== repeated.revision)) return undefined;
      throw error;
    }
    const admitted = await traced("spend.reserve", () => this.admit(candidate, repeated));
    if (admitted?.operation.state !== "active") return undefined;

    return this.send(admitted, candidate);
  }

  private async send(admitted: Entry, candidate: Candidate): Promise<Outcome> {
    const entry = { ...admitted, transactions: [...candidate.transactions, ...admitted.transactions] };
    // A transport may abort a request's signal once it has been answered, and a `pending` run must go on.
    return whileRunning(this.occasion.caller.signal, async (cancel) => {
      const dispatch = new Dispatch(this.means, admitted, candidate.proposal, cancel);
      this.means.adopt(dispatch);
      const outcome = outcomeOf(
        await traced("spend.confirm", () => watchOwn(this.means, entry, dispatch, this.occasion)),
      );
      if (!dispatch.error) return outcome;
      const cause = `Sending stopped early: ${cleanText(messageOf(dispatch.error), 200).replace(/\.?$/, ".")}`;
      return { ...outcome, message: [cause, outcome.message].filter(Boolean).join(" ") };
    });
  }

  private async answerRepeat(operation: Operation): Promise<Outcome | undefined> {
    const entry = await watch(this.means, operation.id, this.occasion);
    const { state, partlyDone, approval } = entry.operation;
    const isNewAttempt = state === "expired" || state === "not_sent" || (state === "failed" && partlyDone);
    if ((isNewAttempt && !this.occasion.signal.aborted) || state === "awaiting" || state === "approved")
      return undefined;
    const outcome = outcomeOf(entry);
    if (state === "declined") return { ...outcome, duplicate: approval?.id === this.askedAbout ? undefined : true };
    // If this cannot be stored, the operation only answers repeats for longer.
    if (state === "confirmed" && isUnheard(entry.operation))
      await this.means.journal.markHeard(entry.operation).catch(() => {});
    const onPurpose = this.call.happensOnce ? "" : " To do it again on purpose, pass a new idempotencyKey.";
    const again = `This repeats an earlier call, so nothing new was sent.${onPurpose}`;
    return {
      ...outcome,
      duplicate: true,
      message: [outcome.message, state === "active" ? undefined : again].filter(Boolean).join(" "),
    };
  }

  private async seekApproval(operation: Operation): Promise<Outcome | undefined> {
    const { journal, settings, showToOwner } = this.means;
    const { approval, id } = operation;
    const { host } = this.occasion.caller;
    if (approval && host && settings.approval === "auto" && !approval.hostFailed && this.askedAbout !== approval.id) {
      this.askedAbout = approval.id;
      await traced("spend.approval", () => askHost(journal, operation, approval, host, this.occasion));
      return undefined;
    }
    const where = (await showToOwner(operation))
      ? "on the page that has opened in their browser, or by running"
      : "by running";
    const outcome = outcomeOf({ operation, transactions: (await journal.entry(id))?.transactions ?? [] });
    const next = `Only the owner can approve: ${where} \`purser approve ${id}\` in a terminal of their own. Once they have, repeat this same call.`;
    return { ...outcome, message: `${outcome.message} ${next}`, status: "needs_approval" };
  }

  private async propose(earlier: Earlier): Promise<Candidate> {
    try {
      return await this.proposeFrom(earlier);
    } catch (error) {
      if (!(error instanceof StartAfresh)) throw error;
      return this.proposeFrom({ equal: earlier.equal });
    }
  }

  private async proposeFrom({ repeated, equal }: Earlier): Promise<Candidate> {
    const { journal, connection, settings } = this.means;
    const { wallet } = this.call;
    const { network } = this.cluster;
    const { progress = () => {} } = this.occasion.caller;
    const policy = loadPolicy(settings.home, network);
    const operation = repeated ?? this.newOperation();
    const transactions = (repeated && (await journal.entry(repeated.id))?.transactions) ?? [];
    const approved = approvedTerms(operation);
    const surveys: Survey[] = [];
    const planning = planningOf(journal, { operation, transactions }, this.call, surveys);
    const [plan] = await Promise.all([
      traced("spend.plan", () => within(this.request.plan(planning), this.occasion)),
      connection.assertCluster(this.cluster, this.occasion),
    ]);
    this.summary = plan.summary;
    assertResumable(plan, operation, planning.done);
    const preparing = {
      ...this.occasion,
      wallet,
      progress,
      maxFee: policy.maxFee,
      approvedFee: approved && BigInt(approved.fee),
    };
    const prepared = await traced("spend.simulate", () =>
      plan.transaction ? prepareForeign(plan.transaction, preparing) : prepare(plan.steps, preparing),
    );
    const proposal = proposalOf(plan, prepared, network, wallet);
    this.summary = prepared.told?.summary ?? plan.summary;

    const warnings = await warningsFor(journal, this.call, proposal, equal);
    return {
      operation: {
        ...operation,
        summary: this.summary,
        details: plan.details,
        warnings,
        answerBy: this.occasion.deadline,
      },
      transactions,
      proposal,
      policy,
      surveys,
    };
  }

  private async admit(candidate: Candidate, repeated: Operation | undefined): Promise<Entry | undefined> {
    const { journal } = this.means;
    const seen = { repeated, surveys: candidate.surveys };
    this.occasion.signal.throwIfAborted();
    try {
      return await journal.admit(this.call, seen, (today) => admit(candidate, today, undefined));
    } catch (error) {
      if (!(error instanceof SheetNeeded)) throw error;
      const sheet = await sheetOf(this.occasion.chain, candidate.proposal);
      return journal.admit(this.call, seen, (today) => admit(candidate, today, sheet));
    }
  }

  private async preview(): Promise<Outcome> {
    const { journal } = this.means;
    const earlier = await journal.findEarlier(this.call);
    const isRepeat = earlier.repeated && answers(earlier.repeated, this.call);
    const candidate = await this.propose(isRepeat ? {} : earlier);
    const { id, summary, details, warnings } = candidate.operation;
    const reasons = wordReasons(reasonsToAsk(candidate, await journal.spentToday(this.call)), this.cluster.network);
    const verdict = candidate.policy.overLimit === "ask" ? "need the owner's approval" : "be refused";
    const notes = [
      ...(isRepeat ? [`The real call would only repeat operation ${earlier.repeated?.id}.`] : []),
      ...(reasons.length > 0 ? [`The real call would ${verdict}. ${reasons.join(" ")}`] : []),
    ];
    const transactions = reportOf(candidate).transactions;
    const message = "Simulated only; nothing was signed.";
    return {
      status: "preview",
      operationId: id,
      wallet: this.call.wallet,
      summary,
      message,
      details,
      warnings: [...warnings, ...notes],
      transactions,
      ...previewOf(candidate.proposal),
    };
  }

  private newOperation(): Operation {
    const { network } = this.cluster;
    const origin = {
      network,
      tool: this.request.tool,
      caller: this.occasion.caller.id,
      createdAt: this.startedAt,
      updatedAt: this.startedAt,
    };
    return {
      ...this.call,
      ...origin,
      id: newId(),
      revision: 0,
      state: "not_sent",
      summary: "",
      details: {},
      warnings: [],
      runStart: 0,
    };
  }
}

function outcomeOf(entry: Entry): Outcome {
  const report = reportOf(entry);
  // Stopped before signing is as certain never to land as an expiry.
  return { ...report, status: report.status === "not_sent" ? "expired" : (report.status as Outcome["status"]) };
}
