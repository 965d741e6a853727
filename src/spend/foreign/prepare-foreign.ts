import { PurserError } from "../../core/errors.ts";
import { checkIntent } from "../effects/check-intent.ts";
import type { Plan } from "../plan.ts";
import { wordReasons } from "../policy/word-reason.ts";
import type { Prepared, PreparedStep, Preparing } from "../prepare.ts";
import { bindRisks } from "./bind-risks.ts";
import { checkOutflow } from "./check-outflow.ts";
import { explainForeign } from "./explain-foreign.ts";
import { type Foreign, readForeign } from "./read-foreign.ts";
import { countersign, signatureFaults } from "./signatures.ts";
import { type Validity, validityOf, validityRisks } from "./validity.ts";

const RENEWED = "Its blockhash had expired and nobody had signed it, so it gets a new one.";

function assertSignable(foreign: Foreign, wallet: string, isHandedOver: boolean): void {
  if (isHandedOver && (foreign.plain.signers[0] === wallet || foreign.decoded.signatures[0])) {
    const problem = "A transaction is handed over only to a fee payer that is not this wallet and has yet to sign.";
    throw new PurserError("INVALID_INPUT", problem, "Have it built again, or send it without handing it over.");
  }
  if (!foreign.plain.signers.includes(wallet)) {
    throw new PurserError(
      "INVALID_INPUT",
      "The transaction does not ask for this wallet's signature.",
      `Have it built for ${wallet}.`,
    );
  }
  const [fault] = signatureFaults(foreign, wallet, isHandedOver);
  if (fault)
    throw new PurserError(
      "INVALID_INPUT",
      `The transaction cannot land. ${fault}`,
      "Every other signer must sign it first.",
    );
}

/** A new blockhash would void the signatures, and one that was signed may have landed already. */
function assertLive({ decoded, nonceAccount }: Foreign, { own }: Validity): void {
  if (own || (!nonceAccount && decoded.signatures.every((signature) => !signature))) return;
  const [signature] = decoded.signatures;
  const check = signature ? `Check with explain_transaction whether ${signature} has landed. If not, have` : "Have";
  const problem = nonceAccount
    ? "The transaction's nonce has been used."
    : "The transaction's blockhash has expired, or is of another network.";
  throw new PurserError("INVALID_INPUT", problem, `${check} it built again.`);
}

/** The foreign counterpart of `prepare`. It seldom has an intent: the policy judges all that it does. */
export async function prepareForeign(wire: Uint8Array, plan: Plan, preparing: Preparing): Promise<Prepared> {
  const { handOver, intent, mostOutflow } = plan;
  const { chain, wallet } = preparing;
  const foreign = await readForeign(chain, wire);
  assertSignable(foreign, wallet, !!handOver);
  const validity = await validityOf(chain, foreign);
  assertLive(foreign, validity);
  const { effects, changes, fee, display, transaction, risks, summary, ...found } = await explainForeign(
    chain,
    foreign,
    wallet,
    preparing,
  );
  if (intent) checkIntent(effects, intent, display);
  if (mostOutflow) checkOutflow(effects, mostOutflow, display);

  const durable = validityRisks(validity);
  const step: PreparedStep = {
    ...effects,
    changes: [...changes],
    fee,
    feePayer: transaction.signers[0] ?? wallet,
    items: [],
    programs: transaction.instructions.map(({ program }) => program),
    receives: Object.fromEntries(Object.entries(effects.outflows).map(([token, units]) => [token, -units])),
    mayDiffer: "anything",
    risks: [...bindRisks(risks, foreign), ...durable],
    handOver,
    fixedLifetime: validity.own,
    signWith: ({ blockhash }, sign) => countersign(wire, wallet, blockhash, sign),
  };
  const warnings = [
    ...found.warnings,
    ...wordReasons(durable, (await chain.cluster()).network),
    ...(validity.own ? [] : [RENEWED]),
  ];
  return {
    steps: [step],
    display,
    lifetime: validity.latest,
    told: { summary: intent ? plan.summary : `${plan.summary} ${summary}`, warnings },
  };
}
