import type { TokenBalance } from "../../chain/balance-changes.ts";
import { transfersOf } from "../../chain/history/describe-transaction.ts";
import type { Landed } from "../../chain/history/landed.ts";
import { isAside } from "../../chain/history/programs.ts";
import type { Mention } from "../../chain/history/signatures.ts";
import { BASE_UNIT_WORDS } from "../../chain/history/token-words.ts";
import type { OwnerEvent, PositionEvent } from "../../chain/protocol.ts";
import { sum } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { STAKE_PROGRAM } from "../../core/programs.ts";
import { rentOf } from "./rent.ts";

/** Stands for the SOL in an owner's stake accounts wherever a mint could. */
export const STAKED_SOL = "staked SOL";

/** What the owner had in one account, before and after something happened. */
export interface Balance {
  account: string;
  token: string;
  before: bigint;
  after: bigint;
}

/** A signed amount, and who was on the other side. */
export interface Flow {
  token: string;
  units: bigint;
  counterparty?: string;
}

/** The little that the books keep of a transaction, so that a long history fits in memory. */
export interface Digest {
  signature: string;
  slot: number;
  /** Its place in the block, where the node gives it. */
  index: number;
  /** Epoch milliseconds. */
  time: number | undefined;
  /** Zero when another paid it. */
  fee: bigint;
  failed: boolean;
  isSigned: boolean;
  memo?: string;
  balances: Balance[];
  transfers: Flow[];
  rent: Flow[];
  /** By token, for a change that no transfer explains: the one other party, or that the supply changed. */
  sources: { token: string; supply: bigint; counterparty?: string }[];
  /** The first program that it calls and that Purser cannot read, or an exchange. */
  program?: string;
  /** Set where all that the owner does through such programs is to put funds into a position, or to take them out. */
  position?: Pick<PositionEvent, "flow" | "address">;
  stakeEvents: OwnerEvent[];
}

export interface Subject {
  owner: string;
  /** The accounts that are followed, each with the token that it holds. */
  accounts: ReadonlyMap<string, { token: string }>;
}

function balancesOf({ transaction: { keys }, balances: meta }: Landed, { owner, accounts }: Subject): Balance[] {
  const lamports = keys.flatMap((account, index) => {
    const token = account === owner ? SOL : accounts.get(account)?.token;
    if (token !== SOL && token !== STAKED_SOL) return [];
    return { account, token, before: meta.preBalances[index] ?? 0n, after: meta.postBalances[index] ?? 0n };
  });
  const held = new Map<string, Balance>();
  const note = (side: "before" | "after", list: readonly TokenBalance[] | null | undefined): void => {
    for (const { accountIndex, mint: token, owner: holder, uiTokenAmount } of list ?? []) {
      const account = keys[accountIndex] ?? "";
      // The oldest transactions do not name a token account's owner.
      if (holder ? holder !== owner : !accounts.has(account)) continue;
      const balance = held.get(`${account} ${token}`) ?? { account, token, before: 0n, after: 0n };
      held.set(`${account} ${token}`, Object.assign(balance, { [side]: BigInt(uiTokenAmount.amount) }));
    }
  };
  note("before", meta.preTokenBalances);
  note("after", meta.postTokenBalances);
  return [...lamports, ...held.values()];
}

function sourcesOf({ changes }: Landed, owner: string): Digest["sources"] {
  return changes.flatMap(({ owner: whose, token, units }) => {
    if (whose !== owner) return [];
    const alike = changes.filter((change) => change.token === token);
    const [other, second] = alike.filter((change) => change.units * units < 0n);
    const supply = token === SOL ? 0n : sum(alike.map((change) => change.units));
    return { token, supply, counterparty: second ? undefined : other?.owner };
  });
}

function positionOf({ transaction, protocols }: Landed, owner: string): Digest["position"] {
  const events = transaction.instructions.flatMap((instruction): (PositionEvent | undefined)[] => {
    const event = protocols.positionEvent(instruction);
    if (event) return [event];
    const isUnread = !isAside(instruction) && !protocols.decodeInstruction(instruction);
    return isUnread && !protocols.isUpkeep(instruction, transaction.signers) ? [undefined] : [];
  });
  const [first] = events;
  const isAlike = (event?: PositionEvent): boolean => event?.actor === owner && event.flow === first?.flow;
  return first && events.every(isAlike) ? { flow: first.flow, address: first.address } : undefined;
}

export function digestOf(landed: Landed, mention: Mention, subject: Subject): Digest {
  const { owner } = subject;
  const { transaction, protocols, holdings } = landed;
  const failed = landed.failure !== undefined;
  const rent = failed ? new Map<string, bigint>() : rentOf(landed, owner);
  const position = failed ? undefined : positionOf(landed, owner);
  // The transfers that a protocol makes for a position are no payments.
  const paying = position ? { ...landed, transaction: { ...transaction, inner: [] } } : landed;
  const transfers = (failed ? [] : transfersOf(paying, BASE_UNIT_WORDS)).flatMap(({ from, to, token, units }) => {
    if ((from === owner) === (to === owner) || (token === SOL && rent.has(to))) return [];
    return from === owner ? { token, units: -units, counterparty: to } : { token, units, counterparty: from };
  });
  const unread = transaction.instructions.find(
    (one) => protocols.isExchange(one.program) || (!isAside(one) && !protocols.decodeInstruction(one)),
  );
  const blockTime = landed.time ? Date.parse(landed.time) : undefined;
  return {
    signature: mention.signature,
    slot: landed.slot,
    index: Number(mention.transactionIndex ?? 0),
    time: blockTime,
    fee: transaction.signers[0] === owner ? landed.fee : 0n,
    failed,
    isSigned: transaction.signers.includes(owner),
    memo: landed.memo,
    balances: balancesOf(landed, subject),
    transfers,
    rent: [...rent].flatMap(([account, units]) => {
      const holder = holdings.get(account)?.owner ?? owner;
      return units === 0n ? [] : { token: SOL, units, counterparty: holder === owner ? account : holder };
    }),
    sources: sourcesOf(landed, owner),
    program: unread?.program,
    position,
    stakeEvents: failed ? [] : stakeEventsOf(landed),
  };
}

function stakeEventsOf({ transaction, protocols }: Landed): OwnerEvent[] {
  const stake = protocols.of(STAKE_PROGRAM);
  return [...transaction.instructions, ...transaction.inner].flatMap((instruction) => {
    try {
      return (instruction.program === STAKE_PROGRAM && stake?.ownerEvent?.(instruction)) || [];
    } catch {
      // An instruction that the client does not know. Whatever it moved still shows in the balances.
      return [];
    }
  });
}
