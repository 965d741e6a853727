import { z } from "zod";
import { formatAmount } from "../../core/amounts.ts";
import { toCsv } from "../../core/csv.ts";
import { PurserError } from "../../core/errors.ts";
import { resolveToken, SOL } from "../../core/known-tokens.ts";
import { getHolders, HOLDER_KINDS, markHolders, walletsAmong } from "../../tools/books/holders.ts";
import { placeNewFile, writeNewFile } from "../../tools/books/new-file.ts";
import { MOST_ROWS } from "../../tools/payouts/table.ts";
import { formatTokens, getToken } from "../../tools/token/tokens.ts";
import { defineRead } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { fitting } from "./shared.ts";

const text = z.string();

export const getTokenHolders = defineRead({
  name: "get_token_holders",
  title: "Token holders",
  description:
    "Who holds a token: accounts added up by owner, largest first, with pools and programs marked. It can write the wallets and their amounts to a file that batch_transfer reads. For one owner, use get_balance.",
  toolset: "books",
  input: {
    token: fields.token("Mint address, or USDC…"),
    limit: fields.limit(10, 100, "Holders to show, as far as they fit; a file has all"),
    file: text.describe("A new .csv file in the owner's files folder").optional(),
  },
  output: {
    token: text,
    supply: text,
    totalHolders: z.number(),
    complete: z.boolean(),
    holders: z.array(
      z.object({ owner: text, amount: text, percent: text, kind: z.enum(HOLDER_KINDS), program: text.optional() }),
    ),
    file: text.optional(),
    note: text.optional(),
  },
  examples: [{ request: "Who holds my token?", input: { token: EXAMPLE.mint } }],
  async run({ limit, file, ...input }, context) {
    const { chain, settings } = context;
    const path = file === undefined ? undefined : placeNewFile(settings.filesDir, file, ".csv");
    const mint = resolveToken((await chain.cluster()).network, input.token);
    if (mint === SOL)
      throw new PurserError("INVALID_INPUT", "No node lists the holders of SOL.", "Give a token's mint.");
    const token = await getToken(chain, mint);
    const { supply } = token.mint;
    const { holders, partial } = await getHolders(chain, token, context);
    const notes = partial ? [`${partial} These are only the owners of the largest accounts, who may hold more.`] : [];

    const rows = (await markHolders(chain, holders.slice(0, limit))).map(({ units, ...holder }) => ({
      ...holder,
      amount: formatTokens(units, token),
      percent: supply > 0n ? formatAmount((units * 1_000_000n) / supply, 4) : "0",
    }));
    if (path) {
      const wallets = await walletsAmong(chain, holders);
      writeNewFile(
        path,
        toCsv([["address", "amount"], ...wallets.map((one) => [one.owner, formatTokens(one.units, token)])]),
      );
      const leftOut = holders.length - wallets.length;
      notes.push(`The file has ${wallets.length} wallets, each with what it holds now.`);
      if (leftOut > 0) notes.push(`It leaves out pools and programs (${leftOut}), where a payment could be lost.`);
      if (wallets.length > MOST_ROWS) notes.push(`Split it to pay it: a payout takes ${MOST_ROWS} rows.`);
    }
    const head = {
      token: mint,
      supply: formatTokens(supply, token),
      totalHolders: holders.length,
      complete: !partial,
      file,
    };
    const cut = "No more rows fit in a result; a file has every wallet.";
    const shown = await fitting(context, rows, [head, notes, cut]);
    return {
      ...head,
      holders: shown,
      note: [...notes, ...(shown.length < rows.length ? [cut] : [])].join(" ") || undefined,
    };
  },
});
