import { knownSymbol } from "../../core/known-tokens.ts";
import type { Operation, Sheet } from "../journal/records.ts";

const PAYMENTS_SHOWN = 20;

function share({ percentOfHolding: percent }: Sheet["outflows"][number]): string {
  return percent === undefined ? "" : ` (${percent === 0 ? "under 0.01" : percent}% of the holding)`;
}

/** A waiting operation as plain text, for a host's dialog or a terminal. `mostPayments` bounds a batch's list. */
export function questionText(
  { summary, network, wallet, approval, warnings }: Operation,
  mostPayments: number = PAYMENTS_SHOWN,
): string {
  const { outflows = [], receives = [], payments = [], fee } = approval?.sheet ?? {};
  const amount = (line: { amount: string; token: string }): string =>
    `${line.amount} ${knownSymbol(network, line.token) ?? `of token ${line.token}`}`;
  return [
    summary,
    `Network: ${network}`,
    `Wallet: ${wallet}`,
    ...outflows.map((line) => `Leaves the wallet: ${amount(line)}${share(line)}`),
    ...payments.slice(0, mostPayments).map((line) => `To ${line.owner}: ${amount(line)}`),
    ...(payments.length > mostPayments
      ? [`And ${payments.length - mostPayments} more payments; \`purser approve\` lists them all.`]
      : []),
    ...receives.map((line) => `Arrives, at least: ${amount(line)}`),
    `Network fee: ${fee} SOL`,
    ...(approval?.reasons ?? []).map((reason) => `Why you are asked: ${reason}`),
    ...warnings.map((warning) => `Warning: ${warning}`),
  ].join("\n");
}
