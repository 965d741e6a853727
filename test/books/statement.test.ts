import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import * as spl from "@solana/spl-token";
import { Keypair, PublicKey, StakeProgram, SystemProgram, TransactionInstruction } from "@solana/web3.js";
import { parse } from "csv-parse/sync";
import { strFromU8, unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { MEMO_PROGRAM } from "../../src/core/programs.ts";
import { skipAhead } from "../support/clock.ts";
import { createMint } from "../support/mints.ts";
import { HAS_SURFPOOL, newAddress, openNode } from "../support/nodes.ts";
import { newHome, runExamples, SERVER, startPurser, tempFolder } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { ALWAYS, expectBalanced, expectShort, wholeStatement } from "./support.ts";

const FORMULA = '=HYPERLINK("x");+1 <b>&';
const node = await openNode("sandbox");
const folder = tempFolder();
const purser = await node.start({ PURSER_FILES_DIR: folder });
const { wallet, address } = purser;
const [me, other, shop] = [wallet.publicKey, node.newWallet(), newAddress()];
const sender = other.publicKey.toBase58();

const sol = (from, to, lamports) => SystemProgram.transfer({ fromPubkey: from, toPubkey: new PublicKey(to), lamports });
const memo = (text) =>
  new TransactionInstruction({ programId: new PublicKey(MEMO_PROGRAM), keys: [], data: Buffer.from(text) });
const brief = ({ entries }) => entries.map(({ kind, amount, counterparty }) => [kind, amount, counterparty]);
const read = (file) => readFileSync(join(folder, file));

const mint = await createMint(node, other);
const theirs = await mint.give(sender, 10n ** 18n);
const mine = await mint.give(address, 5_000_000n);
await node.send(
  [spl.createTransferInstruction(theirs, mine, other.publicKey, 123456789012345678n), memo(FORMULA)],
  [other],
);
await purser.call("transfer", { to: shop, amount: "2", token: mint.address });
await node.send([sol(me, shop, 1e15)], [wallet], { mayFail: true });
await node.send([sol(other.publicKey, me, 7)], [other]);

test("each entry has its kind and counterparty", async () => {
  const statement = await purser.call("get_statement", ALWAYS);
  const rent = String(Number(await node.rent(165)) / 1e9);
  expect(brief(await wholeStatement(purser))).toEqual([
    ["mint", "5", null],
    ["received", "123456789012.345678", sender],
    ["sent", "-2", shop],
    ["fee", "-0.000005", null],
    ["rent", `-${rent}`, shop],
    ["failed-fee", "-0.000005", null],
    ["received", "0.000000007", sender],
  ]);
  expect(statement).toMatchObject({ complete: true, totalEntries: 7 });
  expect(statement.balances[0]).toMatchObject({ token: "SOL", opening: "100", moneyOut: rent, fees: "0.00001" });
  expect(statement.entries[1]).toMatchObject({ memo: FORMULA, valueUsd: null });
  expect(await purser.text("get_statement", ALWAYS)).toContain(`«${FORMULA}»`);
  await runExamples(purser, ["get_statement"], { [EXAMPLE.recipient]: sender });
});

describe("files", () => {
  test("CSV has both balances and every entry, and no formula", async () => {
    await purser.call("get_statement", { ...ALWAYS, file: "all.csv" });
    const rows = parse(read("all.csv"), { columns: true, bom: true });
    expect(rows).toHaveLength(11);
    expect(rows[0]).toMatchObject({ kind: "opening", token: "SOL", balance: "100", amount: "" });
    expect(rows[3].memo).toBe(`'=HYPERLINK("x");'+1 <b>&`);
    expect(rows[4]).toMatchObject({ amount: "-2", balance: "123456789015.345678" });
    expect(rows.at(-1)).toMatchObject({ kind: "closing", balance: "123456789015.345678" });
  });

  test("a workbook keeps as text both text and a figure that it would round", async () => {
    await purser.call("get_statement", { ...ALWAYS, file: "all.xlsx" });
    const parts = unzipSync(read("all.xlsx"));
    const [sheet, strings] = ["worksheets/sheet2", "sharedStrings"].map((name) => strFromU8(parts[`xl/${name}.xml`]));
    expect(sheet).not.toMatch(/<f[ >]/);
    expect(sheet).toContain("<v>-2</v>");
    expect(strings).toContain(">123456789012.345678<");
    expect(strings).toContain("+1 &lt;b&gt;&amp;");
  });

  test("Koinly's rows name the mint, and carry each fee once", async () => {
    await purser.call("get_statement", { ...ALWAYS, file: "tax.csv", format: "koinly" });
    const rows = parse(read("tax.csv"), { columns: true });
    expect(rows[0].Date).toMatch(/^\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC$/);
    expect(rows[2]).toMatchObject({ "Sent Amount": "2", "Fee Amount": "0.000005", "Fee Currency": "SOL" });
    expect(rows[2]["Sent Currency"]).toContain(`:${mint.address}:SOL`);
    expect(rows[3]["Fee Amount"]).toBe("");
    expect(rows[4]).toMatchObject({ "Sent Amount": "0.000005", Label: "cost" });
  });

  test("one is written only inside the folder, and never over another", async () => {
    const outside = tempFolder();
    writeFileSync(join(folder, "kept.csv"), "kept");
    mkdirSync(join(folder, "2026"));
    symlinkSync(outside, join(folder, "out"));
    symlinkSync(join(outside, "new.csv"), join(folder, "link.csv"));
    const refusal = (file) => purser.refusal("get_statement", { ...ALWAYS, file });
    for (const file of ["kept.csv", "link.csv"]) expect(await refusal(file)).toMatch(/never replaced/);
    for (const file of ["../a.csv", join(outside, "a.csv"), "out/a.csv"])
      expect(await refusal(file)).toMatch(/outside/);
    expect(await refusal("run.sh")).toMatch(/ends in .csv/);
    expect(await refusal("none/a.csv")).toMatch(/no such folder/);
    expect([String(read("kept.csv")), readdirSync(outside)]).toEqual(["kept", []]);
    expect(await purser.call("get_statement", { ...ALWAYS, file: "2026/a.csv" })).toMatchObject({ file: "2026/a.csv" });
    expect(await (await node.start()).refusal("get_statement", { ...ALWAYS, file: "a.csv" })).toMatch(/is not set/);
  });

  test("the command gives the same", async () => {
    const run = (...flags) =>
      promisify(execFile)(
        process.execPath,
        [SERVER, "statement", "--since", ALWAYS.since, "--until", ALWAYS.until, ...flags],
        {
          env: purser.env,
        },
      );
    const [json, table] = await Promise.all([run("--json"), run(), run("--xlsx", join(folder, "command.xlsx"))]);
    expect(JSON.parse(json.stdout).entries).toEqual((await wholeStatement(purser)).entries);
    expect(table.stdout).toMatch(/: complete\n[\s\S]*received \(dust\)/);
    expect(unzipSync(read("command.xlsx"))).toHaveProperty(["xl/worksheets/sheet2.xml"]);
  });
});

test("bad input is refused with the remedy", async () => {
  const refusal = (input) => purser.refusal("get_statement", { ...ALWAYS, ...input });
  expect(await refusal({ since: "last May" })).toMatch(/not a date/);
  expect(await refusal({ until: "2019-01-01" })).toMatch(/ends before/);
  expect(await refusal({ owner: mine.toBase58() })).toContain(`Give its owner, ${address}`);
});

test("look-alike dust and tokens that advertise are marked, and the result stays short", async () => {
  const victim = await node.start({ PURSER_FILES_DIR: folder });
  const bytes = other.publicKey.toBytes().with(16, other.publicKey.toBytes()[16] ^ 1);
  await node.send([sol(victim.wallet.publicKey, bytes, 1e7)], [victim.wallet]);
  await node.send([sol(other.publicKey, victim.address, 1)], [other]);
  const spammer = await node.start();
  const lure = await spammer.call("create_token", { name: "Claim at gift.xyz", symbol: "GIFT", initialSupply: "9" });
  await spammer.call("transfer", { to: victim.address, amount: "9", token: lure.mint });
  const { entries } = await victim.call("get_statement", ALWAYS);
  expect(entries.map(({ flag }) => flag)).toEqual([undefined, undefined, "look-alike", "spam"]);
  expect(entries[2].counterparty).toBeNull();

  for (let count = 0; count < 6; count++)
    await node.send([sol(other.publicKey, victim.address, 1e8), memo("𓀀".repeat(50 + count))], [other]);
  expectShort(await victim.raw("get_statement", ALWAYS));
  for (let count = 0; count < 20; count++)
    await (await createMint(node, other)).give(victim.address, 2n ** 63n + 12345n);
  const result = await victim.raw("get_statement", ALWAYS);
  expectShort(result);
  expect(result.structuredContent).toMatchObject({ totalTokens: 22, note: expect.stringContaining("give file") });
});

test.runIf(HAS_SURFPOOL)("it balances on an independent node too", async () => {
  const surfpool = await openNode("surfpool");
  const payer = await surfpool.start({ PURSER_FILES_DIR: folder });
  const issuer = surfpool.newWallet();
  const coin = await createMint(surfpool, issuer);
  const account = await coin.give(payer.address, 5_000_000n);
  await payer.call("transfer", { to: shop, amount: "2", token: coin.address });
  await surfpool.send([spl.createMintToInstruction(coin.key, account, issuer.publicKey, 7)], [issuer]);
  const statement = await wholeStatement(payer);
  expect(expectBalanced(statement, (token) => (token === "SOL" ? 9 : 6))).toEqual({
    SOL: { opening: 100_000_000_000n, closing: await surfpool.lamports(payer.address) },
    [coin.address]: { opening: 0n, closing: 3_000_007n },
  });
  expect(statement.entries.map(({ kind }) => kind)).toEqual(["mint", "sent", "fee", "rent", "mint"]);
});

describe("through a node that falls short", async () => {
  const relay = await startRelay(node);
  const start = (settings) =>
    startPurser({ RPC_URL: relay.url, PURSER_HOME: newHome(), PURSER_FILES_DIR: folder, ...settings });
  const holder = node.newWallet();
  const owner = holder.publicKey.toBase58();
  const pay = (lamports) => node.send([sol(holder.publicKey, shop, lamports)], [holder]);
  const without =
    (hidden) =>
    async ({ method, forward }) => {
      if (method !== "getSignaturesForAddress") return undefined;
      return {
        result: JSON.parse((await forward()).text).result.filter(({ signature }) => !hidden.includes(signature)),
      };
    };

  test("a statement is complete only when it can be shown to be", async () => {
    const earlier = await pay(1e7);
    skipAhead(86_400_000);
    const period = { owner, since: new Date(Date.now() - 3_600_000).toISOString() };
    const signatures = [await pay(2e7), await pay(3e7), await pay(4e7)];
    async function under(fault, input = period) {
      relay.fault = fault;
      const statement = await wholeStatement(await start(), input);
      expectBalanced(statement, () => 9);
      return statement;
    }
    expect(await under(undefined)).toMatchObject({ complete: true });
    for (const hidden of signatures) {
      const statement = await under(without([hidden]));
      expect(statement).toMatchObject({ complete: false, reasons: [expect.stringContaining("No listed transaction")] });
      expect(statement.entries.filter(({ kind }) => kind === "unexplained")).toHaveLength(1);
    }
    const lost = await under(({ params }) => (params?.[0] === signatures[1] ? { result: null } : undefined));
    expect(lost.reasons[0]).toMatch(/did not give 1 of/);
    const pruned = await under(without([earlier, signatures[0]]), { owner });
    expect(pruned).toMatchObject({ complete: false, reasons: [expect.stringContaining("opening balances")] });
    expect(await under(without([earlier, signatures[0]]), { owner, token: mint.address })).toMatchObject({
      complete: false,
    });
    const error = { code: -32601, message: "Method not found" };
    const blind = await under(({ method }) => (method === "getProgramAccounts" ? { error } : undefined));
    expect(blind).toMatchObject({ complete: false, reasons: [expect.stringContaining("stake accounts")] });
  });

  test("reading reports progress, carries on where it stopped, and reads nothing twice", async () => {
    const stuck = await pay(5e7);
    relay.fault = ({ params }) =>
      params?.[0] === stuck ? { status: 429, headers: { "retry-after": "1" }, text: "" } : undefined;
    const reader = await start({ PURSER_WAIT_SECONDS: "4" });
    const [input, messages] = [{ ...ALWAYS, owner, file: "long.csv" }, []];
    const first = await reader.call("get_statement", input, { onprogress: ({ message }) => messages.push(message) });
    expect(first).toMatchObject({ complete: false, balances: [], reasons: [expect.stringContaining("carries on")] });
    expect(messages.join()).toContain("Reading transactions");
    relay.fault = undefined;
    relay.requests.length = 0;
    expect(await reader.call("get_statement", input)).toMatchObject({ file: "long.csv", totalTokens: 1 });
    expect([relay.count("getTransaction"), relay.count("getSignaturesForAddress")]).toEqual([1, 0]);
    await reader.call("get_statement", { ...ALWAYS, owner });
    expect(relay.count("getTransaction")).toBe(1);
  });

  test("staking rewards are entries, and are missed aloud where the node withholds them", async () => {
    const [staker, account] = [node.newWallet(), Keypair.generate()];
    const [key, stakePubkey] = [staker.publicKey, account.publicKey];
    skipAhead(3 * 86_400_000);
    const terms = { fromPubkey: key, stakePubkey, authorized: { staker: key, withdrawer: key }, lamports: 2e9 };
    await node.send(StakeProgram.createAccount(terms).instructions, [staker, account]);
    const paid = new Map();
    for (const amount of [700, 800]) {
      await node.advanceEpochs(1);
      skipAhead(86_400_000);
      const [{ epoch, absoluteSlot }, held] = [await node.rpc("getEpochInfo"), await node.account(stakePubkey)];
      const postBalance = Number(held.lamports) + amount;
      node.setAccount(stakePubkey, { ...held, lamports: postBalance });
      paid.set(Number(epoch) - 1, {
        amount,
        postBalance,
        effectiveSlot: Number(absoluteSlot),
        epoch: Number(epoch) - 1,
      });
    }
    const [reader, input] = [await start(), { owner: key.toBase58() }];
    relay.fault = undefined;
    expect((await wholeStatement(reader, input)).reasons).toContain("The node did not give staking rewards.");

    relay.fault = ({ method, params }) =>
      method === "getInflationReward" ? { result: [paid.get(params[1].epoch) ?? null] } : undefined;
    const all = await wholeStatement(reader, input);
    expect(all.entries.map(({ kind }) => kind)).toEqual(["stake", "stake", "fee", "reward", "reward"]);
    const lastDay = await wholeStatement(reader, { ...input, since: new Date(Date.now() - 3_600_000).toISOString() });
    expect(lastDay.complete).toBe(true);
    expect(lastDay.balances[1]).toMatchObject({ token: "staked SOL", opening: "2.0000007", closing: "2.0000015" });
  });
});
