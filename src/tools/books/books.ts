import { LRUCache } from "lru-cache";
import type { Chain } from "../../chain/rpc/connection.ts";
import { timeLeft, withWait } from "../../core/deadline.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import type { ServiceCall, Services } from "../../core/services.ts";
import { type Digest, STAKED_SOL } from "./digest.ts";
import { type Entry, entriesOf } from "./entries.ts";
import { History, inScope, type Progress, type Scope } from "./history.ts";
import { inOrder, type Ledger, ledgersOf } from "./ledger.ts";
import { Rewards } from "./rewards.ts";
import { type Shortcoming, shortcomingsOf } from "./shortcomings.ts";
import { takeSnapshot } from "./snapshot.ts";

/** The rest of a call's time is for prices and the answer. */
const SHARE_FOR_READING = 0.8;

/** What the books need of a call. An action's context is one. */
export interface BooksCall extends ServiceCall {
  chain: Chain;
  progress: Progress;
}

/** An owner's entries from `since` until `asOf`, oldest first. */
export interface Books {
  /** Base units by token. */
  opening: Map<string, bigint>;
  entries: Entry[];
  decimals: ReadonlyMap<string, number>;
  /** Epoch milliseconds. */
  asOf: number;
  /** Empty if they are shown to balance. */
  shortcomings: Shortcoming[];
}

/** Reading that stopped, and that the same call will carry on. */
export interface Unfinished {
  unfinished: Shortcoming;
  /** Grows for as long as reading makes headway. */
  answers: number;
}

interface Reading {
  history: History;
  rewards: Rewards;
}

/** For each server. Its transactions are on disk as well, so another process repeats only the listing. */
const stopped = new WeakMap<Services, LRUCache<string, Reading>>();

function entriesIn(history: History, ledgers: Ledger[]): Entry[] {
  const changes = new Map<Digest, Map<string, bigint>>();
  const apart: Entry[] = [];
  for (const { account: counterparty, token, sightings, gaps } of ledgers) {
    for (const { units, seen } of gaps)
      apart.push({ kind: "unexplained", token, units, slot: seen.slot, time: seen.time });
    for (const { source, before, after, slot, time } of sightings) {
      if (source === "reward" && after > before)
        apart.push({ kind: "reward", token, units: after - before, counterparty, slot, time });
      if (typeof source === "string") continue;
      const moved = changes.get(source) ?? new Map<string, bigint>();
      changes.set(source, moved.set(token, (moved.get(token) ?? 0n) + after - before));
    }
  }
  const booked = inOrder(history).flatMap((digest) => {
    if (history.isEarlier(digest)) return [];
    const moved = changes.get(digest) ?? new Map<string, bigint>();
    // A token that was not asked about still decides what kind of transaction this is.
    for (const { token, before, after } of digest.balances)
      if (!inScope(history.scope, token)) moved.set(token, (moved.get(token) ?? 0n) + after - before);
    return entriesOf(digest, moved).filter(({ token }) => inScope(history.scope, token));
  });
  return [...apart, ...booked].sort((a, b) => a.slot - b.slot);
}

async function close(chain: Chain, { history, rewards }: Reading): Promise<Books> {
  const checked = ledgersOf(history, rewards.found);
  const ledgers = checked.filter(({ token }) => inScope(history.scope, token));
  const opening = new Map<string, bigint>([[history.scope.token ?? SOL, 0n]]);
  for (const { token, opening: units } of ledgers) opening.set(token, (opening.get(token) ?? 0n) + units);
  return {
    opening,
    entries: entriesIn(history, ledgers),
    decimals: history.decimals,
    asOf: history.snapshot.time,
    shortcomings: await shortcomingsOf(chain, history, checked, rewards.areWithheld),
  };
}

export async function readBooks(call: BooksCall, scope: Scope): Promise<Books | Unfinished> {
  const { chain, services, progress } = call;
  const shelf = stopped.get(services) ?? new LRUCache<string, Reading>({ max: 4, ttl: 15 * 60_000 });
  stopped.set(services, shelf);
  const key = [(await chain.cluster()).genesisHash, scope.owner, scope.since, scope.token].join(" ");
  const earlier = shelf.get(key);
  shelf.delete(key);
  const reading = earlier ?? {
    history: new History(scope, await takeSnapshot(chain, scope.owner, inScope(scope, STAKED_SOL))),
    rewards: new Rewards(),
  };
  const { history, rewards } = reading;
  const stop = await withWait(timeLeft(call) * SHARE_FOR_READING, call.signal, async (wait) => {
    try {
      await history.read(chain.during(wait), wait, progress);
      await rewards.read(history, chain.during(wait), wait, progress);
      return undefined;
    } catch (error) {
      if (error instanceof PurserError && error.code === "INVALID_INPUT") throw error;
      shelf.set(key, reading);
      const isPause = wait.signal.aborted || (error instanceof PurserError && error.code === "RATE_LIMITED");
      if (!isPause || call.signal.aborted) throw error;
      return { cause: "unfinished", read: history.digests.size, listed: history.listed } as const;
    }
  });
  return stop ? { unfinished: stop, answers: history.answers + rewards.answers } : close(chain, reading);
}
