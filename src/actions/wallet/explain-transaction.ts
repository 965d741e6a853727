import { z } from "zod";
import { explain, imitationsIn } from "../../chain/history/explain.ts";
import { getLanded, wordsFor } from "../../chain/history/landed.ts";
import { findBait } from "../../chain/history/misleading.ts";
import { PurserError } from "../../core/errors.ts";
import { explorerUrl } from "../../core/networks.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { instructionByIdl, readTransactionByIdl } from "../programs/by-idl.ts";
import { TRACE_INPUT, TRACE_OUTPUT, traceFields } from "../trace-fields.ts";
import { LISTED, signatureToLookUp } from "./history-fields.ts";

export const explainTransaction = defineRead({
  name: "explain_transaction",
  title: "Explain a transaction",
  description: "What one transaction did, or why it failed: exact balance changes by owner, fee, memo and programs.",
  toolset: "wallet",
  input: { signature: signatureToLookUp("Signature or explorer link"), ...TRACE_INPUT },
  output: {
    ...LISTED,
    slot: z.number(),
    fee: z.string(),
    feePayer: z.string(),
    ...TRACE_OUTPUT,
    changes: fields.changes,
    programs: z.array(z.string()),
    idlInstructions: z.array(instructionByIdl).optional(),
    idlError: z.string().optional(),
    warnings: z.array(z.string()),
    explorerUrl: z.string().optional(),
  },
  untrusted: ["memo", "name", "accounts", "args", "idlError"],
  examples: [{ request: "What happened in this transaction?", input: { signature: EXAMPLE.signature } }],
  async run({ signature, logs }, context) {
    const { chain, findWallet } = context;
    const [landed, { network, unseenNote }] = await Promise.all([getLanded(chain, signature), chain.cluster()]);
    if (!landed) {
      const remedy =
        "Check the network. If it was just sent, try again shortly; if it is old, use a node with full history.";
      throw new PurserError(
        "NOT_FOUND",
        `The node has no such confirmed transaction on ${network}.`,
        unseenNote ?? remedy,
      );
    }
    const [words, wallet, byIdl] = await Promise.all([
      wordsFor(chain, [landed]),
      findWallet(),
      readTransactionByIdl(context, landed),
    ]);
    const bait = wallet ? findBait(landed, wallet, { familiar: [wallet], network, words }) : undefined;
    return {
      ...explain(landed, words),
      ...byIdl,
      slot: landed.slot,
      ...traceFields(landed.trace, logs),
      feePayer: landed.transaction.signers[0] ?? "",
      changes: landed.changes.map(({ owner, token, units }) => ({ owner, token, amount: words.amount(units, token) })),
      warnings: [...(bait ? [bait.warning] : []), ...imitationsIn(landed, words)],
      explorerUrl: explorerUrl(network, signature),
    };
  },
});
