import { stringify } from "csv-stringify/sync";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatSol } from "../../src/core/amounts.ts";
import { A, B, C, MINT, read, refusalOf } from "./batch-list-support.ts";

const BOTH = [`${A} 1.5`, `${B} 2`];
const withColumn = (heading, first, second) => `Wallet,Amount,${heading}\n${A},1.5,${first}\n${B},2,${second}`;

describe("a column", () => {
  test.each([
    ["Status", "", "PAID"],
    ["Payment status", "pending", "Sent 12/01"],
    ["status", "unpaid", "on_hold"],
    ["Status", "Approved", "Pending"],
    ["Status", "ready", ""],
    ["Statut", "", "réglé"],
    ["State", "open", "done"],
    ["Paid?", "FALSE", "TRUE"],
    ["paid", "", "✓"],
    ["Date paid", "", "2024-01-05"],
    ["Payment date", "", "2024-01-05"],
    ["Pay on", "2024-01-05", "2099-01-05"],
    ["Date", "2024-01-05", "05.01.2099"],
    ["Already received", "0", "2"],
    ["Tx hash", "", "abc"],
    ["Link", "", `https://solscan.io/tx/${A}${B}`],
    ["Approved", "yes", "no"],
    ["Approved by", "Finance", ""],
    ["KYC", "passed", "pending"],
    ["Exclude", "0", "1"],
    ["lockup_date", "", "2027-06-01T00:00:00Z"],
    ["Vesting months", "0", "12"],
    ["unlockTime", "", "1900000000"],
    ["Network", "Solana", "Ethereum"],
    ["Deduction", "0", "0.5"],
    ["Notes", "thanks", "DO NOT PAY"],
    ["Notes", "to be paid in full", "invoice 12 was paid"],
    ["Notes", "Done the logo", "paid by Design"],
    ["Notes", "Completed 3 tasks", "Sent 3 Dec"],
    ["Notes", "", "skip this one"],
    ["Explorer", "", "https://example.org/tx/5xY7"],
    ["Send?", "yes", "no"],
    ["Invoice received", "yes", "no"],
    ["Stage", "Open", "In Review"],
    ["start_time", "1700000000", "4000000000"],
    ["Date", "1 March 2024", "March 1 2099"],
    ["Comment", "paid ads", "wait for the invoice"],
    ["Name", "Design", "Ops (left)"],
    ["", "rent", "already sent"],
  ])("%s with %j and %j stops the second row, and either argument settles it", async (...column) => {
    const list = withColumn(...column);
    expect(await refusalOf(list)).toMatch(/1 bad row:\n- line 3: Column 3.*ignoreColumns \["3"\].*skipLines "3"/s);
    expect(await read(list, { skipLines: "3" })).toEqual({
      paid: [BOTH[0]],
      warnings: ["Left out by skipLines: line 3."],
    });
    expect((await read(list, { ignoreColumns: ["3"] })).paid).toEqual(BOTH);
  });

  test.each([
    ["Tila", "avoin", "maksettu"],
    ["Checked", "x", ""],
    ["Pay this month", "yes", "no"],
    ["Flag", "1", "0"],
    ["", "yes", "no"],
    ["Backup", C, C],
  ])("%j with %j and %j is not understood", async (...column) => {
    expect(await refusalOf(withColumn(...column))).toMatch(/not understood: 3.*ignoreColumns \["3"\]/);
    expect((await read(withColumn(...column), { ignoreColumns: [column[0] || "C"] })).paid).toEqual(BOTH);
  });

  test.each([
    ["Name", "Paid Media Ltd", "Total Design"],
    ["E-mail", "paid@example.org", "left@example.org"],
    ["Discord", "hold#1234", "done.x"],
    ["Invoice no.", "INV-7", "INV-8"],
    ["Country", "NO", "SI"],
    ["Status", "unpaid", "To pay"],
    ["Status", "", ""],
    ["Paid", "no", "0.00"],
    ["Approved", "Yes", "✅"],
    ["Due date", "2099-01-01", "2099-02-01"],
    ["Description", "Paid leave", "Not yet paid"],
    ["Saaja", "Design Studio", "ops@example.org"],
    ["Tasks completed", "4", "7"],
    ["Paid for", "logo", "hosting"],
    ["Payment due", "2099-01-01", ""],
    ["Referrer", C, C],
    ["Network", "mainnet", "mainnet-beta"],
    ["Division", "north", "south"],
    ["Expense", "travel", "food"],
  ])("%s with %j and %j is harmless", async (...column) => {
    expect((await read(withColumn(...column))).paid).toEqual(BOTH);
  });

  test("is chosen by heading, number or letter", async () => {
    const list = `Old wallet,New wallet,Gross amount,Net pay\n${C},${A},3,1.5\n${C},${B},4,2`;
    expect(await refusalOf(list)).toMatch(/1 «Old wallet», 2 «New wallet».*addressColumn/);
    expect(await refusalOf(list, { addressColumn: "2" })).toMatch(/3 «Gross amount», 4 «Net pay».*amountColumn/);
    for (const [addressColumn, amountColumn] of [
      ["new WALLET", "Net pay"],
      ["2", "4"],
      ["B", "d"],
    ])
      expect(await read(list, { addressColumn, amountColumn })).toEqual({ paid: BOTH, warnings: [] });
    expect(await refusalOf(list, { amountColumn: "Nett" })).toMatch(/amountColumn: .*no column «Nett».*1 to 4/);
    expect(await refusalOf(list, { ignoreColumns: ["5"] })).toMatch(/ignoreColumns: .*no column/);
    expect(await refusalOf(`Wallet,Amount paid\n${A},1`)).toMatch(/may not be due now.*amountColumn/);
  });

  test("that is ignored does not hide an amount that a comma split", async () => {
    const list = `Wallet,Amount,Status\n${A},1,500,\n${B},0,5,`;
    expect(await refusalOf(list, { ignoreColumns: ["Status"] })).toMatch(/lines 2-3: .*split the amount/);
  });

  test.each(["Account,Token Account,Quantity,Percentage", "owner,token_account,amount,share"])(
    "of token accounts in a holder export (%s) is not a currency",
    async (header) => {
      const list = `${header}\n${A},${C},1.5,42.86%\n${B},${MINT},2,57.14`;
      expect((await read(list, { token: MINT })).paid).toEqual(BOTH);
    },
  );
});

