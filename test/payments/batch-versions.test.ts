import { PublicKey } from "@solana/web3.js";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { formatAmount, formatSol, sum } from "../../src/core/amounts.ts";
import { SYSTEM_PROGRAM } from "../../src/core/programs.ts";
import { configOf, decodeTransaction } from "../../src/sandbox/wire.ts";
import { fitsInTransaction, unsignedOf } from "../../src/spend/compile.ts";
import { signerFromSeed } from "../../src/spend/signer.ts";
import { createMint } from "../support/mints.ts";
import { NODES, openNode, SOL } from "../support/nodes.ts";
import { testEnv } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { csvOf, each, isVersion1, newRows, setVersion1Gate, signatureOf, timesPaid } from "./batch-support.ts";

async function start(node, { cluster, signer, wallet = node.newWallet() } = {}) {
  const relay = await startRelay(node, { cluster });
  const settings = {
    RPC_URL: relay.url,
    PURSER_HOME: testEnv().PURSER_HOME,
    ...(signer && { SOLANA_PRIVATE_KEY: "" }),
  };
  const purser = await node.start(settings, { wallet, extensions: { signer } });
  const pay = (rows, more) => purser.call("batch_transfer", { csv: csvOf(rows), ...more });
  const sent = () => [
    ...new Set(relay.requests.filter(({ method }) => method === "sendTransaction").map(({ params }) => params[0])),
  ];
  const forms = () =>
    sent()
      .map((wire) => (isVersion1(wire) ? "version 1" : "legacy"))
      .sort();
  return { ...purser, relay, pay, sent, forms };
}

const simulatesVersion1 = ({ method, params }) => method === "simulateTransaction" && isVersion1(params[0]);

describe.each(NODES)("on %s", (name) => {
  let node;
  beforeAll(async () => {
    node = await openNode(name);
  });

  test("only a transaction that needs the room is version 1, and its priority fee is as reported", async () => {
    const [{ relay, pay, sent, forms, call, address }, rows] = [await start(node), newRows(64)];
    const prices = { result: [{ slot: 1, prioritizationFee: 300_000 }] };
    relay.fault = ({ method }) => (method === "getRecentPrioritizationFees" ? prices : undefined);
    const { status, fee } = await pay(rows);

    expect([status, forms()]).toEqual(["confirmed", ["legacy", "version 1"]]);
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
    const paidInFees = 100n * SOL - (await node.lamports(address)) - sum(rows.map(({ units }) => units));
    // Surfpool runs version 1 without charging its priority fee.
    const offered = configOf(decodeTransaction(Buffer.from(sent().find(isVersion1), "base64")).message).priorityFee;
    expect(fee).toBe(formatSol(name === "surfpool" ? paidInFees + offered : paidInFees));
    // 62 transfers take 9,300 compute units.
    expect(offered).toBeGreaterThan(2790n);
    const explained = await call("explain_transaction", { signature: signatureOf(sent().find(isVersion1)) });
    expect(JSON.stringify(explained)).toContain(rows[0].to);
  });

  test("ten rows that open token accounts take one transaction, and eleven stay legacy", async () => {
    const { call, forms, wallet, address } = await start(node);
    const [mint, rows] = [await createMint(node, wallet), newRows(21)];
    await mint.give(address, 1_000_000_000n);
    const pay = (some) =>
      call("batch_transfer", { csv: csvOf(some, (units) => formatAmount(units, 6)), token: mint.address });

    expect(await pay(rows.slice(10))).toMatchObject({ status: "confirmed", transactionCount: 2 });
    expect(forms()).toEqual(["legacy", "legacy"]);
    expect(await pay(rows.slice(0, 10))).toMatchObject({ status: "confirmed", transactionCount: 1 });
    const held = await Promise.all(rows.map(({ to }) => node.tokens(to, mint.address)));
    expect(held).toEqual(rows.map(({ units }) => units));
  });
});

test("packing counts a transaction's bytes as compiling does, to the last one", () => {
  const keys = newRows(66).map(({ to }) => to);
  const key = fc.constantFrom(...keys).map((address) => new PublicKey(address));
  const meta = fc.record({ pubkey: key, isWritable: fc.boolean(), isSigner: fc.nat(40).map((draw) => draw === 0) });
  const instruction = fc.record({
    programId: key,
    keys: fc.array(meta, { maxLength: 4 }),
    data: fc.nat(140).map((length) => Buffer.alloc(length)),
  });
  const signers = keys.map((address) => ({ publicKey: new PublicKey(address) }));
  fc.assert(
    fc.property(fc.array(instruction, { maxLength: 3 }), fc.constantFrom(undefined, 1), (instructions, version) => {
      const padded = (length) => ({
        instructions: [...instructions, { programId: PublicKey.default, keys: [], data: Buffer.alloc(length) }],
        version,
        signers,
      });
      const room = 128 + (version ? 4096 : 1232) - unsignedOf(padded(128), keys[0]).wire.length;
      expect([room, room + 1].map((length) => fitsInTransaction(padded(length), keys[0]))).toEqual([true, false]);
    }),
    { seed: 1, numRuns: 60 },
  );
});

describe("the choice of form", () => {
  let node;
  beforeAll(async () => {
    node = await openNode("sandbox");
  });

  test("on a public cluster follows its feature gate", async () => {
    const [{ pay }, rows] = [await start(node, { cluster: "devnet" }), newRows(21)];
    const planned = async () => (await pay(rows, { dryRun: true })).transactionCount;
    expect(await planned()).toBe(2);
    setVersion1Gate(node, "pending");
    expect(await planned()).toBe(2);
    setVersion1Gate(node, "active", SYSTEM_PROGRAM);
    expect(await planned()).toBe(2);
    setVersion1Gate(node, "active");
    expect(await planned()).toBe(1);
  });

  test.each([
    ["cannot read", { error: { code: -32602, message: "transaction too large" } }],
    ["is behind a proxy that limits", { status: 413 }],
    ["does not run", { result: { context: { slot: 1 }, value: { err: "UnsupportedVersion", logs: [] } } }],
  ])("is legacy where the node %s version 1", async (_, refusal) => {
    const [{ relay, pay, forms }, rows] = [await start(node), newRows(21)];
    relay.fault = (request) => (simulatesVersion1(request) ? refusal : undefined);
    expect(await pay(rows)).toMatchObject({ status: "confirmed", fee: "0.00001" });
    expect(forms()).toEqual(["legacy", "legacy"]);
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
  });

  test.each([
    [true, 62],
    [false, 20],
  ])("may change between runs, and each row is paid once (version 1 first: %s)", async (isFirst, paid) => {
    const [wallet, rows] = [node.newWallet(), newRows(130)];
    const { address, sign } = signerFromSeed(wallet.secretKey.subarray(0, 32));
    const given = [];
    let left = 1;
    const signer = {
      address,
      signsVersion1: isFirst || undefined,
      async sign(message) {
        if (left-- > 0) return given.push(message[0] === 0x81) && sign(message);
        await expect.poll(() => purser.sent(), { timeout: 60_000 }).toHaveLength(1);
        throw new Error("unplugged");
      },
    };
    const purser = await start(node, { wallet, signer });
    expect(await purser.pay(rows)).toMatchObject({ status: "expired", paid });

    [left, signer.signsVersion1] = [Number.POSITIVE_INFINITY, !isFirst || undefined];
    expect(await purser.pay(rows)).toMatchObject({ status: "confirmed", paid: 130 });
    expect(given).toEqual(isFirst ? [true, false, false, false, false] : [false, true, true]);
    expect(await timesPaid(node, rows)).toEqual(each(rows, 1));
  });
});
