import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { describeAsked } from "../../src/actions/asked.ts";
import { runPiped } from "../support/desktop.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { OFFLINE, startPurser, testEnv } from "../support/purser.ts";

const HOSTILE = '=1+1\u001b[2J\u009b\u202e\n"a",b;@SUM(1)';

const purser = await (await openNode("sandbox")).start();
const to = newAddress();
purser.setPolicy({ limits: { SOL: { perOperation: "2" } } });
const paid = await purser.call("transfer", { to, amount: "1.5" });
await purser.refusal("transfer", { to, amount: "500" });
const { operationId } = await purser.call("transfer", { to, amount: "25" });
// A plugin words its own summary.
await withJournal(purser, async (journal) => {
  const { approval } = (await journal.entry(operationId)).operation;
  await journal.amendRequest(operationId, approval.id, (now) => ({ ...now, summary: HOSTILE }));
});

const log = (...args) => runPiped({ PURSER_HOME: purser.home, RPC_URL: OFFLINE }, ["log", ...args]);
const expectInert = (text) => expect(text.replace(/^\ufeff|\n/g, "")).not.toMatch(/[\p{Cc}\p{Cf}]/u);

test("the table has a line for each operation, refusals included, and says when it is cut short", async () => {
  const { stdout, stderr } = await log();
  // On Node 22, loading node:sqlite would print a warning.
  expect(stderr).toBe("");
  expect(stdout.trimEnd().split("\n").slice(1)).toEqual([
    expect.stringMatching(/needs_approval.*over the limit of 2/),
    expect.stringMatching(`refused.*transfer: amount 500, token SOL, to ${to}.*INSUFFICIENT_FUNDS`),
    expect.stringMatching(`${paid.operationId}  confirmed +sandbox +Send 1.5 SOL to ${to}`),
  ]);
  expectInert(stdout);
  const short = await log("--limit", "1");
  expect(short.stdout).not.toContain("refused");
  expect(short.stderr).toContain("newest 1");
});

test("JSON keeps every character, and counts nothing that was only simulated", async () => {
  const { stdout } = await log("--json");
  expectInert(stdout);
  expect(JSON.parse(stdout)).toMatchObject([
    { status: "needs_approval", summary: HOSTILE, fee: "0", changes: [] },
    { status: "refused", reason: expect.stringContaining("INSUFFICIENT_FUNDS") },
    { status: "confirmed", network: "sandbox", signature: paid.signature, changes: paid.changes },
  ]);
});

test("CSV holds no formula, and amounts stay numbers", async () => {
  const { stdout } = await log("--csv");
  expectInert(stdout);
  expect(parse(stdout, { columns: true, bom: true })).toMatchObject([
    { summary: `'=1+1 [2J "a",b;'@SUM(1)`, solChange: "0" },
    { status: "refused", fee: "0" },
    { solChange: "-1.500005", fee: "0.000005", signatures: paid.signature },
  ]);
});

test("a refusal is logged with no list, memo or secret, and with the caller's text in marks", async () => {
  const secret = "demo-key-0123456789";
  const other = await startPurser({ COINGECKO_DEMO_API_KEY: secret });
  await other.refusal("transfer", { to, amount: "2 pear", token: "pear", memo: "private" });
  await other.refusal("batch_transfer", { csv: `${to},500` });
  await other.refusal("create_token", { name: "Pear", symbol: "a\u202e»b", initialSupply: "0.5", decimals: 0 });
  const { operations } = await other.call("get_operations");
  expect(operations.map(({ summary }) => summary).sort()).toEqual([
    "A call of batch_transfer: token SOL.",
    'A call of create_token: symbol «a"b».',
    `A call of transfer: amount 2 PEAR, token «PEAR», to ${to}.`,
  ]);
  expect(describeAsked("pay", { file: `${secret}${"x".repeat(99)}` })).toMatch(/file «\[redacted]x{29}…»\.$/);
});

test("an empty journal and bad options are said plainly", async () => {
  expect((await runPiped(testEnv(), ["log"])).stdout).toContain("no operations");
  expect((await log("--json", "--csv")).stderr).toContain("cannot be used with");
  expect((await log("--limit", "0")).stderr).toContain("whole number");
});
