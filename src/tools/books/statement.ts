import { SOL } from "../../core/known-tokens.ts";
import { isoTime } from "../../core/lenient.ts";
import { periodOf } from "../../core/period.ts";
import { type BooksCall, readBooks } from "./books.ts";
import { STAKED_SOL } from "./digest.ts";
import { type Entry, isFee, type Kind } from "./entries.ts";
import { addFlags } from "./flags.ts";
import type { Scope } from "./history.ts";
import { getOpenPositions, type PositionRow } from "./positions.ts";
import { wordShortcoming } from "./shortcomings.ts";
import { getTokenFacts, type TokenFacts } from "./token-facts.ts";
import { addValues, formatUsd, type PriceFinder } from "./values.ts";

export interface BalanceRow {
  token: string;
  symbol?: string;
  opening: string;
  moneyIn: string;
  moneyOut: string;
  fees: string;
  closing: string;
}

export interface EntryRow {
  time: string | null;
  signature: string | null;
  kind: Kind;
  counterparty: string | null;
  /** The owner's name for it. */
  counterpartyName?: string;
  token: string;
  amount: string;
  valueUsd: string | null;
  /** Of the token, after this entry. */
  balance: string;
  /** A stranger's text. */
  memo?: string;
  flag?: Entry["flag"];
}

export interface Statement {
  network: string;
  owner: string;
  since: string;
  /** The period's last second, or the moment at which the chain was read if that is earlier. */
  until: string;
  complete: boolean;
  /** Why it is not complete. */
  reasons: string[];
  /** Reading stopped before the end, so there are no figures yet. */
  unfinished?: { answers: number };
  notes: string[];
  balances: BalanceRow[];
  entries: EntryRow[];
  /** What the owner has in protocols as it is read, in a period that reaches the present. */
  positions?: PositionRow[];
}

/** `until` is the first moment after the period. */
export type StatementRequest = Scope & { until: number };

type Totals = Record<"opening" | "moneyIn" | "moneyOut" | "fees" | "closing", bigint>;

function tally(
  opening: ReadonlyMap<string, bigint>,
  entries: Entry[],
  facts: TokenFacts,
): Pick<Statement, "balances" | "entries"> {
  const start = (units: bigint): Totals => ({ opening: units, moneyIn: 0n, moneyOut: 0n, fees: 0n, closing: units });
  const totals = new Map([...opening].map(([token, units]) => [token, start(units)]));
  const rows = entries.map((entry): EntryRow => {
    const { time, transaction, kind, counterparty, token, units, usd, flag } = entry;
    const total = totals.get(token) ?? start(0n);
    totals.set(token, total);
    if (units > 0n) total.moneyIn += units;
    else total[isFee(entry) ? "fees" : "moneyOut"] -= units;
    total.closing += units;
    return {
      time: time === undefined ? null : isoTime(time),
      signature: transaction?.signature ?? null,
      kind,
      counterparty: counterparty ?? null,
      token,
      amount: facts.amount(units, token),
      valueUsd: usd === undefined ? null : formatUsd(usd),
      balance: facts.amount(total.closing, token),
      memo: transaction?.memo,
      flag,
    };
  });
  const moved = new Set(entries.flatMap(({ token, flag }) => (flag ? [] : token)));
  const rank = (token: string): number =>
    token === SOL ? 0 : token === STAKED_SOL || facts.symbol(token) ? 1 : moved.has(token) ? 2 : 3;
  const balances = [...totals]
    .filter(([, total], index) => index === 0 || Object.values(total).some((units) => units !== 0n))
    .sort(([a], [b]) => rank(a) - rank(b) || (a < b ? -1 : 1))
    .map(([token, total]) => {
      const text = (name: keyof Totals): string => facts.amount(total[name], token);
      const figures = { moneyIn: text("moneyIn"), moneyOut: text("moneyOut"), fees: text("fees") };
      return { token, symbol: facts.symbol(token), opening: text("opening"), ...figures, closing: text("closing") };
    });
  return { balances, entries: rows };
}

export const SCALED_NOTE = "A token with a multiplier is given without it, and with no dollar value.";

export async function getStatement(
  call: BooksCall,
  { until, ...scope }: StatementRequest,
  findPrices: PriceFinder,
): Promise<Statement> {
  const { owner, since } = scope;
  periodOf(since, until);
  const { network } = await call.chain.cluster();
  const head = { network, owner, since: isoTime(since), until: isoTime(until - 1) };
  const books = await readBooks(call, scope);
  if ("unfinished" in books) {
    const reasons = [wordShortcoming(books.unfinished)];
    return {
      ...head,
      complete: false,
      reasons,
      unfinished: { answers: books.answers },
      notes: [],
      balances: [],
      entries: [],
    };
  }

  const entries = books.entries.filter(({ time }) => time === undefined || (time >= since && time < until));
  const facts = await getTokenFacts(call.chain, books.opening.keys(), books.decimals);
  const prices = await addValues(entries, facts, findPrices);
  // Whom the owner paid after the period also shows which addresses are imitated.
  addFlags(books.entries, owner, facts, prices.unlisted);
  const tallied = tally(books.opening, entries, facts);
  const isScaled = tallied.balances.some(({ token }) => facts.isScaled(token));
  const open = until > books.asOf ? await getOpenPositions(call.chain, scope) : undefined;
  const lastSeen = Math.max(since, books.asOf, entries.at(-1)?.time ?? 0);
  return {
    ...head,
    until: isoTime(Math.min(until - 1, lastSeen)),
    complete: books.shortcomings.length === 0,
    reasons: books.shortcomings.map(wordShortcoming),
    notes: [prices.failure ?? [], isScaled ? SCALED_NOTE : [], open?.notes ?? []].flat(),
    positions: open?.rows.length ? open.rows : undefined,
    ...tallied,
  };
}
