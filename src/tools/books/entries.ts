import { min, sum } from "../../core/amounts.ts";
import { SOL, WRAPPED_SOL } from "../../core/known-tokens.ts";
import { type Digest, type Flow, STAKED_SOL } from "./digest.ts";

export const KINDS = [
  "received",
  "sent",
  "swap",
  "mint",
  "burn",
  "fee",
  "failed-fee",
  "rent",
  "wrap",
  "unwrap",
  "stake",
  "unstake",
  "deposit",
  "withdrawal",
  "reward",
  "unexplained",
] as const;
export type Kind = (typeof KINDS)[number];

export const FLAGS = ["spam", "dust", "look-alike"] as const;

export interface Entry extends Flow {
  kind: Kind;
  slot: number;
  /** Epoch milliseconds. */
  time: number | undefined;
  /** Absent for a reward, and for a change that nothing explains. */
  transaction?: Pick<Digest, "signature" | "memo" | "isSigned">;
  /** In millionths of a dollar, signed like the amount. */
  usd?: bigint;
  flag?: (typeof FLAGS)[number];
}

export const isFee = ({ kind }: { kind: Kind }): boolean => kind === "fee" || kind === "failed-fee";

/** The owner's own SOL, changing its form. Each has two entries that cancel out. */
export const isInternal = ({ kind }: { kind: Kind }): boolean => ["wrap", "unwrap", "stake", "unstake"].includes(kind);

/** `SOL` for any of its forms. */
export const assetOf = (token: string): string => (token === WRAPPED_SOL || token === STAKED_SOL ? SOL : token);

const FORMS = [
  { token: WRAPPED_SOL, into: "wrap", back: "unwrap" },
  { token: STAKED_SOL, into: "stake", back: "unstake" },
] as const;

const size = (units: bigint): bigint => (units < 0n ? -units : units);

/**
 * One transaction's entries. `changes` are what the owner's balances did, by token, and the entries always add up to
 * them: instructions only decide how a change is split and named.
 */
export function entriesOf(digest: Digest, changes: ReadonlyMap<string, bigint>): Entry[] {
  const { slot, time, signature, memo, isSigned, program, position } = digest;
  const transaction = { signature, memo, isSigned };
  const left = new Map(changes);
  const entries: Entry[] = [];
  const book = (kind: Kind, { token, units, counterparty }: Flow): void => {
    left.set(token, (left.get(token) ?? 0n) - units);
    entries.push({ kind, token, units, counterparty, slot, time, transaction });
  };

  if (digest.fee > 0n) book(digest.failed ? "failed-fee" : "fee", { token: SOL, units: -digest.fee });
  for (const flow of digest.rent) book("rent", flow);

  const assets = [...new Set([...left.keys()].map(assetOf))];
  const nets = assets.map((asset) => sum([...left].map(([token, units]) => (assetOf(token) === asset ? units : 0n))));
  // Two parties can also trade with plain transfers, one each way.
  const parties = new Set(digest.transfers.map(({ counterparty }) => counterparty));
  const venue = program ?? (isSigned && parties.size === 1 ? [...parties][0] : undefined);
  // Making a mint and receiving its whole supply is no purchase, whatever a program charges for it.
  const isOwnIssue = digest.sources.some(
    ({ token, supply }) =>
      supply > 0n && supply === changes.get(token) && digest.rent.some(({ counterparty }) => counterparty === token),
  );
  const isTrade = !position && !isOwnIssue && !!venue;
  const isSwap = isTrade && nets.some((units) => units > 0n) && nets.some((units) => units < 0n);
  // A route's own transfers pass through tokens and parties that the owner never chose.
  if (!isSwap) for (const flow of paymentsOf(digest, left)) book(flow.units > 0n ? "received" : "sent", flow);

  for (const { token, into, back } of FORMS) {
    const [plain, other] = [left.get(SOL) ?? 0n, left.get(token) ?? 0n];
    if (plain * other >= 0n) continue;
    const units = min(size(plain), size(other)) * (other > 0n ? 1n : -1n);
    book(units > 0n ? into : back, { token: SOL, units: -units });
    book(units > 0n ? into : back, { token, units });
  }

  for (const [token, units] of [...left]) {
    if (units === 0n) continue;
    const { supply = 0n, counterparty: other } = digest.sources.find((source) => source.token === token) ?? {};
    // A party whose payment is booked is not also named for what is left over, such as a fee that the node left out.
    const isBooked = entries.some((one) => one.token === token && one.counterparty === other && one.kind !== "rent");
    const counterparty = (isBooked ? undefined : other) ?? program;
    if (position) book(position.flow, { token, units, counterparty: position.address });
    else if (isSwap) book("swap", { token, units, counterparty: venue });
    else if (supply * units > 0n && token !== WRAPPED_SOL) book(units > 0n ? "mint" : "burn", { token, units });
    else book(units > 0n ? "received" : "sent", { token, units, counterparty });
  }
  // The fee and the rent are told last.
  const isCost = (entry: Entry): number => Number(isFee(entry) || entry.kind === "rent");
  return entries.sort((a, b) => isCost(a) - isCost(b));
}

/** The transfers that are payments, at what reached the owner. */
function paymentsOf({ transfers, balances, program }: Digest, changes: ReadonlyMap<string, bigint>): Flow[] {
  const own = balances.map(({ account }) => account);
  // What a program takes and gives back, as in a round trip through pools, counts only by its result.
  const isPassing = ({ token, units }: Flow): boolean =>
    !!program && transfers.some((other) => other.token === token && other.units * units < 0n);
  const payments = transfers.filter((flow) => !own.includes(flow.counterparty ?? "") && !isPassing(flow));
  return payments.map((flow) => {
    const change = changes.get(flow.token) ?? 0n;
    const isAlone = payments.every((other) => other === flow || other.token !== flow.token);
    // A token can take a fee on the way.
    const wasTaxed = isAlone && assetOf(flow.token) !== SOL && change > 0n && change < flow.units;
    return wasTaxed ? { ...flow, units: change } : flow;
  });
}
