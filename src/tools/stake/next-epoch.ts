import type { Chain } from "../../chain/rpc/connection.ts";
import { sum } from "../../core/amounts.ts";
import { isoTime } from "../../core/lenient.ts";

const SAMPLES = 30;

/** Stake starts and stops earning only where an epoch begins. */
export interface NextEpoch {
  number: number;
  /** An estimate from the pace of recent slots, where the node reports one. */
  startsAt?: string;
  /** "epoch 12 (about …)", to end a sentence with. */
  inWords: string;
}

export async function getNextEpoch(chain: Chain): Promise<NextEpoch> {
  const [{ epoch, slotIndex, slotsInEpoch }, samples, { network }] = await Promise.all([
    chain.rpc.getEpochInfo().send(),
    chain.rpc
      .getRecentPerformanceSamples(SAMPLES)
      .send()
      .catch(() => []),
    chain.cluster(),
  ]);
  const slots = sum(samples.map(({ numSlots }) => numSlots));
  const seconds = sum(samples.map(({ samplePeriodSecs }) => BigInt(samplePeriodSecs)));
  const startsAt =
    slots > 0n ? isoTime(Date.now() + Number(((slotsInEpoch - slotIndex) * seconds) / slots) * 1000) : undefined;
  const when = network === "sandbox" ? "`purser sandbox advance-epoch` starts it now" : startsAt && `about ${startsAt}`;
  const number = Number(epoch) + 1;
  return { number, startsAt, inWords: `epoch ${number}${when ? ` (${when})` : ""}` };
}
