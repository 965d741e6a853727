import { type BalanceChange, netChanges } from "../chain/balance-changes.ts";
import { max } from "../core/amounts.ts";
import { asSpent, spending, type Units } from "../core/known-tokens.ts";
import type { Display } from "./effects/display.ts";
import type { Effects } from "./effects/effects.ts";

export interface CommitmentTerms {
  /** The program whose instructions in the step it accounts for, though no protocol decodes them. */
  program: string;
  /** That program's own records. What they gain counts against the limits and pays nobody, and their claims are left out. */
  records?: string[];
  /** The mints of receipts that it burns because they no longer stand for anything. They are no outflow. */
  spentReceipts?: string[];
  /** The tokens that it may leave the wallet with later, as a pool does. The policy's `buy` binds them. */
  buys?: string[];
  /** What it lets leave an account that is not the wallet's. It counts as the wallet's own spending. */
  outflows?: Units;
  /** Who is to get it, where that is later, so that the step's simulation does not show it. */
  payments?: BalanceChange[];
  payees?: string[];
  display?: Display;
}

/**
 * What a step does with the wallet's say over funds that are kept elsewhere, as a vote on a vault's payment does.
 * It vouches for instructions that would otherwise be asked about, so it is a class that plugins are not given.
 */
export class Commitment {
  readonly terms: CommitmentTerms;

  constructor(terms: CommitmentTerms) {
    this.terms = terms;
  }

  /** A step's effects, as its intent is held to them. */
  withoutRecords(effects: Effects): Effects {
    const isPayee = (address: string): boolean => !this.terms.records?.includes(address);
    const payments = effects.payments.filter(({ owner }) => isPayee(owner));
    const outflows = Object.entries(effects.outflows).filter(([token]) => !this.terms.spentReceipts?.includes(token));
    return { ...effects, outflows: Object.fromEntries(outflows), payments, payees: effects.payees.filter(isPayee) };
  }

  /** A step's effects, as the policy judges them. What the wallet gains does not make up for what the vault loses. */
  addedTo(effects: Effects): Effects {
    const { outflows = {}, payments = [], payees = [] } = this.terms;
    const own = Object.entries(effects.outflows).map(([token, units]): [string, bigint] => [token, max(0n, units)]);
    const committed = Object.entries(outflows).map(([token, units]): [string, bigint] => [asSpent(token), units]);
    return {
      ...effects,
      outflows: spending(...own, ...committed),
      payments: netChanges([...effects.payments, ...payments]),
      payees: [...new Set([...effects.payees, ...payees])],
    };
  }
}
