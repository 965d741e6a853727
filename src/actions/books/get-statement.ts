import { z } from "zod";
import { cleanText } from "../../core/untrusted.ts";
import { FLAGS, KINDS } from "../../tools/books/entries.ts";
import { ENDINGS, FORMATS, type Format, renderStatement } from "../../tools/books/formats.ts";
import { placeNewFile, writeNewFile } from "../../tools/books/new-file.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { positionRow } from "../wallet/portfolio-positions.ts";
import { readStatement } from "./read-statement.ts";
import { fitting } from "./shared.ts";

const MOST_ENTRIES = 20;
const MOST_POSITIONS = 3;
const LONGEST_MEMO = 48;
const SHARE_FOR_BALANCES = 0.8;

function formatOf(file: string): Format {
  if (/koinly[^/\\]*\.csv$/i.test(file)) return "koinly";
  return FORMATS.find((format) => file.toLowerCase().endsWith(ENDINGS[format])) ?? "csv";
}

const text = z.string();

export const getStatement = defineRead({
  name: "get_statement",
  title: "Statement for a period",
  description:
    "A statement from the chain for an accountant: each token's opening balance, money in, money out, fees and closing balance, with the first entries. A file gets every entry. For a quick look at recent transactions, use get_activity.",
  toolset: "books",
  input: {
    since: fields.since("First day, like 2026-11-01, or an ISO time. UTC"),
    until: fields.until("Last day, included, or an ISO time"),
    owner: fields.address("Address or .sol name. Default: this wallet").optional(),
    token: fields.token("Only this mint, or SOL, USDC…").optional(),
    file: text.describe("A new file in the owner's files folder: .csv, .xlsx or .json").optional(),
    format: z.enum(FORMATS).describe("Of the file; koinly is a .csv for tax tools. Default: by its name").optional(),
  },
  output: {
    owner: text,
    since: text,
    until: text,
    complete: z.boolean(),
    reasons: z.array(text).optional(),
    balances: z.array(
      z.object({
        token: text,
        symbol: text.optional(),
        opening: text,
        moneyIn: text,
        moneyOut: text,
        fees: text,
        closing: text,
      }),
    ),
    entries: z.array(
      z.object({
        time: text.nullable(),
        signature: text.nullable(),
        kind: z.enum(KINDS),
        counterparty: text.nullable(),
        counterpartyName: text.optional(),
        token: text,
        amount: text,
        valueUsd: text.nullable(),
        memo: text.optional(),
        flag: z.enum(FLAGS).optional(),
      }),
    ),
    positions: z.array(positionRow.omit({ valueUsd: true })).optional(),
    totalTokens: z.number(),
    totalEntries: z.number(),
    file: text.optional(),
    note: text.optional(),
  },
  untrusted: ["memo"],
  examples: [
    { request: "Give me November's statement.", input: { since: "2026-11-01", until: "2026-11-30" } },
    {
      request: "What SOL went in and out of that address this year?",
      input: { since: "2026-01-01", until: "2026-12-31", owner: EXAMPLE.recipient, token: "SOL" },
    },
  ],
  async run({ file, format = formatOf(file ?? ""), ...input }, context) {
    const path = file === undefined ? undefined : placeNewFile(context.settings.filesDir, file, ENDINGS[format]);
    const statement = await readStatement(context, input);
    const { owner, since, until, complete, reasons, notes, unfinished } = statement;
    if (path && !unfinished) writeNewFile(path, await renderStatement(statement, format));

    const cut = `Only the first rows are shown; ${path ? "the file has all" : "give file to get all"}.`;
    const head = {
      owner,
      since,
      until,
      complete,
      reasons: complete ? undefined : reasons,
      positions: statement.positions?.slice(0, MOST_POSITIONS),
      totalTokens: statement.balances.length,
      totalEntries: statement.entries.length,
      file: unfinished ? undefined : file,
    };
    const balances = await fitting(context, statement.balances, [head, notes, cut], SHARE_FOR_BALANCES);
    const first = statement.entries.slice(0, MOST_ENTRIES).map(({ balance: _, ...entry }) => ({
      ...entry,
      // A model must not find a planted address here to copy.
      counterparty: entry.flag ? null : entry.counterparty,
      memo: entry.memo && cleanText(entry.memo, LONGEST_MEMO),
    }));
    const entries = await fitting(context, first, [head, notes, cut, balances]);
    const isCut =
      balances.length < head.totalTokens ||
      entries.length < head.totalEntries ||
      (statement.positions?.length ?? 0) > MOST_POSITIONS;
    return { ...head, balances, entries, note: [...notes, ...(isCut ? [cut] : [])].join(" ") || undefined };
  },
});
