import { type BalanceChange, netChanges } from "../../chain/balance-changes.ts";
import { describeTransaction } from "../../chain/history/describe-transaction.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import type { Wait } from "../../core/deadline.ts";
import { SOL } from "../../core/known-tokens.ts";
import { feeOf } from "../effects/effects.ts";
import { type Inspecting, type Inspection, inspect } from "../inspect/inspect.ts";
import { wordAuthorityChange, wordReasons } from "../policy/word-reason.ts";
import type { Foreign } from "./read-foreign.ts";

/** What a foreign transaction would do to one wallet, in figures and in words. */
export interface Explanation extends Inspection {
  /** The fee payer's SOL change includes the fee. */
  changes: BalanceChange[];
  fee: bigint;
  summary: string;
  warnings: string[];
}

/** No plan says what a foreign transaction does, so its words come from the inspection. */
export async function explainForeign(chain: Chain, foreign: Foreign, wallet: string, wait: Wait): Promise<Explanation> {
  const { protocols } = chain;
  const getWords: Inspecting["getWords"] = (mints, decimals) => protocols.tokens.words(chain, mints, decimals);
  const inspection = await inspect(chain, foreign.unsigned, { wallet, getWords }, wait);
  const { transitions, effects, transaction, words, risks } = inspection;
  const [payer = wallet, fee] = [transaction.signers[0], feeOf(transitions)];
  const changes = netChanges([{ owner: payer, token: SOL, units: -fee }, ...effects.changes]);
  const warnings = [
    ...effects.authorityChanges.map((change) => `${wordAuthorityChange(change)}.`),
    ...wordReasons(risks, (await chain.cluster()).network),
    ...new Set(changes.flatMap(({ token }) => words.imitation(token) ?? [])),
  ];
  const happening = { ...inspection, changes, fee, protocols };
  const summary = describeTransaction(happening, { words, tense: "would", viewer: wallet });
  return { ...inspection, changes, fee, warnings, summary };
}
