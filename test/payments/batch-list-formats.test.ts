import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import writeExcelFile from "write-excel-file/node";
import { formatAmount } from "../../src/core/amounts.ts";
import { storedNumber } from "../../src/tools/payouts/formats/stored-number.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { tempFolder } from "../support/purser.ts";
import { A, B, C, MINT, read, refusalOf, workbookOf } from "./batch-list-support.ts";

const BOTH = [`${A} 1.5`, `${B} 2`];
const workbook = (sheets) =>
  writeExcelFile(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }))).toBuffer();

describe("typed and JSON lists", () => {
  test.each([
    `${A}=1.5\n${B} 2`,
    `${A} = 1,5\n${B}, 2\n`,
    `Payouts for December\n- ${A}: 1.5 SOL\n- ${B} -> 2\nTotal: 3.5`,
    `1. ${A} 1.5\n2. ${B} 2`,
    `${A} 1.5 Design\n${B} 2 Ops`,
    `${A},１．５\n${B},２`,
    `// December\n{"${A}": 1.5, "${B}": 2}`,
    `address=amount\n${A}\t1.5\n${B}=2`,
    `\`\`\`csv\n\u200b${A},1.5\n${B}\u200e,2\n\`\`\``,
    `{"${A}": 1.5, "${B}": 2}`,
    `\ufeff{\r\n "${A}": "1.50",\r\n "${B}": 0.2e1,\r\n}`,
    `[{"address": "${A}", "amount": 15e-1, "name": null}, {"amount": 2, "name": "Ops", "address": "${B}"}]`,
    `[["${A}", 1.5], ["${B}", 2]]`,
    `{"token": "SOL", "recipients": [{"to": "${A}", "amount": 1.5}, {"to": "${B}", "amount": 2}]}`,
    `{"${A}": {"amount": 1.5, "paid": false}, "${B}": {"amount": 2}}`,
    `{"wallet": "${A}", "amount": 1.5}\n{"wallet": "${B}", "amount": 2}\n`,
  ])("are read: %#", async (text) => expect((await read(text)).paid).toEqual(BOTH));

  test.each([
    [`${A}=1.5\ndesign=2`, /line 2: .*not a Solana address/],
    [`${A}=1,500\n${B} 2`, /line 1: .*ambiguous/],
    [`Wallet HRB\n${A}=1.5`, /in HRB/],
    [`${A}=1.5\nUSDC\n${B} 2`, /line 2, the amount is in USDC/],
    [`{"${A}": 1.5,\n "${B}" 2}`, /not valid JSON at line 2/],
    [`{"${A}": 1.5, "design": 2}`, /line 2: .*not a Solana address/],
    [`[{"to": "${A}", "amount": 1, "amount": 9}]`, /one field twice/],
    [`[\n{"to": "${A}", "amount": 1},\n\n{"to": "${B}", "amount": 1, "paid": true}]`, /line 4: .*skipLines "4"/s],
    [`{"mint": "${MINT}", "rows": {"${A}": 1}}`, /line 1: .*this call pays SOL/],
    [`{"due": {"${A}": 1}, "paid": {"${B}": 1}}`, /several lists/],
    [`{"paid": {"${B}": 1}}`, /"paid"/],
    [`{"USDC": {"${B}": 1}}`, /in USDC/],
    ["[".repeat(100_000), /too deep/],
    [`${"[[],".repeat(20_000)}`, /too deep/],
  ])("are refused: %#", async (text, message) => expect(await refusalOf(text)).toMatch(message));

  test("the names in a JSON list are its line 0", async () => {
    const text = `{"paid": {"${A}": 1.5, "${B}": 2}}`;
    expect(await refusalOf(text)).toMatch(/skipLines "0"/);
    expect((await read(text, { skipLines: "0" })).paid).toEqual(BOTH);
  });

  test("a JSON number keeps every digit, and a repeated key every row", async () => {
    const { paid } = await read(`{"${A}": 123456789.123456789, "${A}": 1.125, "${B}": "2,5"}`);
    expect(paid).toEqual([`${A} 123456789.123456789`, `${A} 1.125`, `${B} 2.5`]);
  });

  test.each([
    [`${A},"2,000"\n${B},"1,250.75"`, "1250.75"],
    [`${A}\t2,000\n${B}\t1,250,000`, "1250000"],
    [`${A};2.000\n${B};1.250,75`, "1250.75"],
  ])("another amount shows that a mark groups thousands: %#", async (text, other) => {
    expect((await read(text)).paid).toEqual([`${A} 2000`, `${B} ${other}`]);
  });
});