describe("the token", () => {
  test.each(["HRB", "hrb", "$HRB", "HRB amount", "Amount (HRB)", "amount_hrb", "Amount in Hrb", "AMOUNT [HRB]"])(
    "in the heading %s must be the call's",
    async (heading) => {
      const list = `Wallet,${heading}\n${A},1.5\n${B},2`;
      expect(await refusalOf(list)).toMatch(/in HRB, and this call pays SOL.*which is it\? Name it in token/);
      expect(await refusalOf(list, { token: MINT, symbol: "DOCK" })).toMatch(/in HRB.*symbol is «DOCK»/);
      expect(await read(list, { token: MINT, symbol: "$hrb" })).toMatchObject({ paid: BOTH });
      expect((await read(list, { skipLines: "1" })).paid).toEqual(BOTH);
    },
  );

  test.each(["Final amount", "AMOUNT", "Amount (net)", "Q4 payout", "DEC PAY", "Grant", "Palkka", "Amount (SOL)"])(
    "is not named by %s",
    async (heading) => expect((await read(`Wallet,${heading}\n${A},1.5\n${B},2`)).paid).toEqual(BOTH),
  );

  test.each([
    ["address,amount_base_units", /in BASE UNITS/],
    ["address,amountBaseUnits", /in BASE UNITS/],
    ["address,Amount (smallest unit)", /in BASE UNITS/],
    ["address,raw_amount", /in RAW/],
    ["address,Amount (000s)", /in THOUSANDS/],
    ["address,Allocation %", /in %/],
    ["All amounts in lamports\naddress,amount", /in LAMPORTS/],
    ["Amounts in USD\naddress,amount", /in USD/],
    ["HRB airdrop\naddress,amount", /in HRB/],
    ["address,amount\n,HRB", /in HRB/],
    ["Wallet,HARBOR", /in HARBOR/],
    ["Token: HRB\naddress,amount", /in HRB/],
    [`Mint,${C}\naddress,amount`, new RegExp(`in ${C}`)],
  ])("is not what %j counts", async (top, unit) => {
    expect(await refusalOf(`${top}\n${A},40`, { token: MINT, symbol: "DOCK" })).toMatch(unit);
  });

  test("that a note or a later title asks for is heeded, and a firm's name is not one", async () => {
    expect(await refusalOf(withColumn("Notes", "", "pay in USDC"))).toMatch(/line 3: .*in USDC/);
    expect(await refusalOf(`${A},1.5\nHRB payouts\n${B},2`)).toMatch(/line 2, the amount is in HRB/);
    expect((await read(`ACME payouts in DECEMBER\n${A},1.5\nDAO payouts\n${B},2`)).paid).toEqual(BOTH);
  });

  test("left empty means SOL", async () => {
    const list = `token_address,receiver,amount\n${MINT},${A},1.5\n,${B},2`;
    expect(await refusalOf(list, { token: MINT })).toMatch(/line 3: The token is left empty.*skipLines "3"/s);
    expect((await read(list, { skipLines: "2" })).paid).toEqual([BOTH[1]]);
    expect(await refusalOf(list, { token: MINT, skipLines: "2" })).toMatch(/line 3: The token is left empty/);
    expect(await refusalOf(withColumn("decimals", 6, 6), { token: MINT })).toMatch(/base units/);
  });

  test.each([
    ["USDC payouts\nWallet,Amount", /line 5, the amount is in USDC.*skipLines "5-7"/],
    ["HRB payouts\nWallet,Amount", /line 5, the amount is in HRB.*skipLines "5-7"/],
    ["\nWallet,Amount (USDC)", /line 6: A second list starts here/],
    ["\nAmount,Wallet", /line 6: A second list starts here/],
    ["Already paid\nWallet,Amount", /line 5: This line says "already paid"/],
  ])("of a second block under %j is not taken for the first's", async (top, message) => {
    const list = `SOL payouts\nWallet,Amount\n${A},1.5\n\n${top}\n${B},2`;
    expect(await refusalOf(list)).toMatch(message);
    expect((await read(list, { skipLines: "5-7" })).paid).toEqual([BOTH[0]]);
  });
});

