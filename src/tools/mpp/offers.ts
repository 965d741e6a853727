import { z } from "zod";
import type { Cluster } from "../../chain/rpc/connection.ts";
import { sum } from "../../core/amounts.ts";
import type { Network } from "../../core/networks.ts";
import type { WebReply } from "../web/fetch-public.ts";
import { decodeJson, jsonBytes, type Offer, offeredAddress, offeredMemo, offeredUnits } from "../web/offer.ts";
import { paymentChallenges } from "./challenges.ts";

const MOST_SPLITS = 8;

const NETWORK_NAMES: Record<Network, string[]> = {
  mainnet: ["mainnet-beta", "mainnet"],
  devnet: ["devnet"],
  testnet: ["testnet"],
  localnet: ["localnet"],
  sandbox: ["localnet"],
  unknown: [],
};

const solanaCharge = z.object({
  id: z.string().min(1),
  method: z.literal("solana"),
  intent: z.literal("charge"),
  request: z.string(),
  /** Where the credential goes. A seller may not choose a header such as Host. */
  header: z
    .string()
    .regex(/^((x-)?payment-[\w-]+|authorization)$/i)
    .default("authorization"),
});

const split = z.object({
  recipient: offeredAddress,
  amount: offeredUnits,
  memo: offeredMemo.optional(),
  ataCreationRequired: z.boolean().optional(),
});

const chargeRequest = z.object({
  amount: offeredUnits,
  currency: z.string(),
  recipient: offeredAddress,
  externalId: offeredMemo.optional(),
  methodDetails: z
    .object({
      network: z.string().default("mainnet-beta"),
      feePayer: z.boolean().optional(),
      feePayerKey: offeredAddress.optional(),
      splits: z.array(split).max(MOST_SPLITS).default([]),
    })
    .refine(({ feePayer, feePayerKey }) => !feePayer || feePayerKey),
});

/** The offers of MPP's `charge` on Solana. Its `amount` is the whole price, and the splits come out of it. */
export function mppOffers({ header }: WebReply, cluster: Cluster): Offer[] {
  return paymentChallenges(header("www-authenticate") ?? "").flatMap((challenge): Offer | [] => {
    const charge = solanaCharge.safeParse(challenge).data;
    const request = charge && chargeRequest.safeParse(decodeJson(charge.request)).data;
    if (!charge || !request) return [];
    const { network, feePayer, feePayerKey, splits } = request.methodDetails;
    const rest = request.amount - sum(splits.map(({ amount }) => amount));
    if (rest <= 0n) return [];
    return {
      protocol: "mpp",
      network,
      isOwnNetwork: NETWORK_NAMES[cluster.network].includes(network),
      token: request.currency,
      shares: [
        { to: request.recipient, units: rest, memo: request.externalId || undefined },
        ...splits.map(({ recipient, amount, memo, ataCreationRequired }) => ({
          to: recipient,
          units: amount,
          memo: memo || undefined,
          opensAccount: ataCreationRequired,
        })),
      ],
      feePayer: feePayer ? feePayerKey : undefined,
      credential(transaction) {
        const encoded = jsonBytes({ challenge, payload: { type: "transaction", transaction } }).toString("base64url");
        return { [charge.header]: `Payment ${encoded}` };
      },
    };
  });
}
