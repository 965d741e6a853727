import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSince, parseUntil } from "../../src/core/period.ts";
import { saveMentions } from "../../src/spend/journal/mentions.ts";
import { statusOf } from "../../src/spend/journal/records.ts";
import { saveOperation } from "../../src/spend/journal/rows.ts";
import { JOURNAL_STATUSES } from "../../src/spend/outcome.ts";
import { csvOf, newRows } from "../payments/batch-support.ts";
import { runPiped } from "../support/desktop.ts";
import { journalSettings } from "../support/journal.ts";
import { createMint } from "../support/mints.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { testEnv } from "../support/purser.ts";

const node = await openNode("sandbox");
const purser = await node.start(await journalSettings());
const [shop, rows] = [newAddress(), newRows(70)];
const mint = await createMint(node, purser.wallet);
await mint.give(purser.address, 100_000_000n);
const paid = await purser.call("transfer", { to: shop, amount: "2.5", token: mint.address });
const payout = await purser.call("batch_transfer", { csv: `${csvOf(rows)}\n${shop},1` });
await purser.call("transfer", { to: newAddress(), amount: "0.1", memo: shop });
await purser.refusal("transfer", { to: shop, amount: "500" });

const find = async (filter) => (await purser.call("get_operations", filter)).operations;
const log = (...args) => runPiped(purser.env, ["log", ...args]);

test("get_operations finds payments by counterparty, token, status and date, down to a payout's row", async () => {
  expect(await find({ counterparty: shop })).toMatchObject([
    { status: "refused", payments: [] },
    { operationId: payout.operationId, payments: [{ to: shop, token: "SOL", amount: "1", status: "confirmed" }] },
    { payments: [{ to: shop, token: mint.address, amount: "2.5", signature: paid.signature }] },
  ]);
  expect(await find({ token: mint.address })).toMatchObject([{ operationId: paid.operationId }]);
  expect(await find({ counterparty: shop, token: "sol", status: "confirmed" })).toHaveLength(1);
  const [{ time }] = await find({ operationId: paid.operationId });
  expect(await find({ until: time })).toHaveLength(1);
  expect(await find({ since: time.slice(0, 10), until: "2999-01-01" })).toHaveLength(4);
  for (const bad of [
    { since: "yesterday" },
    { since: "2026-02-30" },
    { since: "2026-02-02", until: "2026-02-01" },
    { token: "DOGE" },
    { before: "x" },
  ])
    expect(await purser.refusal("get_operations", bad)).toContain("INVALID_INPUT");
});

test("operations and an operation's payments are paged to the end", async () => {
  async function pages(filter) {
    const all = [await purser.call("get_operations", filter)];
    while (all.at(-1).nextBefore)
      all.push(await purser.call("get_operations", { ...filter, before: all.at(-1).nextBefore }));
    return all.flatMap(({ operations }) => operations);
  }
  expect(await pages({ limit: 3 })).toEqual(await find({}));
  const payments = (await pages({ operationId: payout.operationId, limit: 20 })).flatMap((one) => one.payments);
  expect(payments.map(({ to }) => to)).toEqual([...rows.map(({ to }) => to), shop]);
});

test("purser log takes the same filters, and gives a row for each payment", async () => {
  const table = async (...args) => parse((await log("--csv", ...args)).stdout, { columns: true, bom: true });
  expect(await table("--payments")).toHaveLength(73);
  expect(await table("--payments", "--counterparty", shop, "--token", "sol")).toMatchObject([
    { operationId: payout.operationId, to: shop, amount: "1", status: "confirmed" },
  ]);
  expect(await table("--status", "refused")).toHaveLength(1);
  expect(JSON.parse((await log("--json", "--until", "2020-01-01")).stdout)).toEqual([]);
  expect(await log("--since", "soon")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--since: This is not a date"),
  });
});

