import { getStakeStateAccountDecoder } from "@solana-program/stake";
import { z } from "zod";
import { decodeWhole } from "../../chain/layouts.ts";
import { sum } from "../../core/amounts.ts";
import { STAKE_PROGRAM } from "../../core/programs.ts";
import { rentExemptMinimum } from "../account.ts";
import type { Bank } from "../bank.ts";
import {
  BLOCKHASH_WINDOW,
  FIRST_SLOT,
  isBlockhashValid,
  latestBlockhash,
  SLOT_MS,
  SLOTS_PER_EPOCH,
  timeOfBlock,
} from "../clock.ts";
import { RpcFailure } from "../failure.ts";
import { VALIDATOR } from "../genesis.ts";
import { address, config, count, type Method, method, u64, withContext } from "./method.ts";

/** What the bundled Stake program enforces; a test holds the two together. */
const MINIMUM_DELEGATION = 1_000_000_000n;
const SAMPLE_SECONDS = 60;
const SLOTS_PER_SAMPLE = (SAMPLE_SECONDS * 1000) / SLOT_MS;

function blockTime({ store, now }: Bank, slot: number): number {
  if (slot > now.slot || slot < FIRST_SLOT) throw new RpcFailure(-32004, `Block not available for slot ${slot}`);
  const height = store.heightOf(slot);
  if (height === undefined) throw new RpcFailure(-32007, `Slot ${slot} was skipped`);
  return timeOfBlock(now.genesis, height);
}

function activeStake({ store, now }: Bank): bigint {
  const stakes = store.accountsBy("owner", STAKE_PROGRAM).flatMap(([, { data }]) => {
    const state = decodeWhole(getStakeStateAccountDecoder(), data)?.state;
    if (state?.__kind !== "Stake") return [];
    const { voterPubkey, stake, activationEpoch, deactivationEpoch } = state.fields[1].delegation;
    const isActive = activationEpoch < now.epoch && deactivationEpoch >= now.epoch;
    return isActive && voterPubkey === VALIDATOR.voteAccount ? stake : [];
  });
  return sum(stakes);
}

function validator(bank: Bank): object {
  return {
    votePubkey: VALIDATOR.voteAccount,
    nodePubkey: VALIDATOR.identity,
    commission: VALIDATOR.commission,
    activatedStake: activeStake(bank),
    epochVoteAccount: true,
    epochCredits: [],
    lastVote: bank.now.slot,
    rootSlot: bank.now.slot,
  };
}

function performanceSamples({ store, now }: Bank, limit: number): object[] {
  const length = Math.min(limit, Math.floor(now.height / SLOTS_PER_SAMPLE) + 1);
  return Array.from({ length }, (_, age) => {
    const slot = now.slot - age * SLOTS_PER_SAMPLE;
    const numTransactions = store.history.countSince(slot - SLOTS_PER_SAMPLE + 1) - store.history.countSince(slot + 1);
    const period = { numSlots: SLOTS_PER_SAMPLE, samplePeriodSecs: SAMPLE_SECONDS };
    return { slot, numTransactions, numNonVoteTransactions: numTransactions, ...period };
  });
}

export const clusterMethods = (): Record<string, Method> => ({
  getHealth: method([], () => "ok"),
  getVersion: method([], () => ({ "solana-core": "sandbox", "feature-set": 0 })),
  getGenesisHash: method([], ({ now }) => now.genesis.hash),
  getSlot: method([], ({ now }) => now.slot),
  getBlockHeight: method([], ({ now }) => now.height),
  getFirstAvailableBlock: method([], () => FIRST_SLOT),
  minimumLedgerSlot: method([], () => FIRST_SLOT),
  getTransactionCount: method([], ({ store }) => store.history.count()),
  getBlockTime: method([count], blockTime),
  getEpochInfo: method([], ({ now, store }) => ({
    absoluteSlot: now.slot,
    blockHeight: now.height,
    epoch: now.epoch,
    slotIndex: now.slot % SLOTS_PER_EPOCH,
    slotsInEpoch: SLOTS_PER_EPOCH,
    transactionCount: store.history.count(),
  })),
  getEpochSchedule: method([], () => ({
    slotsPerEpoch: SLOTS_PER_EPOCH,
    leaderScheduleSlotOffset: SLOTS_PER_EPOCH,
    warmup: false,
    firstNormalEpoch: 0,
    firstNormalSlot: 0,
  })),
  getLatestBlockhash: method([], (bank) => withContext(bank, latestBlockhash(bank.now))),
  isBlockhashValid: method([address], (bank, blockhash) => withContext(bank, isBlockhashValid(bank.now, blockhash))),
  getMinimumBalanceForRentExemption: method([u64], (_bank, bytes) => rentExemptMinimum(bytes)),
  // Nothing competes for a block here, so the lowest price that lands is always zero.
  getRecentPrioritizationFees: method([z.array(address).max(128).nullish()], ({ now }) => {
    const length = Math.min(BLOCKHASH_WINDOW, now.height + 1);
    return Array.from({ length }, (_, index) => ({ slot: now.slot - length + 1 + index, prioritizationFee: 0 }));
  }),
  getRecentPerformanceSamples: method([count.pipe(z.number().max(720)).nullish()], (bank, limit) =>
    performanceSamples(bank, limit ?? 720),
  ),
  getStakeMinimumDelegation: method([], (bank) => withContext(bank, MINIMUM_DELEGATION)),
  getVoteAccounts: method([config({ votePubkey: address.nullish() })], (bank, { votePubkey }) => ({
    current: !votePubkey || votePubkey === VALIDATOR.voteAccount ? [validator(bank)] : [],
    delinquent: [],
  })),
});
