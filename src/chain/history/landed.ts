import pLimit from "p-limit";
import { type Balances, changesOfLanded } from "../balance-changes.ts";
import type { Holding } from "../decoded-instruction.ts";
import { describeFailure, type Trace } from "../failure.ts";
import type { Chain } from "../rpc/connection.ts";
import type { Listed } from "../rpc/transactions.ts";
import { decodeRpcTransaction, toPlain } from "./decode-transaction.ts";
import type { Happening } from "./describe-transaction.ts";
import { openedHoldings } from "./opened-holdings.ts";
import { shownMemo } from "./programs.ts";
import type { TokenWords } from "./token-words.ts";

/** Public nodes allow 40 open connections. */
export const READS_AT_ONCE = 20;
/** March 2020. Some test nodes report times before there was a Solana. */
const FIRST_BLOCK_SECONDS = 1_584_000_000;

export interface Landed extends Happening {
  signature: string;
  slot: number;
  time: string | null;
  trace: Trace;
  /** Before and after, account by account. */
  balances: Balances;
  /** Why it failed, if it did. */
  failure?: string;
  /** Cleaned, but still a stranger's text. */
  memo?: string;
  /** Of each mint in its balances. */
  decimals: ReadonlyMap<string, number>;
}

export function timeOf(blockTime: bigint | null | undefined): string | null {
  if (!blockTime || blockTime < FIRST_BLOCK_SECONDS) return null;
  return new Date(Number(blockTime) * 1000).toISOString().replace(".000", "");
}

/** A confirmed transaction of any version, or undefined if the node has no full record of it. */
export async function getLanded(chain: Chain, listed: string | Listed): Promise<Landed | undefined> {
  const wanted = typeof listed === "string" ? { signature: listed } : listed;
  const [{ signature }, reply] = [wanted, await chain.transaction(wanted)];
  if (!reply) return undefined;
  const { meta } = reply;
  const transaction = toPlain(decodeRpcTransaction(reply.transaction), meta);
  // Later entries win, so an account that changed hands counts as its first owner's.
  const balances = [...(meta.postTokenBalances ?? []), ...(meta.preTokenBalances ?? [])];
  const held = balances.map(({ accountIndex, mint, owner }): [string, Holding] => {
    const account = transaction.keys[accountIndex] ?? "";
    return [account, { owner: owner ?? account, mint }];
  });
  const programs = transaction.instructions.map(({ program }) => program);
  const trace = { logs: meta.logMessages, units: meta.computeUnitsConsumed };
  return {
    signature,
    trace,
    balances: meta,
    slot: Number(reply.slot),
    time: timeOf(reply.blockTime),
    transaction,
    protocols: chain.protocols,
    fee: meta.fee,
    changes: changesOfLanded(transaction.keys, meta),
    holdings: new Map([...openedHoldings(transaction, chain.protocols), ...held]),
    decimals: new Map(balances.map(({ mint, uiTokenAmount }) => [mint, Number(uiTokenAmount.decimals)])),
    failure: meta.err ? describeFailure(chain.protocols, meta.err, { ...trace, programs }).reason : undefined,
    memo: shownMemo(transaction),
  };
}

/** In the order asked for, with undefined for any that could not be read. */
export function getAllLanded(chain: Chain, listed: readonly Listed[]): Promise<(Landed | undefined)[]> {
  return pLimit(READS_AT_ONCE).map(listed, (one) => getLanded(chain, one).catch(() => undefined));
}

/** Words for every token in these transactions, and for `others`, in one round trip. */
export function wordsFor(chain: Chain, landed: readonly Landed[], others: readonly string[] = []): Promise<TokenWords> {
  const decimals = new Map(landed.flatMap((one) => [...one.decimals]));
  const held = landed.flatMap(({ holdings }) => [...holdings.values()].map(({ mint }) => mint));
  return chain.protocols.tokens.words(chain, [...held, ...others], decimals);
}
