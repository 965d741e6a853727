/** Where rent goes: an account of the wallet's, one of someone else's, or one that no wallet controls. */
export const DEPOSIT_KINDS = ["own", "others", "permanent"] as const;

/** SOL that one account must hold in order to exist. */
export interface Deposit {
  kind: (typeof DEPOSIT_KINDS)[number];
  /** Who can take it out, where that is not the wallet. */
  owner?: string;
  units: bigint;
}