test("a day ends at midnight UTC, and an offset is honoured", () => {
  expect(parseUntil("2026-11-30")).toBe(parseSince("2026-12-01"));
  expect(parseSince("2026-12-01T02:00+02:00")).toBe(parseSince("2026-12-01T00:00:00"));
});

test("any mix of filters, paged, gives what reading every operation gives", async () => {
  const [payees, tokens] = [
    [shop, newAddress(), newAddress()],
    ["SOL", mint.address],
  ];
  const one = fc.record({
    to: fc.constantFrom(...payees),
    token: fc.constantFrom(...tokens),
    wallet: fc.constantFrom("a", "b"),
    createdAt: fc.integer({ min: 1, max: 20 }),
    state: fc.constantFrom("confirmed", "active", "awaiting", "approved", "refused"),
    approval: fc.record({ expiresAt: fc.constantFrom(1, Date.now() + 1e6) }),
  });
  const made = fc.sample(one, { seed: 3, numRuns: 120 }).map((fields, index) => {
    return {
      ...fields,
      id: `${index}`,
      cluster: "c",
      network: "sandbox",
      tool: "t",
      fingerprint: "f",
      revision: 0,
      summary: "",
      details: {},
    };
  });
  const filters = fc.record(
    {
      counterparty: fc.constantFrom(...payees),
      token: fc.constantFrom(...tokens),
      status: fc.constantFrom(...JOURNAL_STATUSES),
      scope: fc.constant({ cluster: "c", wallet: "a" }),
      start: fc.nat(12),
      end: fc.integer({ min: 8, max: 22 }),
    },
    { requiredKeys: [] },
  );
  await withJournal({ env: testEnv(await journalSettings()) }, async (journal) => {
    await journal.write(async (query) => {
      for (const operation of made) await saveMentions(query, await saveOperation(query, operation), [operation]);
    });
    const agrees = fc.asyncProperty(filters, async (filter) => {
      const { start = 0, end = 99 } = filter;
      const expected = made.filter((each) => {
        const { counterparty = each.to, token = each.token, status = statusOf(each), scope = each } = filter;
        const isInPeriod = each.createdAt >= start && each.createdAt < end;
        return (
          isInPeriod &&
          counterparty === each.to &&
          token === each.token &&
          status === statusOf(each) &&
          scope.wallet === each.wallet
        );
      });
      const pages = [await journal.search({ ...filter, limit: 15 })];
      while (pages.at(-1).nextBefore)
        pages.push(await journal.search({ ...filter, limit: 15, before: pages.at(-1).nextBefore }));
      expect(pages.flatMap(({ found }) => found.map(({ operation }) => operation.id))).toEqual(
        expected.sort((a, b) => b.createdAt - a.createdAt || b.id - a.id).map(({ id }) => id),
      );
    });
    await fc.assert(agrees, { seed: 5, numRuns: 80 });
  });
});

test("a signing call is logged when it is malformed or a guardrail stops it, without any secret, and a dry run is not", async () => {
  const guardrails = [{ name: "hours", input: ({ memo }) => void (memo === "late" && expect.unreachable("Closed")) }];
  const other = await node.start(await journalSettings(), { extensions: { guardrails } });
  await other.refusal("transfer", { to: shop, amount: "lots" });
  await other.refusal("transfer", { to: shop, amount: "lots", dryRun: true });
  await other.refusal("transfer", { to: shop, amount: 2, memo: "late" });
  await other.refusal("transfer", { to: other.env.SOLANA_PRIVATE_KEY, amount: "1" });
  await other.refusal("get_balance", { token: "no such" });
  expect((await other.call("get_operations")).operations).toMatchObject([
    { status: "refused", summary: "A call of transfer.", message: expect.stringContaining("secret key") },
    { summary: `A call of transfer: amount 2, to ${shop}.`, message: expect.stringContaining("guardrail hours") },
    { summary: `A call of transfer: amount «lots», to ${shop}.`, message: expect.stringContaining("INVALID_INPUT") },
  ]);
});
