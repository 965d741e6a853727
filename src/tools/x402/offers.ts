import { randomBytes } from "node:crypto";
import { z } from "zod";
import type { Cluster } from "../../chain/rpc/connection.ts";
import { parseJson, type WebReply } from "../web/fetch-public.ts";
import { chainId, decodeJson, jsonBytes, type Offer, offeredAddress, offeredMemo, offeredUnits } from "../web/offer.ts";

const paymentRequired = z.object({
  x402Version: z.literal([1, 2]),
  resource: z.unknown().optional(),
  accepts: z.array(z.unknown()),
});

const exact = z.object({
  scheme: z.literal("exact"),
  network: z.string(),
  asset: offeredAddress,
  payTo: offeredAddress,
  amount: offeredUnits.optional(),
  /** Version 1's name for the amount. */
  maxAmountRequired: offeredUnits.optional(),
  extra: z.object({ feePayer: offeredAddress, memo: offeredMemo.optional() }),
});

const versionOneName = ({ network }: Cluster): string => (network === "mainnet" ? "solana" : `solana-${network}`);

/** The offers of x402's `exact` scheme on Solana. Version 2 puts them in a header, and version 1 in the body. */
export function x402Offers({ header, text }: WebReply, cluster: Cluster): Offer[] {
  const encoded = header("payment-required");
  const required = paymentRequired.safeParse(encoded ? decodeJson(encoded) : parseJson(text)).data;
  if (!required) return [];
  const { x402Version, resource, accepts } = required;
  return accepts.flatMap((accepted): Offer | [] => {
    const terms = exact.safeParse(accepted).data;
    const units = x402Version === 1 ? terms?.maxAmountRequired : terms?.amount;
    if (!terms || !units) return [];
    const { scheme, network, asset, payTo, extra } = terms;
    const [name, echo] =
      x402Version === 1 ? ["x-payment", { scheme, network }] : ["payment-signature", { resource, accepted }];
    return {
      protocol: "x402",
      network,
      isOwnNetwork: network === chainId(cluster) || network === versionOneName(cluster),
      token: asset,
      // The scheme asks for a random memo where the seller gives none.
      shares: [{ to: payTo, units, memo: extra.memo || randomBytes(16).toString("hex") }],
      feePayer: extra.feePayer,
      credential: (transaction) => ({
        [name]: jsonBytes({ x402Version, ...echo, payload: { transaction } }).toString("base64"),
      }),
    };
  });
}
