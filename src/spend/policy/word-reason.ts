import { withAdvice } from "../../core/advice.ts";
import { knownSymbol, SOL } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import { cleanText } from "../../core/untrusted.ts";
import type { AuthorityChange } from "../effects/authority-changes.ts";
import type { Shortfall } from "../journal/shortfalls.ts";
import type { Unpriced } from "./dollars.ts";
import { USD } from "./quantity.ts";
import type { Reason } from "./reasons.ts";

function some(addresses: string[]): string {
  return addresses.slice(0, 3).join(", ") + (addresses.length > 3 ? ` and ${addresses.length - 3} more` : "");
}

/** A sentence without its full stop, with whole addresses. */
export function wordAuthorityChange(change: AuthorityChange): string {
  const { account } = change;
  switch (change.kind) {
    case "granted":
      return `The ${change.power} of ${account} becomes ${change.holder}`;
    case "given-up":
      return `The ${change.power} of ${account} is given up for ever`;
    case "allowance":
      return `Delegate ${change.holder} may take up to ${change.units} base units from ${account}`;
    case "locked":
      return `The stake in ${account} is locked up`;
    case "wallet-assigned":
      return `The wallet itself is handed to program ${change.program}`;
    case "wallet-given-data":
      return "The wallet is given data, after which it cannot pay fees";
  }
}

export const NO_PRICE: Record<Unpriced["why"], string> = {
  unchecked: "none has been looked up yet",
  unreachable: "no price service answered",
  unlisted: "no price service lists it",
  stale: "the last one is too old",
  thin: "its market is too thin",
};

export function wordShortfall(missing: Shortfall["missing"], network: Network): string {
  const amounts = Object.entries(missing).map(
    ([token, amount]) => `${amount} ${knownSymbol(network, token) ?? `of token ${token}`}`,
  );
  return `It landed worse than it was simulated: beyond the slippage allowed, the wallet is short of ${amounts.join(" and ")}.`;
}

/** The one place where a reason becomes a sentence, for the owner and the model alike. */
export function wordReason(reason: Reason, network: Network): string {
  const name = (token: string): string => knownSymbol(network, token) ?? `token ${token}`;
  const over = (
    { token, caller, figures: { amount, limit } }: Reason & { kind: `over-${"operation" | "daily"}-limit` },
    span: string,
  ): string => {
    const [taken, allowed] = token === USD ? [`$${amount}`, `$${limit}`] : [`${amount} ${name(token)}`, limit];
    return `${taken}, over the limit of ${allowed} ${span}${caller ? ` for caller ${cleanText(caller, 80)}` : ""}`;
  };
  switch (reason.kind) {
    case "no-policy":
      return "There is no policy.json, so every operation with real money needs approval.";
    case "no-limit":
      return `The policy sets no limit for ${name(reason.token)}${reason.token === SOL ? ", which also pays fees and rent" : ""}.`;
    case "over-operation-limit":
      return `It takes ${over(reason, "an operation")}.`;
    case "over-daily-limit":
      return `It brings the last 24 hours to ${over(reason, "a day")}.`;
    case "no-dollar-price":
      return `The limit in dollars cannot be checked, for want of a price of ${name(reason.token)}${reason.figures.isEarlier ? ", which was spent earlier" : ""}: ${NO_PRICE[reason.figures.why]}.`;
    case "over-fee":
      return `Its network fee of ${reason.figures.fee} SOL is over the maximum of ${reason.figures.limit}.`;
    case "unlisted-recipients":
      return `It pays ${some(reason.addresses)}, not among the policy's recipients.`;
    case "named-recipients":
      return `It pays ${some(reason.addresses)}, found by name and not among the policy's recipients.`;
    case "over-slippage":
      return `Its slippage of ${reason.figures.bps} bps is over the maximum of ${reason.figures.limit}.`;
    case "over-price-impact":
      return `Its price impact of ${reason.figures.percent}% is over the maximum of ${reason.figures.limit}%.`;
    case "unknown-price-impact":
      return "Its price impact is not known.";
    case "under-market-price":
      return `At independent prices it gives $${reason.figures.sold} for $${reason.figures.bought}, a loss over the maximum of ${reason.figures.limit}%.`;
    case "no-market-price":
      return `Its quote cannot be checked, for want of an independent price of ${name(reason.token)}: ${NO_PRICE[reason.figures.why]}.`;
    case "unlisted-purchase":
      return `It buys ${name(reason.token)}, not among the tokens that the policy lets it buy.`;
    case "issuer-exposed":
      return `The wallet is the ${reason.power} of ${name(reason.token)}, and the route could use that power on others' accounts.`;
    case "shared-account-exposed":
      return `Token account ${reason.account} has another's delegate or close authority, so nothing can stop the route from taking all that it holds.`;
    case "earlier-shortfall":
      return `An earlier swap, operation ${reason.shortfall.operationId}, needs the owner's attention. ${wordShortfall(reason.shortfall.missing, network)}`;
    case "unknown-program":
      return `It calls program ${reason.program}${reason.name ? ` (${reason.name})` : ""} in a way that cannot be decoded, so it may act differently once sent.`;
    case "authority-change":
      return `${wordAuthorityChange(reason.change)}.`;
    case "authority-use":
      return `It would ${reason.act}.`;
    case "multisig-signature":
      return `The wallet signs for multisig ${reason.multisig}, to ${reason.act}.`;
    case "sweep":
      return `It moves whatever ${reason.from} holds when it lands into ${reason.to}, which may not be what it holds now.`;
    case "durable-nonce":
      return "It uses a durable nonce, so once signed it can land at any time, however much later.";
    case "possible-retry":
      if (reason.figures?.stands === "open")
        return `Operation ${reason.operationId} has already asked for the same, and is still open. If both are approved, it is done twice.`;
      if (reason.figures)
        return `Operation ${reason.operationId} has already done the same, or is doing it. This would do it again.`;
      return withAdvice(
        `It would do again what operation ${reason.operationId} has done or is still doing, whose call ended without an outcome.`,
        "get_operations shows how that one stands.",
      );
    case "declined-recipients":
      return `It pays ${some(reason.addresses)}, to whom the owner declined a payment in the last 24 hours.`;
    case "concern":
      return reason.figures.text;
    case "doubt":
      return reason.text;
    case "owners-choice":
      return "This is always the owner's choice.";
    case "message-signature":
      return "A signed message can log someone in as this wallet, or commit it to something, and no limit bounds that.";
    case "unanswered-payment":
      return `Operation ${reason.operationId} has already paid for the same, and got no good reply in time. This would pay a second time.`;
    case "outside-order":
      return `Its ${reason.bound} is outside what the owner approved for the order.`;
    case "contact-in-policy":
      return `The policy names "${reason.name}", so this changes the policy too: what it allows or limits under that name would apply to this address, and to no other.`;
    case "now-allowed":
      return "The policy now allows it. It goes ahead when it is approved, or when the call is repeated.";
    case "changed-since-approval":
      return "What it would do, or why you are asked, has changed since the last approval.";
  }
}

export const wordReasons = (reasons: Reason[], network: Network): string[] =>
  reasons.map((reason) => wordReason(reason, network));