describe("a line", () => {
  const named = (last) => `Name,Wallet,Amount\nDesign,${A},1.5\nOps,${B},2\n${last}`;

  test.each([
    `Total,${A},3.5`,
    `GRAND TOTAL:,${C},9`,
    `Total to fund,${C},3.5`,
    `Team total,${C},3.50`,
    `#moved,${C},1`,
  ])("%s is refused", async (line) => {
    expect(await refusalOf(named(line))).toMatch(/line 4: .*(total|comment).*ignoreColumns.*skipLines "4"/s);
    expect((await read(named(line), { skipLines: "4" })).paid).toEqual(BOTH);
    expect((await read(named(line), { ignoreColumns: ["Name"] })).paid).toHaveLength(3);
  });

  test.each([
    named(`# left - do not pay,${C},2.5`),
    named(`// moved,${C},2.5`),
    `${A},1.5\n${B},2\n\n#${C},2.5`,
    `${A} 1.5\n${B} 2\n\n# ${C} 2.5`,
    named(`Gone,${C},0`),
    named(`Gone,${C},0.00`),
    `${A};1,5\n${B};2\n\n${C};0,00 SOL`,
  ])("that is commented out or zero is named, and the rest paid: %#", async (list) => {
    expect(await read(list)).toEqual({ paid: BOTH, warnings: [expect.stringMatching(/paid: line 4\./)] });
  });

  test("with a total's label in front is named, although it shifts the columns", async () => {
    expect(await refusalOf(`${A},1.5\n${B},2.5\nTotal,${A},4`)).toMatch(/line 3: .*labelled as a total/);
  });

  test("above the header is never a payment in silence", async () => {
    expect(await refusalOf(`${C},1\nWallet,Amount\n${A},1.5`)).toMatch(/line 2: A second list starts here/);
    expect(await refusalOf(`DRAFT - do not pay\nWallet,Amount\n${A},1.5`)).toMatch(/line 1: .*"do not pay"/);
  });

  test("may be skipped although the total counts it, but skipLines must name something", async () => {
    expect((await read(named(`Gone,${C},1\nTotal,,4.5`), { skipLines: " 4 " })).paid).toEqual(BOTH);
    expect(await refusalOf(named(""), { skipLines: "2,9" })).toMatch(/names 9, where the list has nothing/);
    expect(await refusalOf(named(""), { skipLines: "last" })).toMatch(/not a list of line numbers/);
    expect(await refusalOf(named(""), { skipLines: "2-3" })).toMatch(/no rows to pay/);
  });
});

test.each([
  ["1.250,75", "1.500"],
  ["0,5", "1.500"],
  ["1.250.000", "1.500"],
  ["1,250.75", "2,000", "0,5"],
  ["0,5", "2,000", "1,250.75"],
])("leaving out the row with %s does not settle what %s means", async (left, ...kept) => {
  const rest = kept.map((amount) => `${B}\t${amount}`).join("\n");
  expect(await refusalOf(`${A}\t${left}\n${rest}`, { skipLines: "1" })).toMatch(/line 2: .*ambiguous/);
  expect(await refusalOf(`# ${A}\t${left}\n${rest}`)).toMatch(/line 2: .*ambiguous/);
});

test("a value beside a JSON list is not paid once for each entry", async () => {
  expect(await refusalOf(`{"address": "${A}", "amount": 1.5, "tags": ["a", "b"]}`)).toMatch(/recipient once/);
  const payments = `[{"address": "${A}", "value": 1.5}, {"address": "${B}", "value": 2}]`;
  const withSum = `{"amount": 3.5, "payments": ${payments}}`;
  for (const list of [withSum, `{"total": 10, "recipients": ["${A}", "${B}"]}`])
    expect(await refusalOf(list)).toMatch(/may be a total.*amountColumn/);
  expect((await read(withSum, { amountColumn: "value" })).paid).toEqual(BOTH);
  const each = await read(`{"amount": 2, "recipients": ["${A}", "${B}"]}`, { amountColumn: "amount" });
  expect(each.paid).toEqual([`${A} 2`, `${B} 2`]);
});

