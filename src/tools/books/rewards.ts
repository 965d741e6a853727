import { rpcAddress } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import type { Wait } from "../../core/deadline.ts";
import { PurserError } from "../../core/errors.ts";
import { STAKED_SOL } from "./digest.ts";
import type { History, Progress } from "./history.ts";
import { ledgersOf, type Reward } from "./ledger.ts";

/** Staking rewards, asked for epoch by epoch, newest first, for as long as a stake account has grown unexplained. */
export class Rewards {
  readonly found: Reward[] = [];
  /** The node would not give them. */
  areWithheld = false;
  /** How many epochs the node has answered for. */
  answers = 0;
  private nextEpoch?: bigint;

  /** Throws when the wait ends, and keeps what it has by then. */
  async read(history: History, chain: Chain, wait: Wait, progress: Progress): Promise<void> {
    this.areWithheld = false;
    try {
      await this.readEpochs(history, chain, progress);
    } catch (error) {
      if (wait.signal.aborted || !(error instanceof PurserError) || error.code === "RATE_LIMITED") throw error;
      this.areWithheld = true;
    }
  }

  private async readEpochs(history: History, chain: Chain, progress: Progress): Promise<void> {
    // A reward from before the period is the account's baseline, and older ones change nothing.
    const isSettled = (account: string): boolean =>
      this.found.some((reward) => reward.account === account && history.isEarlier(reward));
    const grown = (): string[] =>
      ledgersOf(history, this.found, STAKED_SOL)
        .filter(({ account, gaps }) => gaps.length > 0 && !isSettled(account))
        .map(({ account }) => account);
    let accounts = grown();
    if (accounts.length === 0) return;
    const { epoch, absoluteSlot, slotIndex, slotsInEpoch } = await chain.rpc.getEpochInfo().send();
    const oldest = [...history.digests.values()]
      .filter(({ balances }) => balances.some(({ account }) => accounts.includes(account)))
      .reduce((slot, digest) => Math.min(slot, digest.slot), Number(absoluteSlot));
    // An epoch's rewards are paid early in the next one.
    const first = epoch - (absoluteSlot - slotIndex - BigInt(oldest) + slotsInEpoch - 1n) / slotsInEpoch - 1n;
    for (this.nextEpoch ??= epoch - 1n; accounts.length > 0 && this.nextEpoch >= first; this.nextEpoch--) {
      progress(`Reading the staking rewards of epoch ${this.nextEpoch}`);
      const rewards = await rewardsOf(chain, accounts, this.nextEpoch);
      this.answers++;
      this.found.push(...rewards);
      if (rewards.length > 0) accounts = grown();
    }
  }
}

async function rewardsOf(chain: Chain, accounts: string[], epoch: bigint): Promise<Reward[]> {
  const paid = await chain.rpc.getInflationReward(accounts.map(rpcAddress), { epoch }).send();
  const rewards = accounts.map(async (account, index) => {
    const reward = paid[index];
    if (!reward?.amount) return [];
    const { amount, effectiveSlot, postBalance: after } = reward;
    const time = Number(await chain.rpc.getBlockTime(effectiveSlot).send()) * 1000;
    return { account, token: STAKED_SOL, before: after - amount, after, slot: Number(effectiveSlot), time };
  });
  return (await Promise.all(rewards)).flat();
}
