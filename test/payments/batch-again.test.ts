import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { PublicKey } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { signerFromSeed } from "../../src/spend/signer.ts";
import { snsAddress } from "../../src/tools/names/sns.ts";
import { skipAhead } from "../support/clock.ts";
import { journalSettings } from "../support/journal.ts";
import { openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner, withJournal } from "../support/owner.ts";
import { startRelay } from "../support/relay.ts";
import { csvOf, each, newRows, timesPaid } from "./batch-support.ts";

const [HOUR, DAY] = [3_600_000, 86_400_000];
const node = await openNode("sandbox");

/** `signing.left` is how many more transactions the wallet will sign before it is unplugged. It first waits for `signing.gate`. */
async function start(options) {
  const [wallet, signing] = [node.newWallet(), { left: Number.POSITIVE_INFINITY }];
  const { address, sign } = signerFromSeed(wallet.secretKey.subarray(0, 32));
  const signer = {
    address,
    async sign(message) {
      await signing.gate?.();
      if (signing.left-- > 0) return sign(message);
      await new Promise((resolve) => setTimeout(resolve, 200));
      throw new Error("unplugged");
    },
  };
  const purser = await node.start(
    { SOLANA_PRIVATE_KEY: "", ...(await journalSettings()) },
    { wallet, extensions: { signer }, ...options },
  );
  const pay = (rows, more) => purser.call("batch_transfer", { csv: csvOf(rows), ...more });
  async function payFirstTwenty(rows, more) {
    signing.left = 1;
    const result = await pay(rows, more);
    expect(result).toMatchObject({ status: "expired", paid: 20 });
    signing.left = Number.POSITIVE_INFINITY;
    return result;
  }
  return { ...purser, pay, payFirstTwenty, signing };
}

function register(label, owner) {
  const data = Buffer.concat([Buffer.alloc(32), new PublicKey(owner).toBuffer(), Buffer.alloc(32)]);
  node.setAccount(snsAddress(label), { lamports: SOL, owner: "namesLPneVptA9Z5rqUDD9tMTWEJwofgaYwp8cawRkX", data });
}

describe("limits", () => {
  test("a list is one operation, and is put to the owner once", async () => {
    const [questions, rows] = [[], newRows(100)];
    const prepare = (client) =>
      client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
        questions.push(params.message);
        return { action: "accept", content: { approve: true } };
      });
    const { pay, setPolicy } = await start({ capabilities: { elicitation: {} }, prepare });
    const limits = { SOL: { perOperation: "0.05" } };
    setPolicy({ limits, overLimit: "refuse" });
    await expect(pay(rows)).rejects.toThrow(/^POLICY_REFUSED: It takes 0.10002995 SOL/);
    setPolicy({ limits });
    expect(await pay(rows)).toMatchObject({ status: "confirmed", paid: 100 });
    expect(questions).toEqual([expect.stringMatching(/Pay 100 rows: 0.10000495 SOL.*And 80 more;/s)]);
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
  });

  test("what is left after an interruption still counts with what was paid", async () => {
    const [purser, rows] = [await start(), newRows(40)];
    purser.setPolicy({ limits: { SOL: { perOperation: "0.03" } } });
    const { operationId } = await purser.pay(rows);
    expect((await decideAsOwner(purser, operationId)).sheet.payments).toHaveLength(40);
    await purser.payFirstTwenty(rows);
    expect(await purser.pay(rows)).toMatchObject({ status: "needs_approval", operationId, paid: 20, unpaid: 20 });
    expect((await decideAsOwner(purser, operationId)).sheet.payments).toHaveLength(20);
    expect(await purser.pay(rows)).toMatchObject({ status: "confirmed", paid: 40 });
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
  });
});

