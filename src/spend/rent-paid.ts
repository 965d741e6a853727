import { SOL } from "../core/known-tokens.ts";
import type { Outcome } from "./outcome.ts";
import { formatQuantity, toQuantity } from "./policy/quantity.ts";

/** The SOL that left the wallet beyond the fee, if any did. It is rent where the operation sends no SOL. */
export function rentPaid({ wallet, changes, fee }: Outcome): string | undefined {
  const change = changes.find(({ owner, token }) => owner === wallet && token === SOL);
  const rent = -toQuantity(change?.amount ?? "0") - toQuantity(fee);
  return rent > 0n ? formatQuantity(rent) : undefined;
}
