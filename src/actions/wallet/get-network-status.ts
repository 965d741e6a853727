import { z } from "zod";
import { LAMPORTS_PER_SIGNATURE } from "../../chain/fees.ts";
import { FEE_LEVELS, getFeeLevel, getHealth, getPace, HEALTHS } from "../../chain/network-status.ts";
import { formatSol } from "../../core/amounts.ts";
import { roundPercent } from "../../core/figures.ts";
import { defineRead } from "../define.ts";
import { OptionalReads } from "./optional-reads.ts";

const figure = z.number().nullable();

export const getNetworkStatus = defineRead({
  name: "get_network_status",
  title: "Network status",
  description: "The network's health, slot, epoch, TPS and fee level.",
  toolset: "wallet",
  input: {},
  output: {
    health: z.enum(HEALTHS),
    slot: z.number(),
    epoch: z.number(),
    epochProgressPercent: z.number(),
    epochEndsInMinutes: figure,
    tps: figure,
    userTps: figure,
    slotMs: figure,
    feeLevel: z.enum([...FEE_LEVELS, "unknown"]),
    baseFee: z.string(),
    priorityMicroLamports: figure,
    unavailable: z.array(z.string()),
  },
  examples: [{ request: "Is Solana congested right now?", input: {} }],
  async run(_input, context) {
    const [{ chain }, optional] = [context, new OptionalReads(context)];
    const [epoch, health = "unknown", pace, fees] = await Promise.all([
      chain.rpc.getEpochInfo().send(),
      optional.take("its health", getHealth(chain)),
      optional.take("performance samples", getPace(chain)),
      optional.take("recent fees", getFeeLevel(chain)),
    ]);
    const [done, slots] = [Number(epoch.slotIndex), Number(epoch.slotsInEpoch)];
    return {
      health,
      slot: Number(epoch.absoluteSlot),
      epoch: Number(epoch.epoch),
      epochProgressPercent: roundPercent((100 * done) / slots),
      epochEndsInMinutes: pace ? Math.round(((slots - done) * pace.slotMs) / 60_000) : null,
      ...(pace ?? { tps: null, userTps: null, slotMs: null }),
      feeLevel: fees?.level ?? ("unknown" as const),
      baseFee: formatSol(LAMPORTS_PER_SIGNATURE),
      priorityMicroLamports: fees ? Number(fees.price) : null,
      unavailable: optional.unavailable,
    };
  },
});