describe("a workbook", () => {
  const list = (amount) => [
    ["Wallet", "Amount"],
    [A, 1.5],
    [B, amount],
  ];
  const row = (to, cell, attributes = "") =>
    `<row ${attributes}><c t="inlineStr"><is><t>${to}</t></is></c>${cell}</row>`;

  test("is read from its one sheet that holds a list, or from the one named", async () => {
    const notes = [["Read me"], ["Treasury", C]];
    expect((await read(await workbook({ Notes: notes, December: list(2) }))).paid).toEqual(BOTH);
    const two = await workbook({ Notes: notes, November: list(9), "R&D": list(2) });
    expect(await refusalOf(two)).toMatch(/Several sheets hold lists: «November», «R&D»\. .*with sheet/);
    for (const sheet of ["r&d", "3"]) expect((await read(two, { sheet })).paid).toEqual(BOTH);
    expect(await refusalOf(two, { sheet: "May" })).toMatch(/no such sheet.*«Notes»/);
  });

  test.each([
    [{ value: 2, format: "#,##0.00" }, /^Paid .* 2$/],
    [{ value: 2.125, format: "0" }, /^Paid .* 2.125$/],
    [{ value: 2, format: '0.00 "SOL"' }, /^Paid .* 2$/],
    [{ value: 2, format: '0.00 "USDC"' }, /line 3: .*in USDC/],
    [{ value: 2, format: "[$€-407] #,##0.00" }, /line 3: .*in a currency/],
    [{ value: 0.25, format: "0%" }, /line 3: /],
    [{ value: new Date("2026-05-01"), format: "d. mmm" }, /line 3: .*not a number/],
    [{ value: 2, textDecoration: { strikethrough: true } }, /line 3: .*struck through.*skipLines "3"/s],
  ])("heeds the format of %j", async (cell, outcome) => {
    expect(await refusalOf(await workbook({ One: list(cell) }))).toMatch(outcome);
  });

  test.each([
    ["<c><v>1.1000000000000001</v></c>", /^Paid .* 1.1$/],
    ["<c><v>4.1000000000000003E-3</v></c>", /^Paid .* 0.0041$/],
    ["<c><v>123456789.123456789</v></c>", /^Paid .* 123456789.123456789$/],
    ["<c><v>9007199254740993</v></c>", /^Paid .* 9007199254740993$/],
    ["<c><f>0.1+0.2</f><v>0.30000000000000004</v></c>", /^Paid .* 0.30000000000000004$/],
    ["<c><f>1+1</f></c>", /line 2: .*missing/],
    ['<c t="e"><v>#REF!</v></c>', /line 2: .*not a number/],
    ['<c><v>1</v></c><c r="XFD2"><v>1</v></c>', /more than 200 columns/],
  ])("takes %s as it is stored", async (cell, outcome) => {
    expect(await refusalOf(workbookOf(row(A, "<c><v>1</v></c>") + row(B, cell)))).toMatch(outcome);
  });

  test("gives back whatever was typed into it, however its double is printed", () => {
    const property = fc.property(
      fc.bigInt(1n, 10n ** 15n - 1n),
      fc.nat(12),
      fc.constantFrom(16, 17),
      (units, decimals, digits) => {
        const typed = formatAmount(units, decimals);
        const printed = Number(typed)
          .toPrecision(digits)
          .replace(/\.?0*(?=e|$)/, "");
        expect(storedNumber(printed)).toBe(typed);
      },
    );
    fc.assert(property, { seed: 14, numRuns: 2000 });
  });

  test("takes a merged status for each of its rows, and a merged amount for only one", async () => {
    const merged = (amount, status) =>
      workbook({
        One: [
          ["Wallet", "Amount", "Status"],
          [A, amount, status],
          [B, amount.rowSpan ? null : 2, null],
          [C, 3, null],
        ],
      });
    expect(await refusalOf(await merged(1, { value: "PAID", rowSpan: 2 }))).toMatch(/skipLines "2-3"/);
    expect(await refusalOf(await merged({ value: 1, rowSpan: 2 }, null))).toMatch(/line 3: The amount is missing/);
  });

  test("does not pay a hidden row in silence", async () => {
    const bytes = workbookOf(row(A, "<c><v>1.5</v></c>") + row(B, "<c><v>2</v></c>", 'r="1048576" hidden="1"'));
    expect(await refusalOf(bytes)).toMatch(/line 1048576: The row is hidden/);
    expect((await read(bytes, { skipLines: "1048576" })).paid).toEqual([BOTH[0]]);
  });

  test("is refused if it unpacks to too much, whatever size it states", async () => {
    const bytes = workbookOf(row(A, "<c><v>1</v></c>") + " ".repeat(200_000));
    const stating = (size) => {
      const copy = Buffer.from(bytes);
      copy.writeUInt32LE(size, copy.lastIndexOf("PK\x01\x02") + 24);
      return copy;
    };
    expect(await refusalOf(stating(2 ** 30))).toMatch(/unpacks to more than 40 MB/);
    for (const damaged of [stating(1000), bytes.subarray(0, 300), workbookOf("<row>")])
      expect(await refusalOf(damaged)).toMatch(/^INVALID_INPUT: .*damaged/);
  });
});

