import { getAllLanded, type Landed } from "../../chain/history/landed.ts";
import { getMentions } from "../../chain/history/signatures.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import type { Asset } from "./asset.ts";
import { transfersIn } from "./find-payments.ts";
import type { PaymentRequest } from "./link.ts";

const RECENT = 15;

/**
 * Recent transfers of exactly the amount that carry no reference, as when a payer copies the address by hand.
 * A link has no date, so one of these may be older than the request.
 */
export async function findLikelyPayments(
  chain: Chain,
  { recipient, token }: PaymentRequest,
  asset: Asset,
  units: bigint,
): Promise<(Landed & { payer: string })[]> {
  const account = asset.accountOf(recipient);
  const mentions = (await getMentions(chain, account, RECENT)).filter(({ err }) => !err);
  return (await getAllLanded(chain, mentions)).flatMap((landed) => {
    const hasGained = landed?.changes.some((one) => one.owner === recipient && one.token === token && one.units > 0n);
    if (!landed || !hasGained) return [];
    const match = transfersIn(landed).find(
      (transfer) =>
        transfer.destination === account &&
        transfer.token === token &&
        transfer.units === units &&
        (asset.hasHook || transfer.extras.length === 0),
    );
    return match ? { ...landed, payer: match.from } : [];
  });
}