describe("the same list again", () => {
  test.each([
    [5, undefined],
    [90, "k"],
  ])("pays only the rest, %i days later (key: %s)", async (days, idempotencyKey) => {
    const [{ pay, payFirstTwenty }, rows] = [await start(), newRows(50)];
    const first = await payFirstTwenty(rows, { idempotencyKey });
    expect(first).toMatchObject({
      unpaidLines: "21-50",
      message: expect.stringMatching(/stopped early: The signer failed \(unplugged\)/),
    });
    skipAhead(days * DAY);
    expect(await pay(rows, { idempotencyKey })).toMatchObject({
      status: "confirmed",
      operationId: first.operationId,
      paid: 50,
    });
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
  });

  test("months later with no key may be the rest or the next round, so it asks", async () => {
    const [purser, rows] = [await start(), newRows(30)];
    const { operationId } = await purser.payFirstTwenty(rows);
    skipAhead(90 * DAY);
    const asked = await purser.pay(rows);
    expect(asked).toMatchObject({ status: "needs_approval", message: expect.stringContaining(`"${operationId}"`) });
    await decideAsOwner(purser, asked.operationId);
    expect(await purser.pay(rows)).toMatchObject({ status: "confirmed", paid: 30 });
    skipAhead(31 * DAY);
    expect(await purser.pay(rows)).toMatchObject({ status: "confirmed", warnings: [] });
    expect(await timesPaid(node, rows)).toEqual(rows.map((_, index) => (index < 20 ? 3 : 2)));
  });

  test("after only a part of its rest was paid carries on, and days later asks", async () => {
    const [{ pay, payFirstTwenty }, rows] = [await start(), newRows(30)];
    const { operationId } = await payFirstTwenty(rows);
    await pay(rows.slice(20, 21), { skipPaidSince: operationId });
    expect(await pay(rows, { dryRun: true })).toMatchObject({ operationId });
    skipAhead(7 * DAY);
    expect(await pay(rows)).toMatchObject({ status: "needs_approval" });
    expect(await timesPaid(node, rows)).toEqual([...Array(21).fill(1), ...Array(9).fill(0)]);
  });

  test("once it was paid in full, does not hold back next week's longer list", async () => {
    const [purser, rows] = [await start(), newRows(31)];
    await purser.payFirstTwenty(rows.slice(0, 30), { idempotencyKey: "week 1" });
    skipAhead(7 * DAY);
    const second = () => purser.pay(rows.slice(0, 30), { idempotencyKey: "week 2" });
    await decideAsOwner(purser, (await second()).operationId);
    await second();
    skipAhead(7 * DAY);
    expect(await purser.pay(rows, { idempotencyKey: "week 3" })).toMatchObject({ status: "confirmed", paid: 31 });
  });

  test("is held for 12 hours after a stray repeat, and no longer", async () => {
    const [{ pay }, rows] = [await start(), newRows(3)];
    await pay(rows, { idempotencyKey: "first" });
    skipAhead(HOUR);
    await pay(rows);
    for (const status of ["needs_approval", "confirmed"]) {
      skipAhead(8 * HOUR);
      expect(await pay(rows, { idempotencyKey: status })).toMatchObject({ status });
    }
  });

  test("a month after an edited list finished it pays every row", async () => {
    const [{ pay, payFirstTwenty }, rows] = [await start(), newRows(31)];
    const payroll = rows.slice(0, 30);
    const { operationId } = await payFirstTwenty(payroll);
    await pay(rows, { skipPaidSince: operationId });
    skipAhead(31 * DAY);
    expect(await pay(payroll)).toMatchObject({ status: "confirmed", paid: 30 });
    expect(await timesPaid(node, payroll)).toEqual(each(payroll, 2));
  });

  test("after an edited list paid its rest is a new operation, which asks", async () => {
    const [{ pay, payFirstTwenty }, rows] = [await start(), newRows(30)];
    await payFirstTwenty(rows);
    await pay(rows.slice(20));
    expect(await pay(rows)).toMatchObject({ paid: 0, message: expect.stringMatching(/already paid 30 rows/) });
  });

  test("is paid again under a new key, unless that gets round a question to the owner", async () => {
    const [{ pay }, rows] = [await start(), newRows(3)];
    await pay(rows);
    expect(await pay(rows, { idempotencyKey: "again" })).toMatchObject({ status: "confirmed" });
    skipAhead(HOUR);
    expect(await pay(rows)).toMatchObject({ status: "needs_approval" });
    expect(await pay(rows, { idempotencyKey: "round it" })).toMatchObject({ status: "needs_approval" });
    expect(await timesPaid(node, rows)).toEqual(each(rows, 2));
  });

  test("under a new key that was refused while it ran, asks", async () => {
    const [{ pay, signing }, rows] = [await start(), newRows(5)];
    let refusal;
    signing.gate = async () => {
      signing.gate = undefined;
      refusal = await pay(rows, { idempotencyKey: "retry" }).catch((error) => error.message);
    };
    const { operationId } = await pay(rows);
    expect(refusal).toMatch(`send this list with skipPaidSince: "${operationId}"`);
    expect(await pay(rows, { idempotencyKey: "retry" })).toMatchObject({ status: "needs_approval" });
    await expect(pay(rows, { skipPaidSince: operationId })).rejects.toThrow(/none is left/);
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
  });

  test("under a new key asks until a caller has had its outcome", async () => {
    const [relay, list, cancel] = [await startRelay(node), { csv: csvOf(newRows(5)) }, new AbortController()];
    const purser = await node.start({ RPC_URL: relay.url, PURSER_HOME: undefined, ...(await journalSettings()) });
    relay.fault = ({ method }) => void (method === "sendTransaction" && cancel.abort());
    await expect(purser.call("batch_transfer", list, { signal: cancel.signal })).rejects.toThrow(/abort/i);
    const state = () => withJournal(purser, async (journal) => (await journal.entries(1))[0].operation.state);
    await expect.poll(state, { timeout: 60_000 }).toBe("confirmed");
    skipAhead(20 * HOUR);
    const again = (idempotencyKey) => purser.call("batch_transfer", { ...list, idempotencyKey });
    expect(await again("retry")).toMatchObject({ status: "needs_approval" });
    await purser.call("get_operations");
    expect(await again("next round")).toMatchObject({ status: "confirmed" });
  });

  test("once it is paid, needs a new key or the owner for six days", async () => {
    const [{ pay }, rows] = [await start(), newRows(25)];
    await pay(rows, { idempotencyKey: "first" });
    skipAhead(3 * DAY);
    expect(await pay(rows, { idempotencyKey: "first" })).toMatchObject({ duplicate: true, paid: 25 });
    expect(await pay(rows)).toMatchObject({ status: "needs_approval", paid: 0 });
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
    skipAhead(DAY);
    expect((await pay(rows, { idempotencyKey: "second" })).warnings.join()).toMatch(/already paid 25 rows/);
    skipAhead(7 * DAY);
    expect(await pay(rows)).toMatchObject({ status: "confirmed", warnings: [] });
    expect(await timesPaid(node, rows)).toEqual(each(rows, 3));
  });

  test("with a new key, while it is unfinished, asks", async () => {
    const [{ pay, payFirstTwenty }, rows] = [await start(), newRows(30)];
    await payFirstTwenty(rows, { idempotencyKey: "first" });
    skipAhead(14 * DAY);
    expect(await pay(rows, { idempotencyKey: "second" })).toMatchObject({ status: "needs_approval" });
  });
});

