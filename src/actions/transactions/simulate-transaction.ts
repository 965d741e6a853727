import { z } from "zod";
import type { PlainTransaction } from "../../chain/history/decode-transaction.ts";
import { describeTransaction } from "../../chain/history/describe-transaction.ts";
import { openedHoldings } from "../../chain/history/opened-holdings.ts";
import { programsOf, shownMemo } from "../../chain/history/programs.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol } from "../../core/amounts.ts";
import { showChanges } from "../../spend/effects/display.ts";
import { WouldFail } from "../../spend/effects/simulate.ts";
import { explainForeign } from "../../spend/foreign/explain-foreign.ts";
import { type Foreign, readForeign } from "../../spend/foreign/read-foreign.ts";
import { signatureFaults } from "../../spend/foreign/signatures.ts";
import { validityOf, validityRisks } from "../../spend/foreign/validity.ts";
import { wordReasons } from "../../spend/policy/word-reason.ts";
import { getTokenWords } from "../../tools/token/token-words.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { TRACE_INPUT, TRACE_OUTPUT, traceFields } from "../trace-fields.ts";
import { transaction } from "./transaction-field.ts";

function outline(chain: Chain, plain: PlainTransaction): { signers: string[]; programs: string[]; memo?: string } {
  return {
    signers: plain.signers,
    programs: programsOf(plain, chain.protocols),
    memo: shownMemo(plain),
  };
}

/** A failed simulation shows no accounts, so only the instructions can say what was meant. */
async function describeAttempt(chain: Chain, plain: PlainTransaction): Promise<string> {
  const { protocols } = chain;
  const holdings = new Map(openedHoldings(plain, protocols));
  const happening = { transaction: plain, changes: [], fee: 0n, holdings, protocols };
  return describeTransaction(happening, { words: await getTokenWords(chain, plain.keys), tense: "tried" });
}

async function sendingWarnings(chain: Chain, foreign: Foreign, viewer: string): Promise<string[]> {
  const validity = await validityOf(chain, foreign);
  return [
    ...(validity.own ? [] : ["Its blockhash or nonce is no longer valid here."]),
    ...wordReasons(validityRisks(validity), (await chain.cluster()).network),
    ...signatureFaults(foreign, viewer),
  ];
}

export const simulateTransaction = defineRead({
  name: "simulate_transaction",
  title: "Explain an unsent transaction",
  description:
    "What an unsent transaction would do, in words, with balance changes and warnings. Signs nothing. For one that has landed, use explain_transaction.",
  toolset: "transactions",
  input: { transaction, ...TRACE_INPUT },
  output: {
    status: z.enum(["would_succeed", "would_fail"]),
    summary: z.string(),
    error: z.string().optional(),
    /** Whose side the summary and warnings take: this wallet if it must sign, else the fee payer. */
    viewer: z.string(),
    signers: z.array(z.string()),
    fee: z.string().optional(),
    ...TRACE_OUTPUT,
    changes: fields.changes,
    programs: z.array(z.string()),
    memo: z.string().optional(),
    warnings: z.array(z.string()),
  },
  untrusted: ["memo"],
  examples: [
    { request: "What would this transaction do if I signed it?", input: { transaction: EXAMPLE.transaction } },
  ],
  async run(input, context) {
    const { chain } = context;
    const [foreign, wallet] = await Promise.all([readForeign(chain, input.transaction), context.findWallet()]);
    const { plain } = foreign;
    const viewer = plain.signers.find((signer) => signer === wallet) ?? plain.signers[0] ?? "";
    const [found, aboutSending] = await Promise.all([
      explainForeign(chain, foreign, viewer, context).catch((error: unknown) =>
        error instanceof WouldFail ? error : Promise.reject(error),
      ),
      sendingWarnings(chain, foreign, viewer),
    ]);
    if (found instanceof WouldFail) {
      const summary = await describeAttempt(chain, plain);
      return {
        status: "would_fail" as const,
        summary,
        error: found.message,
        ...traceFields(found.trace, input.logs),
        viewer,
        ...outline(chain, plain),
        changes: [],
        warnings: aboutSending,
      };
    }
    return {
      status: "would_succeed" as const,
      summary: found.summary,
      viewer,
      ...outline(chain, found.transaction),
      fee: formatSol(found.fee),
      ...traceFields({ logs: found.logs, units: found.unitsConsumed }, input.logs),
      changes: showChanges(found.display, found.changes),
      warnings: [...found.warnings, ...aboutSending],
    };
  },
});
