import {
  createInitializeAccount3Instruction,
  createInitializeTransferFeeConfigInstruction,
  createMintToInstruction,
  ExtensionType,
  TOKEN_2022_PROGRAM_ID,
  TOKEN_PROGRAM_ID,
} from "@solana/spl-token";
import { Keypair, PublicKey, SystemProgram } from "@solana/web3.js";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { beforeAll, describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { formatAmount, formatSol, sum } from "../../src/core/amounts.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { runExamples } from "../support/purser.ts";
import { csvOf, each, newRows, timesPaid } from "./batch-support.ts";

const inTokens = (units) => formatAmount(units, 6);
const totalOf = (rows) => sum(rows.map(({ units }) => units));

describe.each(NODES)("on %s", (name) => {
  let node;
  beforeAll(async () => {
    node = await openNode(name);
  });
  const held = (rows, mint) => Promise.all(rows.map(({ to }) => node.tokens(to, mint.address)));

  test("1,000 SOL payouts take 17 transactions, and the answer is short", async () => {
    const [purser, rows, notices] = [await node.start({ PURSER_WAIT_SECONDS: "110" }), newRows(1000), []];
    const onprogress = ({ message }) => notices.push(message);
    const { structuredContent: result, content } = await purser.raw(
      "batch_transfer",
      { csv: csvOf(rows) },
      { onprogress, timeout: 115_000 },
    );

    expect(result).toMatchObject({
      status: "confirmed",
      rows: 1000,
      paid: 1000,
      transactionCount: 17,
      total: formatSol(totalOf(rows)),
    });
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
    const spent = 100n * SOL - (await node.lamports(purser.address));
    expect(spent - totalOf(rows)).toBe(17n * 5000n);
    expect(result.changes).toEqual([{ owner: purser.address, token: "SOL", amount: formatSol(-spent) }]);
    expect(encode(content[0].text).length).toBeLessThan(350);
    expect(notices).toEqual(expect.arrayContaining(["Checked rows (1000 of 1000)", "Simulated (17 of 17)"]));
  });

  test("a preview gives the cost and sends nothing", async () => {
    const [purser, rows] = [await node.start(), newRows(130)];
    const preview = await purser.call("batch_transfer", { csv: csvOf(rows), dryRun: true });
    expect(preview).toMatchObject({ status: "preview", rows: 130, paid: 0, transactionCount: 3, fee: "0.000015" });
    expect(await node.lamports(purser.address)).toBe(100n * SOL);
  });

  test.each([
    ["Token", TOKEN_PROGRAM_ID],
    ["Token-2022", TOKEN_2022_PROGRAM_ID],
  ])("pays a %s mint to new, existing, repeated and directly named accounts", async (_, program) => {
    const [purser, rows] = [await node.start(), newRows(25)];
    const mint = await createMint(node, purser.wallet, { program });
    await mint.give(purser.address, 1_000_000_000n);
    await mint.give(rows[3].to, 0n);
    const direct = { ...rows[4], to: String(await mint.give(rows[4].to, 0n)) };
    const before = await node.lamports(purser.address);

    const csv = csvOf([...rows.with(4, direct), rows[0]], inTokens);
    const result = await purser.call("batch_transfer", { csv, token: mint.address });
    expect(result).toMatchObject({ status: "confirmed", paid: 26 });
    expect(await held(rows, mint)).toEqual(rows.map(({ units }, index) => (index === 0 ? units * 2n : units)));
    expect(result.warnings.join()).toMatch(/repeated.*lines 1, 26.*accounts for 23 of/);
    const amount = formatSol((await node.lamports(purser.address)) - before);
    expect(result.changes).toContainEqual({ owner: purser.address, token: "SOL", amount });
  });

  test("says what a transfer fee keeps", async () => {
    const [purser, rows] = [await node.start(), newRows(12).map(({ to }) => ({ to, units: 1_000_000n }))];
    const mint = await createMint(node, purser.wallet, {
      extensions: [ExtensionType.TransferFeeConfig],
      initialize: (key) => [createInitializeTransferFeeConfigInstruction(key, null, null, 100, 10n ** 9n)],
    });
    await mint.give(purser.address, 12_000_000n);
    const result = await purser.call("batch_transfer", { csv: csvOf(rows, inTokens), token: mint.address });
    expect(result.warnings.join()).toContain("keeps 0.12 in fees");
    expect(await held(rows, mint)).toEqual(each(rows, 990_000n));
  });

  test("draws on several of the wallet's accounts, to the last unit", async () => {
    const [purser, rows, spare] = [await node.start(), newRows(20), Keypair.generate()];
    const [mint, owner] = [await createMint(node, purser.wallet), purser.wallet.publicKey];
    const lamports = Number(await node.rent(165));
    await node.send(
      [
        SystemProgram.createAccount({
          fromPubkey: owner,
          newAccountPubkey: spare.publicKey,
          lamports,
          space: 165,
          programId: mint.program,
        }),
        createInitializeAccount3Instruction(spare.publicKey, mint.key, owner),
        createMintToInstruction(mint.key, spare.publicKey, owner, 7_500_000n),
      ],
      [purser.wallet, spare],
    );
    await mint.give(purser.address, totalOf(rows) - 7_500_001n);
    const input = { csv: csvOf(rows, inTokens), token: mint.address };
    expect(await purser.refusal("batch_transfer", input)).toMatch(
      /^INSUFFICIENT_FUNDS: The list pays 20.00019 .* has 20.000189 /,
    );

    await mint.give(purser.address, 1n);
    expect(await purser.call("batch_transfer", input)).toMatchObject({ status: "confirmed" });
    expect(await held(rows, mint)).toEqual(rows.map(({ units }) => units));
  });

  test("keeps under the limit of instructions where accounts were funded before they were opened", async () => {
    const [purser, rows] = [await node.start(), newRows(9)];
    const mint = await createMint(node, purser.wallet);
    await mint.give(purser.address, totalOf(rows));
    const [fromPubkey, lamports] = [purser.wallet.publicKey, await node.rent(0)];
    await node.send(
      rows.map(({ to }) => SystemProgram.transfer({ fromPubkey, toPubkey: mint.accountOf(to), lamports })),
      [purser.wallet],
    );
    await purser.call("batch_transfer", { csv: csvOf(rows, inTokens), token: mint.address });
    expect(await held(rows, mint)).toEqual(rows.map(({ units }) => units));
  });

  test("names every row that the chain would not take, and sends none", async () => {
    const [purser, rows] = [await node.start(), newRows(60)];
    const mint = await createMint(node, node.newWallet());
    const vault = PublicKey.findProgramAddressSync([], TOKEN_PROGRAM_ID)[0];
    const bad = [`${mint.address},1`, `${vault},1`, `${newAddress()},0.0001`, `${newAddress()},1.0000000001`];
    const text = await purser.refusal("batch_transfer", {
      csv: `Payouts\n\naddress,amount\n${csvOf(rows)}\n${bad.join("\n")}`,
    });
    expect(text).toMatch(
      /4 bad rows.*line 64: .*mint.*line 65: .*program-derived.*line 66: .*rent minimum.*line 67: .*10 decimals/s,
    );
    expect(await node.lamports(purser.address)).toBe(100n * SOL);
  });

  test("refuses a list whose last transactions the wallet could not pay for", async () => {
    const purser = await node.start();
    const rows = newRows(80).map(({ to }) => ({ to, units: 1_249_995_000n }));
    expect(await purser.refusal("batch_transfer", { csv: csvOf(rows) })).toMatch(
      /^INSUFFICIENT_FUNDS: The list takes 99.99961 SOL/,
    );
    expect(await node.lamports(purser.address)).toBe(100n * SOL);
  });

  test("its examples run", async () => {
    const purser = await node.start();
    const mint = await createMint(node, purser.wallet);
    await mint.give(purser.address, 1_000_000_000n);
    await runExamples(purser, ["batch_transfer"], { [EXAMPLE.recipient]: newAddress(), [EXAMPLE.mint]: mint.address });
  });
});
