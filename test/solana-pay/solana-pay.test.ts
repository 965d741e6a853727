import {
  createInitializeTransferFeeConfigInstruction,
  createTransferCheckedInstruction,
  ExtensionType,
} from "@solana/spl-token";
import { PublicKey } from "@solana/web3.js";
import fc from "fast-check";
import jsQR from "jsqr";
import { PNG } from "pngjs";
import { describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { encodeLink, parseLink } from "../../src/tools/solana-pay/link.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { runExamples } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { memo, pay } from "../wallet/fixtures.ts";

function carrying(instruction, ...requests) {
  for (const { reference } of requests)
    instruction.keys.push({ pubkey: new PublicKey(reference), isSigner: false, isWritable: false });
  return instruction;
}

function scan({ content }) {
  const { data, width, height } = PNG.sync.read(
    Buffer.from(content.find(({ type }) => type === "image").data, "base64"),
  );
  return jsQR(new Uint8ClampedArray(data), width, height).data;
}

test("any text stays inside its own field of the link", () => {
  const text = fc.oneof(fc.string({ unit: "grapheme" }), fc.constant("a+b &amount=9#%20"));
  const fixed = { recipient: EXAMPLE.recipient, amount: "1.5", token: EXAMPLE.mint, references: [EXAMPLE.reference] };
  const property = fc.property(fc.record({ label: text, message: text, memo: text }), (texts) => {
    expect(parseLink(encodeLink({ ...fixed, ...texts }))).toEqual({ ...fixed, ...texts });
  });
  fc.assert(property, { seed: 5 });
});

describe.each(NODES)("Solana Pay on %s", async (name) => {
  const node = await openNode(name);
  const [shop, buyer] = [await node.start(), node.newWallet()];
  const request = (input) => shop.call("create_payment_request", input);
  const check = ({ url }) => shop.call("check_payment", { url });
  const paySol = (lamports, ...requests) =>
    node.send([carrying(pay(buyer, shop.address, lamports), ...requests)], [buyer]);

  async function payTokens(mint, units, bill) {
    const [from, to] = [await mint.give(buyer.publicKey, units), await mint.give(shop.address, 0n)];
    const transfer = createTransferCheckedInstruction(from, mint.key, to, buyer.publicKey, units, 6, [], mint.program);
    return node.send([carrying(transfer, bill)], [buyer]);
  }

  test("the QR image, decoded by another library, gives back the link", async () => {
    const result = await shop.raw("create_payment_request", { amount: ".50", label: "Café & Co", memo: "#17" });
    const { url, reference } = result.structuredContent;
    expect(url).toBe(`solana:${shop.address}?amount=0.5&reference=${reference}&label=Caf%C3%A9%20%26%20Co&memo=%2317`);
    expect(scan(result)).toBe(url);
    const longest = "é".repeat(100);
    const dense = await shop.raw("create_payment_request", { label: longest, message: longest, memo: longest });
    expect(scan(dense)).toBe(dense.structuredContent.url);
  });

  test("a request goes from unpaid through underpaid to paid, to the lamport", async () => {
    const bill = await request({ amount: "1.005", memo: "Order 17" });
    await paySol(2n * SOL);
    expect(await check(bill)).toMatchObject({ status: "unpaid", received: "0", payments: [], rejected: [] });
    const signature = await node.send(
      [memo("Order 17"), carrying(pay(buyer, shop.address, 1_004_999_999n), bill)],
      [buyer],
    );
    expect(await check(bill)).toMatchObject({
      status: "underpaid",
      summary: "Not paid in full: 0.000000001 SOL is still due.",
      payments: [{ signature, payer: String(buyer.publicKey), amount: "1.004999999" }],
      warnings: [],
    });
    await paySol(1n, bill);
    expect(await check(bill)).toMatchObject({
      status: "paid",
      received: "1.005",
      warnings: [expect.stringContaining("memo")],
    });
    await paySol(SOL, bill);
    expect((await check(bill)).warnings[0]).toBe("1 SOL more than was asked for arrived.");
  });

  test("only the right token counts, and only what arrives of it", async () => {
    const initialize = (key) => [createInitializeTransferFeeConfigInstruction(key, null, null, 100, SOL)];
    const [plain, taxed] = [
      await createMint(node, buyer),
      await createMint(node, buyer, { extensions: [ExtensionType.TransferFeeConfig], initialize }),
    ];
    const bill = await request({ amount: "40", token: plain.address });
    await payTokens(taxed, 40_000_000n, bill);
    await paySol(40n, bill);
    const wrong = { reason: expect.stringContaining("Wrong token") };
    expect(await check(bill)).toMatchObject({ status: "unpaid", rejected: [wrong, wrong] });
    await payTokens(plain, 40_000_000n, bill);
    expect(await check(bill)).toMatchObject({ status: "paid", token: plain.address, received: "40" });
    expect(await node.tokens(shop.address, plain.key)).toBe(40_000_000n);

    const taxedBill = await request({ amount: "10", token: taxed.address });
    expect(taxedBill.warnings.join()).toContain("keeps a fee");
    await payTokens(taxed, 10_000_000n, taxedBill);
    expect(await check(taxedBill)).toMatchObject({ status: "underpaid", received: "9.9" });
    await runExamples(shop, ["create_payment_request", "check_payment"], { [EXAMPLE.mint]: plain.address });
  });

  test("a transaction that merely carries the reference pays nothing", async () => {
    const [bill, other] = [await request({ amount: "1" }), await request({ amount: "1" })];
    const toShop = (lamports) => carrying(pay(buyer, shop.address, lamports), bill);
    await node.send([toShop(5000n * SOL)], [buyer], { mayFail: true });
    await node.send([carrying(pay(buyer, newAddress(), SOL), bill)], [buyer]);
    await node.send([pay(buyer, bill.reference, SOL), pay(buyer, shop.address, SOL)], [buyer]);
    await paySol(SOL, bill, other);
    await node.send([toShop(SOL), pay(shop.wallet, buyer.publicKey, SOL)], [buyer, shop.wallet]);
    const { status, rejected } = await check(bill);
    expect(status).toBe("unpaid");
    const reasons = [/recipient/, /not in a transfer/, /other references/, /did not grow/, /failed/];
    expect(rejected.map(({ reason }) => reason)).toEqual(reasons.map((reason) => expect.stringMatching(reason)));
  });

  test("a payment that the node will not show is an error, never unpaid", async () => {
    const bill = await request({});
    await paySol(SOL, bill);
    expect(await check(bill)).toMatchObject({ status: "paid", received: "1", warnings: [] });
    const relay = await startRelay(node);
    relay.fault = ({ method }) => (method === "getTransaction" ? { result: null } : undefined);
    const relayed = await node.start({ RPC_URL: relay.url });
    expect(await relayed.refusal("check_payment", { url: bill.url })).toMatch(/^UPSTREAM_UNAVAILABLE/);
  });

  test("requests that no wallet could pay, and links that cannot be checked, are refused", async () => {
    const mint = await createMint(node, buyer);
    const refusal = (input) => shop.refusal("create_payment_request", input);
    expect(await refusal({ amount: "0.0000001", token: mint.address })).toContain("7 decimals");
    expect(await refusal({ amount: "all" })).toMatch(/^INVALID_INPUT/);
    expect(await refusal({ recipient: mint.address })).toMatch(/^UNSAFE_RECIPIENT/);
    expect((await request({ amount: "0.000001", recipient: newAddress() })).warnings.join()).toContain("will fail");

    const start = `solana:${shop.address}?reference=${newAddress()}`;
    const links = {
      "not a Solana Pay link": shop.address,
      "no valid reference": `solana:${shop.address}?amount=1`,
      "transaction request": "solana:https://shop.example/pay",
      "amount twice": `${start}&amount=1&amount=2`,
      "plain decimal": `${start}&amount=1e3`,
      "not a mint address": `${start}&spl-token=USDC`,
    };
    for (const [cause, url] of Object.entries(links))
      expect(await shop.refusal("check_payment", { url })).toContain(cause);
  });
});