describe("through a client", async () => {
  const [node, folder] = [await openNode("sandbox"), tempFolder()];
  const purser = await node.start({ PURSER_FILES_DIR: folder });

  test("a workbook is refused, previewed, paid as settled, and is then the same operation as its plain rows", async () => {
    const to = Array.from({ length: 8 }, newAddress);
    const amounts = [1.005, 8.2, 0.0041, 0, 20, 0.5, 9, 1];
    const rows = to.map((address, index) => [address, amounts[index], index === 4 ? "PAID" : null]);
    const sheets = { Old: [[A, 1]], New: [["Wallet", "Amount", "Status"], ...rows] };
    writeFileSync(join(folder, "pay.xlsx"), await workbook(sheets));
    expect(await purser.refusal("batch_transfer", { file: "pay.xlsx" })).toMatch(/«Old», «New»/);
    const call = { file: "pay.xlsx", sheet: "New" };
    expect(await purser.refusal("batch_transfer", call)).toMatch(/line 6: Column 3 «Status» says "paid"/);
    expect(await node.lamports(purser.address)).toBe(100n * SOL);

    const { sample } = await purser.call("batch_transfer", { ...call, skipLines: 6, dryRun: true });
    expect(sample).toEqual([0, 1, 2, 6].map((at) => ({ line: at + 2, to: to[at], amount: String(amounts[at]) })));
    const result = await purser.call("batch_transfer", { ...call, skipLines: "6", ignoreColumns: [3] });
    expect(result).toMatchObject({ status: "confirmed", paid: 6 });
    expect([result.sample, result.warnings.join()]).toEqual([undefined, expect.stringMatching(/zero.*line 5/)]);
    const lamports = [1_005_000_000n, 8_200_000_000n, 4_100_000n, 0n, 0n, SOL / 2n, 9n * SOL, SOL];
    expect(await Promise.all(to.map((address) => node.lamports(address)))).toEqual(lamports);
    const csv = rows.filter(([, amount, status]) => amount && !status).join("\n");
    expect(await purser.call("batch_transfer", { csv })).toMatchObject({ duplicate: true });
  });

  test("a heading is held against the mint's own symbol", async () => {
    const { mint } = await purser.call("create_token", { name: "Dock", symbol: "DOCK", initialSupply: "10" });
    const listIn = (symbol) => ({ csv: `Wallet,Amount (${symbol})\n${B},2`, token: mint });
    expect(await purser.refusal("batch_transfer", listIn("HRB"))).toMatch(/in HRB.*«DOCK»/);
    expect(await node.tokens(B, mint)).toBe(0n);
    const { changes } = await purser.call("batch_transfer", listIn("DOCK"));
    expect(changes).toContainEqual({ owner: B, token: mint, amount: "2" });
    expect(await node.tokens(B, mint)).toBeGreaterThan(0n);
  });
});
