import type { Signature } from "@solana/keys";
import { changesOfLanded } from "../../chain/balance-changes.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol, max, sum } from "../../core/amounts.ts";
import { pause, type Wait } from "../../core/deadline.ts";
import { asSpent, SOL } from "../../core/known-tokens.ts";
import { plainToken } from "../../tools/token/tokens.ts";
import { showChanges } from "../effects/display.ts";
import type { PendingTransaction, TransactionRecord } from "../journal/records.ts";
import { formatQuantity, tally, toQuantity } from "../policy/quantity.ts";
import { missingFrom } from "./shortfall.ts";

const LONGEST_PAUSE_MS = 10_000;

/** Replaces simulated changes with the real ones. The limits count whichever is greater. */
export async function readBack(chain: Chain, record: PendingTransaction, wait: Wait): Promise<TransactionRecord> {
  const options = { encoding: "json", maxSupportedTransactionVersion: 1 } as const;
  for (let pauseMs = 400; ; pauseMs = Math.min(pauseMs * 2, LONGEST_PAUSE_MS)) {
    const landed = await chain.rpc
      .getTransaction(record.signature as Signature, options)
      .send()
      .catch(() => null);
    if (landed?.meta) {
      const { meta, transaction } = landed;
      const keys = [
        ...transaction.message.accountKeys,
        ...(meta.loadedAddresses?.writable ?? []),
        ...(meta.loadedAddresses?.readonly ?? []),
      ];
      const moved = changesOfLanded(keys, meta);
      const plain = moved.map(({ token, decimals }) => [
        token,
        { decimals, scale: String(plainToken(decimals).scale) },
      ]);
      const display = { ...Object.fromEntries(plain), ...record.readBackWith };
      const changes = showChanges(display, moved);
      const costs = { ...record.costs };
      for (const [token, gain] of tally(
        changes.filter(({ owner }) => owner === record.wallet).map(({ token, amount }) => [asSpent(token), amount]),
      )) {
        if (gain < 0n) costs[token] = formatQuantity(max(-gain, toQuantity(costs[token] ?? "0")));
      }
      // Lamports are only ever moved, so what is missing is the fee. Surfpool's `meta.fee` lacks the priority fee.
      const fee = sum(meta.preBalances) - sum(meta.postBalances);
      const withoutFee = [...moved, { owner: record.feePayer, token: SOL, units: fee }];
      const missing = record.worstAllowed && missingFrom(record.wallet, withoutFee, record.worstAllowed, display);
      return { ...record, changes, costs, missing, fee: formatSol(fee), readBackWith: undefined };
    }
    // A node can know a transaction's status a little before it can serve the transaction.
    await pause(pauseMs, wait);
  }
}
