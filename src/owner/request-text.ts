import { holdsRealMoney, type Network } from "../core/networks.ts";
import { wordMoney } from "./money.ts";
import { type Movement, type OwnerRequest, wordHistory, wordPayments, wordShare } from "./request.ts";

/** What a host's dialog has room for. */
const PAYMENTS_IN_A_DIALOG = 20;

export function wordFunds(network: Network): string {
  if (!holdsRealMoney(network)) return "test funds";
  return network === "mainnet" ? "real money" : "may be real money";
}

function movementLine(movement: Movement): string {
  const { label, percentOfHolding } = movement;
  return `${label}: ${wordMoney(movement)}${percentOfHolding === undefined ? "" : `, ${wordShare(percentOfHolding)}`}`;
}

function paymentLines(request: OwnerRequest, most: number): string[] {
  const { payments } = request;
  const { count, history } = wordPayments(request);
  const rest = payments.length - most;
  return [
    ...(payments.length > 1 ? [`${count}, largest first. ${history}`] : []),
    ...payments
      .slice(0, most)
      .map(
        (payment) =>
          `To ${payment.to}${payment.contact ? ` (contact "${payment.contact}")` : ""}: ${wordMoney(payment)}, ${wordHistory(payment)}`,
      ),
    ...(most > 0 && rest > 0 ? [`And ${rest} more; \`purser approve\` lists them all.`] : []),
  ];
}

/** The sheet as plain lines, for a host's dialog or a terminal. */
export function requestText(request: OwnerRequest, mostPayments: number = PAYMENTS_IN_A_DIALOG): string {
  const { network, deposits, tokens, controlGivenUp, warnings, reasons } = request;
  return [
    request.summary,
    ...request.movements.map(movementLine),
    ...paymentLines(request, mostPayments),
    ...deposits.map((deposit) => `Deposit: ${wordMoney(deposit)}. ${deposit.about}`),
    ...(request.fee ? [`Network fee: ${wordMoney(request.fee)}`] : []),
    ...tokens.map(({ mint, about }) => `Token ${mint}: ${about}.`),
    `Can it be undone? ${request.undoing}`,
    ...controlGivenUp.map((change) => `It gives up control: ${change}`),
    ...warnings.map((warning) => `Warning: ${warning}`),
    ...reasons.map((reason) => `Why you are asked: ${reason}`),
    `Asked by: ${request.caller}`,
    `Wallet: ${request.wallet}`,
    `Network: ${network} (${wordFunds(network)})`,
  ].join("\n");
}
