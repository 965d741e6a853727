import { SOL } from "../../core/known-tokens.ts";
import { type Balance, type Digest, STAKED_SOL } from "./digest.ts";
import { type History, inScope } from "./history.ts";

/** A staking reward, which no transaction shows. */
export interface Reward extends Balance {
  slot: number;
  time: number;
}

/** One sight of an account's balance: in a transaction, at a reward, or as it stands now. */
export interface Sighting extends Balance {
  slot: number;
  time: number | undefined;
  source: Digest | "reward" | "now";
}

/** What one account held of one token, from the start of the period until now. */
export interface Ledger {
  account: string;
  token: string;
  opening: bigint;
  /** Whether something from before the period shows the opening balance. */
  hasBaseline: boolean;
  sightings: Sighting[];
  /** Changes that nothing explains, each with the sighting at which it showed. */
  gaps: { units: bigint; seen: Sighting }[];
}

/** Oldest first. */
export function inOrder({ digests }: History): Digest[] {
  return [...digests.values()].reverse().sort((a, b) => a.slot - b.slot || a.index - b.index);
}

/** A stake account counts only while the owner is its withdrawer. */
function whileOwned(sightings: Sighting[], owner: string): Sighting[] {
  const eventsOf = ({ source, account }: Sighting): Digest["stakeEvents"] =>
    typeof source === "string" ? [] : source.stakeEvents.filter((event) => event.account === account && event.to);
  const first = sightings.flatMap(eventsOf)[0];
  let isOwned = !first || first.from === owner;
  return sightings.map((sighting) => {
    if (sighting.source === "now") return sighting;
    const before = isOwned ? sighting.before : 0n;
    isOwned = eventsOf(sighting).reduce((_, { to }) => to === owner, isOwned);
    return { ...sighting, before, after: isOwned ? sighting.after : 0n };
  });
}

/** The balance before one block's sightings: the one that none of them leaves behind. */
function startOf(block: Sighting[]): bigint {
  const count = (side: "before" | "after", units: bigint): number => block.filter((one) => one[side] === units).length;
  return (block.find(({ before }) => count("before", before) > count("after", before)) ?? block[0])?.before ?? 0n;
}

function ledgerOf(account: string, token: string, seen: Sighting[], history: History): Ledger {
  const sorted = seen.sort((a, b) => a.slot - b.slot);
  const all = token === STAKED_SOL ? whileOwned(sorted, history.scope.owner) : sorted;
  const isEarlier = (sighting: Sighting): boolean => sighting.source !== "now" && history.isEarlier(sighting);
  const [baseline, sightings] = [all.findLast(isEarlier), all.filter((sighting) => !isEarlier(sighting))];
  const blocks = new Map<number, Sighting[]>();
  for (const sighting of sightings) blocks.get(sighting.slot)?.push(sighting) ?? blocks.set(sighting.slot, [sighting]);
  const opening = baseline?.after ?? startOf(blocks.values().next().value ?? []);
  const gaps: Ledger["gaps"] = [];
  let running = opening;
  // Not every node says how a block's transactions are ordered, but their balances do.
  for (const block of blocks.values()) {
    while (block.length > 0) {
      const still = block.findIndex(({ before, after }) => before === running && after === running);
      const fitting = still >= 0 ? still : block.findIndex(({ before }) => before === running);
      const [next] = block.splice(Math.max(0, fitting), 1) as [Sighting];
      if (next.before !== running) gaps.push({ units: next.before - running, seen: next });
      running = next.after;
    }
  }
  const hasBaseline = !!baseline || !!history.accounts.get(account)?.baseline;
  return { account, token, opening, hasBaseline, sightings, gaps };
}

/** Holds each account's history against itself: every sighting must begin where the one before it ended. */
export function ledgersOf(history: History, rewards: readonly Reward[], only?: string): Ledger[] {
  const { accounts, snapshot, scope } = history;
  const byAccount = new Map<string, Sighting[]>();
  const add = (sighting: Sighting): void => {
    // The address's own history is checked for any token, since that is where closed accounts are found.
    const isChecked = sighting.token === SOL || inScope(scope, sighting.token);
    if (!isChecked || (only && sighting.token !== only)) return;
    const key = `${sighting.account} ${sighting.token}`;
    byAccount.get(key)?.push(sighting) ?? byAccount.set(key, [sighting]);
  };
  for (const reward of rewards) add({ ...reward, source: "reward" });
  for (const source of inOrder(history)) {
    for (const { account, token, before, after } of source.balances) {
      const followed = accounts.get(account);
      // Another account's baseline may be older than this one's.
      const isStray = history.isEarlier(source) && followed?.baseline && followed.baseline !== source.signature;
      if (followed && !isStray) add({ account, token, before, after, slot: source.slot, time: source.time, source });
    }
  }
  const now = { time: snapshot.time, source: "now" } as const;
  for (const { units, ...held } of snapshot.held) add({ ...held, ...now, before: units, after: units });
  return [...byAccount.values()].map((seen) => {
    const { account, token } = seen[0] as Sighting;
    const isGone = seen.at(-1)?.source !== "now" && !(token === STAKED_SOL && snapshot.lacksStakes);
    if (isGone) seen.push({ account, token, before: 0n, after: 0n, slot: snapshot.slot, ...now });
    return ledgerOf(account, token, seen, history);
  });
}
