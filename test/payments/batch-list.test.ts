import { mkdirSync, symlinkSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatSol } from "../../src/core/amounts.ts";
import { PurserError } from "../../src/core/errors.ts";
import { lineRanges } from "../../src/tools/payouts/lines.ts";
import { openNode, SOL } from "../support/nodes.ts";
import { tempFolder } from "../support/purser.ts";
import { A, B, MINT, read } from "./batch-list-support.ts";
import { csvOf, each, newRows, timesPaid } from "./batch-support.ts";

describe("the list", () => {
  test.each([
    ["bare", `${A},1.5\n${B},1250`],
    ["Excel on Windows", `\ufeffsep=;\r\nName;Adresse;Betrag\r\nBüro;${A};1,5\r\n;;\r\nLager;${B};1.250,00\r\n;;\r\n`],
    ["tabs, amount first", `Amount\tWallet\n1.5\t${A}\n1 250\t${B}`],
    ["spaces", `${A}   1.5\n${B} 1250`],
    ["spaces and units", `${A} 1.5 SOL\n${B} 1250 sol`],
    ["Markdown", `| address | amount |\n|---|--:|\n| ${A} | 1.5 |\n| ${B} | 1250 |`],
    ["titles", `Payouts, December\nPaid from,${MINT}\nYear,2026\n\nid,address,amount\n1,${A},1.5\n2,${B},1250`],
    ["quotes", `note,to,amount\n"two\r\nlines, ""quoted""", "${A}" ,"1,5"\n5" disk,${B},"1,250.00"`],
    ["links", `https://solscan.io/account/${A},1.5\n${B},1250`],
    ["a sender", `from,to,value\n${MINT},${A},1.5\n${MINT},${B},1250`],
    ["dollars beside tokens", `wallet,Amount (USD),Amount (SOL)\n${A},300,1.5\n${B},250000,1250`],
    ["a balance", `wallet,SOL balance,Payout\n${A},300,1.5\n${B},7,1250`],
    ["hours and a rate", `Wallet,Hours,Rate,December pay\n${A},3,0.5,1.5\n${B},125,10,1250`],
    ["points beside a plain heading", `Wallet,Points,Reward (SOL)\n${A},30,1.5\n${B},7,1250`],
    ["a holding beside the amount", `Wallet,Staked,Tokens held,Amount to send\n${A},30,4,1.5\n${B},7,4,1250`],
    ["only one column of numbers", `Wallet,Gross amount\n${A},1.5\n${B},1250`],
    ["a currency column", `address,amount,currency\n${A},1.5,SOL\n${B},1250,sol`],
    ["dates and names, no header", `Ops,24.12.2026,${A},1.5\nSol,2026-12-24,${B},1250`],
    ["a labelled total", `address,amount\n${A},1.5\nSubtotal,1.5\n${B},1250\nSubtotal,1250\nTOTAL:,1251.50`],
    ["a bare total", `${A},1.5\n${B},1250\n,1251.5`],
    ["two lists joined", `address,amount\n${A},1.5\naddress,amount\n${B},1250\nChecked on Monday`],
  ])("is read with %s", async (_, text) => {
    expect((await read(text)).paid).toEqual([`${A} 1.5`, `${B} 1250`]);
  });

  test("a column of decimal commas settles 1,125", async () => {
    expect((await read(`${A};1,125\n${B};0,5`)).paid).toEqual([`${A} 1.125`, `${B} 0.5`]);
  });

  test.each([
    [`${A},"1,500"\n${B},2.5`, /line 1: .*ambiguous/],
    [`${A};1.500\n${B};2`, /line 1: .*ambiguous/],
    [`${A}\t1.500\n${B}\t2,5`, /line 1: .*ambiguous/],
    [`address,amount\n${A},1,500`, /line 2: .*split the amount/],
    [`address,amount,note\n${A},1,500`, /line 2: .*split the amount/],
    [`address,amount,team\n${B},2\n${A},1,500`, /line 3: .*split the amount/],
    [`${A},1,500\n${B},2`, /columns 2 and 3 could each be the amount.*comma/],
    [`${A},1.5E+3\n${B},1e-05`, /lines 1-2: .*scientific/],
    [`${A},$5\n${B},-1\n${A},0\n${B},all\n${A},`, /1: .*currency.*2: .*negative.*4: .*not a number.*5: .*missing/s],
    [`${A.slice(0, 20)},1\n${B},2`, /line 1: .*not a Solana address/],
    [`design,1\n${B},2`, /line 1: .*not a Solana address/],
    [`0x${"a".repeat(40)},1`, /line 1: .*Ethereum/],
    [`note,address,amount\r\n"a\r\nb",${A},1\r\n\r\nc,,2`, /line 5: .*address is missing/],
    [`${A},1\n${B};2\n${A},3`, /line 2: /],
    [`${A},1\n${B},2\n,4`, /line 3: .*address is missing/],
    [`${A},1\n${B},2\nTotal,4`, /line 3: .*not the sum .* 3\./],
    [`${A},1,"open\n${B},2,x`, /quotation mark/],
    [`${A},1,"open\n${B},2,shut"\n${A},3,x`, /line 1: .*runs on/],
    [`${A},${B},1`, /columns 1 and 2 could each be the recipient/],
    [`address,Amount,Bonus amount\n${A},1,2`, /columns 2 and 3 could each be the amount/],
    [`address,Amount,SOL\n${A},200,1`, /columns 2 and 3 could each be the amount/],
    ...[
      "Staked amount,Reward",
      "SOL staked,Airdrop",
      "Gross amount,Net pay",
      "Amount paid,Owed",
      "Total amount,Net pay",
      "SOL,Airdrop",
      "Amount paid,December",
      "Amount (USD),Points",
    ].map((headings) => [`Wallet,${headings}\n${A},40,0.2\n${B},30,0.15`, /columns 2 and 3 could each be the amount/]),
    [`address,amount\n${A},1,${B},2\n${A},3`, /line 2: .*second recipient/],
    [`address,amount,note\n${A},1,${B},2`, /line 2: .*second recipient/],
    [`${`${A},1\n`.repeat(300)}${A},1,${B},2`, /columns 1 and 3 could each be the recipient/],
    [`${`${A},1\n`.repeat(300)}${B},50,USDC`, /line 301: .*in USDC/],
    [`${A},1,rent\n${A},2,food\n${B},50,USDC`, /line 3: .*in USDC/],
    [`Wallet\tBetrag\n${A}\t1.250.000\n${B}\t1.500`, /line 3: .*ambiguous/],
    [`${A}\t1,250,000\n${B}\t1,500\n${A}\t2,5`, /line 2: .*ambiguous/],
    [`1,${A},0.01k`, /columns 1 and 3 could each be the amount/],
    [`#,Wallet,Gift\n1,${A},~5\n2,${B},ten`, /Column 1 seems to number the rows/],
    [`address,invoice\n${A},1001`, /no column of amounts/],
    [`address,amount,currency\n${A},1,SOL\n${B},2,USDC`, /line 3: .*in USDC, and this call pays SOL/],
    [`address,amount,mint\n${A},1,${MINT}`, /line 2: .*this call pays SOL/],
    [`address,Amount (€)\n${A},1`, /in €/],
    [`address,amount\n,USD\n${A},1`, /in USD/],
    [`address,amount_lamports\n${A},1`, /in LAMPORTS/],
    [`${A},1,ACME`, /in ACME/],
    [`${A},1 USDC`, /in USDC/],
    [`USDC bonuses\n${A},1`, /line 1, the amount is in USDC/],
    ["address,amount", /no rows/],
    ["PK\x03\x04\0\0", /workbook/],
  ])("is refused: %#", async (text, message) => {
    const error = await read(text).catch((thrown) => thrown);
    expect(`${error.message} ${error.remedy}`).toMatch(message);
  });

  test.each([
    [`${A},1\nTotal,1`, "SOL", /total, and not paid: line 2/],
    [`name,address,amount\nOps,,\nDesign,${A},1`, "SOL", /Passed over.*line 2/],
    [`address,amount,memo,paid\n${A},1,x,no`, "SOL", /memos in column 3 are not sent/],
    [`${B},soon\naddress,amount\n${A},1`, "SOL", /Above the header, and not paid: line 1/],
    [`address,points\n${A},1`, "SOL", /taken from column 2/],
    [`${A},1 ACME`, MINT, /taken to mean/],
  ])("warns: %#", async (text, token, warning) => {
    expect((await read(text, { token })).warnings.join()).toMatch(warning);
  });

  test("may have 10,000 rows and no more, and its faults are told briefly", async () => {
    const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
    expect((await read(`address,amount\n${lines(10_000, () => `${A},1`)}`)).paid).toHaveLength(10_000);
    expect((await read(lines(10_000, () => `"${A}","1"\n"",""`))).paid).toHaveLength(10_000);
    for (const count of [10_001, 30_000])
      await expect(read(lines(count, () => `${A},1`))).rejects.toThrow(/more than 10000 rows/);
    const { message } = await read(lines(10_000, (index) => `${A},${index % 2 ? 1 : -index - 1}`)).catch(
      (error) => error,
    );
    expect([message.includes("5000 bad rows"), message.length < 1000]).toEqual([true, true]);
  });

  test("lines are told as ranges", () => {
    expect(lineRanges([9, 2, 3, 4, 12, 13], 2)).toBe("2-4, 9 and 2 more");
  });

  test("whatever a CSV writer makes of it, it comes back exactly", async () => {
    const row = fc.record({
      note: fc.string({ unit: fc.constantFrom(..."xé1 ,;|\t\n\"'=#"), maxLength: 8 }),
      address: fc.constantFrom(A, B),
      amount: fc.bigInt(1n, 10n ** 16n).map(formatSol),
    });
    const style = fc.record({
      delimiter: fc.constantFrom(",", "\t", "|"),
      record_delimiter: fc.constantFrom("\n", "\r\n"),
      quoted: fc.boolean(),
      columns: fc.shuffledSubarray(["note", "address", "amount"], { minLength: 3 }),
    });
    const property = fc.asyncProperty(fc.array(row, { minLength: 1 }), style, async (rows, options) => {
      const { paid } = await read(stringify(rows, { ...options, header: true, quoted_match: /\n/ })).catch((error) => {
        fc.pre(!/split the amount/.test(error.message));
        throw error;
      });
      expect(paid).toEqual(rows.map(({ address, amount }) => `${address} ${amount}`));
    });
    await fc.assert(property, { seed: 5, numRuns: 300 });
  });

  test("any jumble is refused in words, or pays every address in it", async () => {
    const piece = fc.constantFrom(
      `${A},`,
      `\n${A},1`,
      "1",
      "5",
      ".",
      ",",
      ";",
      "\n",
      '"',
      " ",
      "address,amount\n",
      "Total",
    );
    const property = fc.asyncProperty(fc.array(piece, { maxLength: 12 }), async (pieces) => {
      const text = pieces.join("");
      const result = await read(text).catch((error) => error);
      if (result instanceof Error) expect(result).toBeInstanceOf(PurserError);
      else if (!/Above the header/.test(result.warnings.join()))
        expect(result.paid.length).toBeGreaterThanOrEqual(text.split(`\n${A},1`).length - 1);
    });
    await fc.assert(property, { seed: 5, numRuns: 2000 });
  });
});