describe("an edited list", () => {
  test("asks before paying rows again, and can leave them out", async () => {
    const [{ pay, payFirstTwenty }, rows] = [await start(), newRows(70)];
    const { operationId } = await payFirstTwenty(rows.slice(0, 60));
    const edited = rows.toReversed();
    expect((await pay(edited, { dryRun: true })).warnings.join()).toMatch(
      /includes them again: lines 51-70.*need the owner's approval/,
    );
    expect(await pay(edited)).toMatchObject({
      status: "needs_approval",
      message: expect.stringContaining(`skipPaidSince: "${operationId}"`),
    });

    const skipping = { skipPaidSince: operationId };
    const second = await payFirstTwenty(edited.slice(1), skipping);
    expect(await pay(edited, { skipPaidSince: second.operationId })).toMatchObject({
      status: "needs_approval",
      message: expect.stringContaining(operationId),
    });
    expect(await pay(edited, skipping)).toMatchObject({ status: "confirmed", rows: 70, skipped: 40, paid: 30 });
    skipAhead(HOUR);
    await expect(pay(edited, skipping)).rejects.toThrow(/already paid 70 rows of this list, and none is left/);
    expect(await pay(rows.slice(0, 60))).toMatchObject({ status: "needs_approval", paid: 0 });
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));

    skipAhead(7 * DAY);
    expect(await pay(edited)).toMatchObject({ status: "confirmed", paid: 70 });
  });

  test("asks when only the amounts of an unfinished list were changed", async () => {
    const [{ pay, payFirstTwenty }, rows] = [await start(), newRows(30)];
    await payFirstTwenty(rows);
    const result = await pay(rows.map(({ to, units }) => ({ to, units: units + 100n })));
    expect(result).toMatchObject({
      status: "needs_approval",
      message: expect.stringMatching(/another amount.* 20 rows/),
    });
  });

  test("is paid in full if the owner says so", async () => {
    const [purser, rows] = [await start(), newRows(3)];
    await purser.pay(rows.slice(1));
    await decideAsOwner(purser, (await purser.pay(rows)).operationId);
    expect((await purser.pay(rows)).warnings.join()).toMatch(/includes them again: lines 2-3/);
    expect(await timesPaid(node, rows)).toEqual([1, 2, 2]);
  });

  test("is asked about again if its rows were paid after it was approved", async () => {
    const [purser, rows] = [await start(), newRows(3)];
    purser.setPolicy({ limits: { SOL: { perOperation: "0.002" } } });
    const { operationId } = await purser.pay(rows);
    await decideAsOwner(purser, operationId);
    const row = await purser.pay(rows.slice(2));
    expect(row.message).toContain(`Operation ${operationId} has already asked for the same`);
    await decideAsOwner(purser, row.operationId);
    expect(await purser.pay(rows.slice(2))).toMatchObject({ status: "confirmed" });
    expect(await purser.pay(rows)).toMatchObject({
      status: "needs_approval",
      message: expect.stringMatching(/already paid 1 row/),
    });
  });

  test("with a new key asks on the same day, and only warns on the next", async () => {
    const [{ pay }, rows] = [await start(), newRows(3)];
    await pay(rows.slice(1), { idempotencyKey: "monday" });
    await expect(pay(rows, { idempotencyKey: "monday" })).rejects.toThrow(/^KEY_REUSED/);
    expect(await pay(rows, { idempotencyKey: "monday again" })).toMatchObject({ status: "needs_approval" });
    skipAhead(DAY);
    expect(await pay(rows, { idempotencyKey: "tuesday" })).toMatchObject({ status: "confirmed" });
  });

  test("asks if it came with the old key before it got a new one, even days later", async () => {
    const [{ pay }, rows] = [await start(), newRows(3)];
    await pay(rows.slice(1), { idempotencyKey: "december" });
    skipAhead(2 * DAY);
    await expect(pay(rows, { idempotencyKey: "december" })).rejects.toThrow(/^KEY_REUSED/);
    expect(await pay(rows, { idempotencyKey: "december 2" })).toMatchObject({ status: "needs_approval" });
  });

  test("takes a token account and its owner for one recipient", async () => {
    const [{ call, pay }, [a, b, c]] = [await start(), newRows(3)];
    const { mint } = await call("create_token", { name: "Pay", symbol: "PAY", decimals: 9, initialSupply: "9" });
    const [first, second] = await Promise.all(
      [a, b].map(async ({ to }) => {
        await call("transfer", { to, amount: "1", token: mint });
        return (await node.rpc("getTokenAccountsByOwner", to, { mint }, { encoding: "base64" })).value[0].pubkey;
      }),
    );
    const { operationId } = await pay([{ ...a, to: first }, b], { token: mint });
    const edited = await pay([a, { ...b, to: second }, c], { token: mint, skipPaidSince: operationId });
    expect(edited).toMatchObject({ status: "confirmed", skipped: 2, paid: 1 });
    expect((await call("get_balance", { owner: a.to, token: mint })).amount).toBe("1.001");
  });

  test("counts equal rows, and asks about a paid row whose amount was changed", async () => {
    const [{ pay }, [a, b, c]] = [await start(), newRows(3)];
    const { operationId } = await pay([a, b]);
    const doubled = { ...b, units: b.units * 2n };
    expect((await pay([doubled, c], { dryRun: true })).warnings).toEqual([
      expect.stringMatching(/another amount.*line 1/),
    ]);
    expect(await pay([a, doubled, c], { skipPaidSince: operationId })).toMatchObject({ status: "needs_approval" });
    expect(await pay([a, a, b, c], { skipPaidSince: operationId })).toMatchObject({ skipped: 2, paid: 2 });
    expect(await timesPaid(node, [a, b, c])).toEqual([2, 1, 1]);
    await expect(pay([a], { skipPaidSince: "0123" })).rejects.toThrow(/^NOT_FOUND/);
  });
});

