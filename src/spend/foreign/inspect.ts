import { type BalanceChange, netChanges } from "../../chain/balance-changes.ts";
import type { Holding } from "../../chain/decoded-instruction.ts";
import { type Execution, toPlain } from "../../chain/history/decode-transaction.ts";
import { describeTransaction, type Happening } from "../../chain/history/describe-transaction.ts";
import { openedHoldings } from "../../chain/history/opened-holdings.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import type { Wait } from "../../core/deadline.ts";
import { SOL } from "../../core/known-tokens.ts";
import { asTokenAccount } from "../../tools/token/token-accounts.ts";
import { getTokenWords } from "../../tools/token/token-words.ts";
import { feeOf } from "../effects/effects.ts";
import { type Examination, examine } from "../effects/examine.ts";
import type { Reason } from "../policy/reasons.ts";
import { wordAuthorityChange, wordReasons } from "../policy/word-reason.ts";
import { risksOf, seededAccounts } from "./doubts.ts";
import type { Foreign } from "./trial.ts";

/** What a foreign transaction would do to one wallet, in figures and in words. */
export interface Inspection extends Examination, Happening {
  risks: Reason[];
  summary: string;
  warnings: string[];
}

export async function inspect(
  chain: Chain,
  { decoded, loadedAddresses, plain, trial }: Foreign,
  wallet: string,
  wait: Wait,
): Promise<Inspection> {
  const { protocols } = chain;
  const alsoControls = seededAccounts(plain, wallet, protocols);
  const topUps = plain.instructions.flatMap((instruction) => protocols.decodeInstruction(instruction)?.topsUp ?? []);
  const examination = await examine(chain, trial, { wallet, alsoControls, topUps }, wait);
  const { transitions, effects, display } = examination;
  const transaction = toPlain(decoded, {
    loadedAddresses,
    innerInstructions: examination.innerInstructions as Execution["innerInstructions"],
  });

  // Later entries win, so an account that changes hands counts as its first owner's.
  const held = transitions
    .flatMap(({ before, after }) => [after, before])
    .flatMap((account) => asTokenAccount(account) ?? []);
  const holdings = new Map<string, Holding>([
    ...openedHoldings(transaction, protocols),
    ...held.map((account) => [account.address, account] as const),
  ]);
  const decimals = new Map(Object.entries(display).map(([mint, shown]) => [mint, shown.decimals]));
  const words = await getTokenWords(
    chain,
    [...holdings.values()].map(({ mint }) => mint),
    decimals,
  );

  const [payer = wallet, fee] = [transaction.signers[0], feeOf(transitions)];
  const changes: BalanceChange[] = netChanges([{ owner: payer, token: SOL, units: -fee }, ...effects.changes]);
  const happening = { transaction, changes, fee, holdings, protocols };
  const risks = risksOf(transaction, { payer, holdings, words, protocols }, wallet, examination);
  const warnings = [
    ...effects.authorityChanges.map((change) => `${wordAuthorityChange(change)}.`),
    ...wordReasons(risks, (await chain.cluster()).network),
    ...new Set(changes.flatMap(({ token }) => words.imitation(token) ?? [])),
  ];
  return {
    ...examination,
    ...happening,
    risks,
    warnings,
    summary: describeTransaction(happening, { words, tense: "would", viewer: wallet }),
  };
}
