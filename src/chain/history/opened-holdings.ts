import type { Holding } from "../decoded-instruction.ts";
import type { Protocols } from "../protocols.ts";
import type { PlainTransaction } from "./decode-transaction.ts";

/** Token accounts that a transaction opens. Its balances miss those that it also closes, or failed to open. */
export function openedHoldings({ instructions, inner }: PlainTransaction, protocols: Protocols): [string, Holding][] {
  const opened = [...instructions, ...inner].flatMap((one) => protocols.decodeInstruction(one)?.opens ?? []);
  return opened.map(({ account, owner, mint }) => [account, { owner, mint }]);
}