test("naming the amount's column does not pass over decimals or a chain's number", async () => {
  expect(await refusalOf(withColumn("decimals", 6, 6), { amountColumn: "Amount" })).toMatch(/base units/);
  expect(await refusalOf(withColumn("chainId", 1, 1), { amountColumn: "Amount" })).toMatch(/does not say Solana/);
});

test.each([
  [`Wallet,HRB,Paid\n${A},1.5,\n${B},2,2024-01-05`, "1"],
  [`[\n{"to": "${A}", "HRB": 1.5},\n{"to": "${B}", "HRB": 2, "lockup": 12}]`, "0"],
])("a header that is left out still says which rows are not due: %#", async (list, header) => {
  const choices = { skipLines: header, amountColumn: "2" };
  expect(await refusalOf(list, choices)).toMatch(/line 3: Column 3/);
  expect((await read(list, { ...choices, skipLines: `${header},3` })).paid).toEqual([BOTH[0]]);
});

test.each([
  `{"lamports": {"${A}": 5}}`,
  `{"amounts_in_lamports": {"${A}": 5}}`,
  `{"rawAmounts": {"${A}": 5}}`,
  `Unit: lamports\n${A},5`,
  `Base units\n${A},5`,
])("a title that names a fraction of a token is heeded without an `in`: %#", async (list) => {
  expect(await refusalOf(list)).toMatch(/amount is in (LAMPORTS|RAW|BASE UNITS)/);
});

test("a decorated list pays what the clean list pays, or is refused", async () => {
  const cellsOf = (...cells) => fc.constantFrom(...cells);
  const columns = {
    Name: ["Design", "Ops 2", "Total Quality", "#design"],
    "E-mail": ["a@example.org", ""],
    Id: ["7", "1001"],
    Notes: ["", "thanks", "3 hours, 20 each", 'the "big" one'],
    Status: ["", "unpaid"],
    "Amount (USD)": ["300", "1,250.50"],
    Date: ["2024-03-01", "1.3.2024"],
    Referrer: ["", C],
  };
  // Each has an address and an amount, and none is to be paid.
  const decoy = cellsOf(
    { Name: "Total" },
    { Name: "Ops (cancelled)" },
    { Status: "PAID" },
    { Notes: "do not pay" },
    { Amount: "0" },
  );
  const line = cellsOf(
    [],
    ["Design team"],
    ["Checked on 3 March"],
    ["Payouts", "March 2024"],
    ["---"],
    ["Rate", "150"],
  );
  const payment = fc.record({
    Wallet: cellsOf(A, B),
    Amount: fc.bigInt(1n, 10n ** 13n).map(formatSol),
    extra: fc.record(Object.fromEntries(Object.entries(columns).map(([name, cells]) => [name, cellsOf(...cells)]))),
    after: fc.option(fc.oneof(line, line, decoy), { freq: 2 }),
  });
  const headings = fc
    .subarray(Object.keys(columns))
    .chain((extra) => fc.shuffledSubarray([...extra, "Wallet", "Amount"], { minLength: extra.length + 2 }));
  const outcomes = { paid: 0, refused: 0 };
  const parts = [fc.array(payment, { minLength: 1, maxLength: 4 }), headings, fc.array(line, { maxLength: 2 })];
  const property = fc.asyncProperty(
    ...parts,
    fc.boolean(),
    cellsOf(",", "\t", ";"),
    async (rows, header, titles, hasTotal, delimiter) => {
      const cells = (row) => header.map((heading) => row[heading] ?? "");
      const decorate = (after) => {
        if (Array.isArray(after)) return [after];
        return after && header.includes(Object.keys(after)[0]) ? [cells({ Wallet: C, Amount: "5", ...after })] : [];
      };
      const sum = formatSol(rows.reduce((total, { Amount }) => total + BigInt(Math.round(Amount * 1e9)), 0n));
      const records = [
        ...titles,
        header,
        ...rows.flatMap((row) => [cells({ ...row, ...row.extra }), ...decorate(row.after)]),
        ...(hasTotal ? [cells({ Wallet: "Total", Amount: sum })] : []),
      ];
      const result = await read(stringify(records, { delimiter })).catch((error) => error);
      outcomes[result.paid ? "paid" : "refused"]++;
      if (result.paid) expect(result.paid).toEqual(rows.map(({ Wallet, Amount }) => `${Wallet} ${Amount}`));
      else expect(result.code).toBe("INVALID_INPUT");
    },
  );
  await fc.assert(property, { seed: 14, numRuns: 600 });
  expect(Math.min(outcomes.paid, outcomes.refused)).toBeGreaterThan(100);
});