describe("a row that transfer has paid", () => {
  test("is asked about for six days, and can be left out", async () => {
    const [{ call, pay }, [a, b, c]] = [await start(), newRows(3)];
    const rows = [{ ...a, units: 1_250_000_000n }, b];
    const { operationId } = await call("transfer", { to: a.to, amount: "1.25" });
    await call("transfer", { to: b.to, amount: "0.5" });
    skipAhead(5 * DAY);
    expect(await pay(rows)).toMatchObject({
      status: "needs_approval",
      message: expect.stringMatching(`${operationId} .* already paid 1 row`),
    });
    expect(await pay(rows, { skipPaidSince: operationId })).toMatchObject({ skipped: 1, paid: 1 });
    expect(await node.lamports(a.to)).toBe(rows[0].units);
    skipAhead(DAY);
    expect(await pay([rows[0], c])).toMatchObject({ status: "confirmed", warnings: [] });
  });
});

describe("lists sent at the same moment", () => {
  test("do not both pay the rows that they share", async () => {
    const [{ pay }, rows] = [await start(), newRows(6)];
    await Promise.allSettled([pay(rows.slice(0, 5)), pay(rows)]);
    expect(await timesPaid(node, rows.slice(0, 5))).toEqual([1, 1, 1, 1, 1]);
  });

  test("do not both pay what an interrupted one left", async () => {
    const [{ pay, payFirstTwenty }, rows] = [await start(), newRows(31)];
    const list = rows.slice(0, 30);
    const { operationId } = await payFirstTwenty(list);
    await Promise.allSettled([pay(list), pay(rows, { skipPaidSince: operationId })]);
    expect(await timesPaid(node, list)).toEqual(each(list, 1));
  });

  test("are all paid if they share none", async () => {
    const [{ pay }, rows] = [await start(), newRows(5)];
    await Promise.all(rows.map((row) => pay([row])));
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
  });
});

