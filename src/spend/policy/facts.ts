import { formatSol, max } from "../../core/amounts.ts";
import type { Network } from "../../core/networks.ts";
import type { Payment } from "../../core/payments.ts";
import type { Display } from "../effects/display.ts";
import type { TransactionRecord } from "../journal/records.ts";
import type { RunFacts } from "../orders/mandate.ts";
import { paymentsOf } from "../payments.ts";
import type { Plan } from "../plan.ts";
import { costsOf, type Proposal } from "../proposal.ts";
import type { Prices } from "./dollars.ts";
import { formatQuantity, tally } from "./quantity.ts";
import { concern, type Reason } from "./reasons.ts";

/** All that is judged of an operation. Plain JSON, so that a waiting request can be judged again with no node. */
export interface Facts {
  network: Network;
  /** What it counts against the limits, fees included: whole tokens, by `SOL` or mint. */
  costs: Record<string, string>;
  /** The same for the earlier runs of this operation. */
  earlierCosts: Record<string, string>;
  /** Present where a dollar limit applies. */
  prices?: Prices;
  display?: Display;
  /** By transaction. */
  payments: Payment[][];
  payees: string[];
  /** The payees whose address came from a name. */
  named: string[];
  /** The fee of its dearest transaction, in SOL. */
  highestFee: string;
  /** The tokens that it takes in exchange. Absent unless it trades. */
  purchases?: string[];
  exchange?: Plan["exchange"];
  /** Its signed bytes go to a seller, who owes a reply. */
  handsOver?: true;
  /** Present if it is a run of a standing order. */
  run?: RunFacts;
  /** Reasons wherever a policy applies. */
  risks: Reason[];
  /** Reasons even where nothing is limited. */
  doubts: Reason[];
}

function total(costs: Record<string, string>[]): Record<string, string> {
  const sums = [...tally(costs.flatMap((one) => Object.entries(one)))];
  return Object.fromEntries(sums.map(([token, quantity]) => [token, formatQuantity(quantity)]));
}

export function factsOf(proposal: Proposal, earlier: TransactionRecord[]): Facts {
  const { plan, steps, network, authorityChanges } = proposal;
  const trades = plan.steps.flatMap(({ intent, commitment }) => {
    const bought = intent.recipients === "market" ? Object.keys(intent.receives ?? {}) : commitment?.terms.buys;
    return bought ? [bought] : [];
  });
  const purchases = new Set(trades.flat());
  return {
    network,
    costs: total(steps.map((step) => costsOf(step, proposal))),
    earlierCosts: total(earlier.map(({ costs }) => costs)),
    display: proposal.display,
    payments: paymentsOf(proposal),
    payees: [...new Set(steps.flatMap(({ payees }) => payees))],
    named: [...new Set(plan.named)],
    highestFee: formatSol(steps.reduce((highest, { fee }) => max(highest, fee), 0n)),
    purchases: trades.length > 0 ? [...purchases] : undefined,
    exchange: plan.exchange,
    handsOver: plan.handOver && true,
    risks: [
      ...steps.flatMap(({ risks }) => risks),
      ...authorityChanges.map((change): Reason => ({ kind: "authority-change", change })),
      ...(plan.concerns ?? []).map(concern),
    ],
    doubts: [
      ...(plan.record ? [{ kind: "owners-choice", record: plan.record } as const] : []),
      ...(plan.doubts ?? []).map((text): Reason => ({ kind: "doubt", text })),
    ],
  };
}