describe("a file", async () => {
  const [node, outside] = [await openNode("sandbox"), tempFolder()];
  const folder = join(outside, "lists");
  mkdirSync(join(folder, "2026 Q4"), { recursive: true });
  const purser = await node.start({ PURSER_FILES_DIR: folder });
  const refusal = (file) => purser.refusal("batch_transfer", { file });

  test("is the same operation under another name, order and encoding, and as text", async () => {
    const rows = newRows(3);
    writeFileSync(join(folder, "2026 Q4/a.csv"), csvOf(rows));
    const saved = `\ufeffWallet\tAmount\r\n${csvOf(rows.toReversed()).replaceAll(",", "\t")}`;
    writeFileSync(join(folder, "b.txt"), saved, "utf16le");
    const { operationId } = await purser.call("batch_transfer", { file: "2026 Q4/a.csv" });
    for (const input of [{ file: join(folder, "b.txt") }, { csv: csvOf(rows), token: "sol" }])
      expect(await purser.call("batch_transfer", input)).toMatchObject({ duplicate: true, operationId, paid: 3 });
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
  });

  test("is read only inside the folder", async () => {
    writeFileSync(join(outside, "lists.csv"), `${A},1`);
    symlinkSync(join(outside, "lists.csv"), join(folder, "link.csv"));
    symlinkSync(outside, join(folder, "up"));
    for (const file of ["../lists.csv", join(outside, "lists.csv"), "../absent.csv", "link.csv", "up/lists.csv"])
      expect(await refusal(file)).toMatch(/^FORBIDDEN: The file is outside PURSER_FILES_DIR/);
    for (const file of ["absent.csv", "2026 Q4", "a\0b"]) expect(await refusal(file)).toMatch(/^NOT_FOUND/);
    expect(await (await node.start()).refusal("batch_transfer", { file: join(outside, "lists.csv") })).toMatch(
      /is not set/,
    );
    expect(await node.lamports(A)).toBe(0n);
  });

  test("is not quoted back, and has a greatest size", async () => {
    for (const text of [
      "password=hunter2",
      `address,amount\nhunter2,1\n${A},hunter2`,
      `${A},1,"hunter2`,
      `to,amount,token\n${A},1,hunter2`,
    ]) {
      writeFileSync(join(folder, "notes.csv"), text);
      expect(await refusal("notes.csv")).not.toMatch(/hunter2/i);
    }
    truncateSync(join(folder, "notes.csv"), 9 * 1024 * 1024);
    expect(await refusal("notes.csv")).toMatch(/larger than 8 MB/);
  });

  test("or text must be given, and not both", async () => {
    const other = await node.start({ PURSER_FILES_DIR: folder });
    expect(await other.refusal("batch_transfer", {})).toMatch(/There is no list/);
    expect(await other.refusal("batch_transfer", { csv: `${A},1`, file: "b.txt" })).toMatch(/Both csv and file/);
    expect(await node.lamports(other.address)).toBe(100n * SOL);
  });
});
