import { toCsv } from "../../core/csv.ts";
import { SOL } from "../../core/known-tokens.ts";
import { assetOf, isFee, isInternal, type Kind } from "./entries.ts";
import type { EntryRow, Statement } from "./statement.ts";

const HEADER = [
  "Date",
  "Sent Amount",
  "Sent Currency",
  "Received Amount",
  "Received Currency",
  "Fee Amount",
  "Fee Currency",
  "Net Worth Amount",
  "Net Worth Currency",
  "Label",
  "Description",
  "TxHash",
];

const isOut = ({ amount }: EntryRow): boolean => amount.startsWith("-");
const unsigned = (amount: string): string => amount.replace("-", "");

const LABELS: Partial<Record<Kind, string>> = { reward: "reward", fee: "cost", "failed-fee": "cost" };

/** Koinly's universal format: a row for each payment or trade, with the network fee beside a transaction's first. */
export function toKoinly({ entries, balances }: Statement): string {
  const symbols = new Map(balances.map(({ token, symbol }) => [token, symbol]));
  // Koinly takes a bare symbol for the best-known token of that name, so a mint is always given.
  const currency = (token: string): string =>
    assetOf(token) === SOL ? SOL : `${symbols.get(token) ?? token.slice(0, 6)}:${token}:SOL`;
  const side = (entry: EntryRow | undefined): string[] =>
    entry ? [unsigned(entry.amount), currency(entry.token)] : ["", ""];

  function row(sides: EntryRow[], fee: EntryRow | undefined): (string | null | undefined)[] {
    const { time, kind, counterparty, counterpartyName, memo, flag, valueUsd, signature } = sides[0] as EntryRow;
    return [
      time?.replace("T", " ").replace("Z", " UTC"),
      ...side(sides.find(isOut)),
      ...side(sides.find((entry) => !isOut(entry))),
      ...side(fee),
      ...(valueUsd === null ? ["", ""] : [unsigned(valueUsd), "USD"]),
      LABELS[kind],
      [flag && `[${flag}]`, kind, counterpartyName, counterparty, memo].filter(Boolean).join(" "),
      signature,
    ];
  }

  // Koinly knows one SOL, so wrapping and staking move nothing.
  const byTransaction = new Map<string | EntryRow, EntryRow[]>();
  for (const entry of entries.filter((one) => !isInternal(one) && one.amount !== "0")) {
    const key = entry.signature ?? entry;
    byTransaction.get(key)?.push(entry) ?? byTransaction.set(key, [entry]);
  }
  const rows = [...byTransaction.values()].flatMap((group) => {
    const [fee, swap] = [group.find(isFee), group.filter(({ kind }) => kind === "swap")];
    const trade = swap.length === 2 && swap.filter(isOut).length === 1 ? swap : [];
    const singles = group.filter((entry) => entry !== fee && !trade.includes(entry)).map((entry) => [entry]);
    const moves = trade.length > 0 ? [trade, ...singles] : singles;
    if (fee && moves.length === 0) return [row([fee], undefined)];
    return moves.map((sides, index) => row(sides, index === 0 ? fee : undefined));
  });
  return toCsv([HEADER, ...rows], { bom: false });
}