describe("names in rows", () => {
  test.each([
    ["a name is replaced by its address", true],
    ["an address is replaced by its name", false],
  ])("are not paid twice when %s", async (_, isNamedFirst) => {
    const [{ pay, payFirstTwenty }, rows] = [await start(), newRows(30)];
    register("bakery", rows[0].to);
    const named = rows.with(0, { ...rows[0], to: "bakery.sns" });
    const [first, second] = isNamedFirst ? [named, rows] : [rows, named];
    const { operationId } = await payFirstTwenty(first);
    expect(await pay(second.slice(0, 1))).toMatchObject({ status: "needs_approval" });
    expect(await pay(second, { skipPaidSince: operationId })).toMatchObject({ skipped: 20, paid: 10 });
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
  });

  test("are shown with their address, and not paid again when they change hands", async () => {
    const [{ pay, payFirstTwenty }, [buyer, ...rows]] = [await start(), newRows(31)];
    const list = rows.with(0, { ...rows[0], to: "Studio.sns" });
    await expect(pay(list)).rejects.toThrow(/^NOT_FOUND.*line 1: «studio.sns» is not registered/s);
    register("studio", rows[0].to);
    expect(await payFirstTwenty(list)).toMatchObject({ names: [`«studio.sns» is ${rows[0].to}`] });
    register("studio", buyer.to);
    await pay(list);
    expect(await timesPaid(node, [buyer, ...rows])).toEqual([0, ...each(rows, 1)]);
  });

  test("need the owner on mainnet", async () => {
    const [relay, [row]] = [await startRelay(node, { cluster: "mainnet" }), newRows(1)];
    const purser = await node.start({ RPC_URL: relay.url });
    purser.setPolicy({ limits: { SOL: { perDay: "1" } } });
    register("printer", row.to);
    const result = await purser.call("batch_transfer", { csv: "printer.sns,0.1" });
    expect(result).toMatchObject({
      status: "needs_approval",
      message: expect.stringContaining(`${row.to}, found by name`),
    });
  });
});
