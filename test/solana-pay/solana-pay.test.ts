import {
  createInitializePermanentDelegateInstruction,
  createInitializeScaledUiAmountConfigInstruction,
  createInitializeTransferFeeConfigInstruction,
  createTransferCheckedInstruction,
  createUpdateMultiplierDataInstruction,
  ExtensionType,
  TOKEN_2022_PROGRAM_ID,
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

  test("a transfer of the amount without the reference is a likely match, and no proof", async () => {
    const [bill, other] = [await request({ amount: "0.37" }), await request({ amount: "0.37" })];
    await paySol(370_000_000n, other);
    await paySol(370_000_001n);
    expect(await check(bill)).not.toHaveProperty("likely");
    const signature = await paySol(370_000_000n);
    expect(await check(bill)).toMatchObject({
      status: "unpaid",
      summary: expect.stringContaining("likely match, not proof"),
      received: "0",
      likely: [{ signature, payer: String(buyer.publicKey), amount: "0.37" }],
    });
  });

  test("a token that a delegate can take back is paid with a warning", async () => {
    const initialize = (key) => [
      createInitializePermanentDelegateInstruction(key, buyer.publicKey, TOKEN_2022_PROGRAM_ID),
    ];
    const mint = await createMint(node, buyer, { extensions: [ExtensionType.PermanentDelegate], initialize });
    const bill = await request({ amount: "4", token: mint.address });
    await payTokens(mint, 4_000_000n, bill);
    const warnings = [expect.stringContaining(`${buyer.publicKey}, can take a payment back`)];
    expect(await check(bill)).toMatchObject({ status: "paid", warnings });
  });

  test("a scaled token counts for what it was when it was paid", async () => {
    const initialize = (key) => [createInitializeScaledUiAmountConfigInstruction(key, buyer.publicKey, 2)];
    const mint = await createMint(node, buyer, { extensions: [ExtensionType.ScaledUiAmountConfig], initialize });
    const scale = (by, from = 0n) =>
      node.send([createUpdateMultiplierDataInstruction(mint.key, buyer.publicKey, by, from)], [buyer]);
    const [full, short] = await Promise.all([1, 2].map(() => request({ amount: "10", token: mint.address })));
    await scale(100, 2n ** 40n);
    await payTokens(mint, 5_000_000n, full);
    expect(await check(full)).toMatchObject({ status: "paid", received: "10", warnings: [] });
    await scale(1);
    await payTokens(mint, 2_000_000n, short);
    const changed = (now) => [expect.stringMatching(`multiplier has changed.*now show ${now} `)];
    expect(await check(full)).toMatchObject({ status: "paid", received: "10", warnings: changed(5) });
    await scale(5);
    expect(await check(short)).toMatchObject({ status: "underpaid", received: "2", warnings: changed(10) });
  });

  test.runIf(name === "sandbox")("a payment behind a crowd of cheap transactions is never unpaid", async () => {
    const [bill, elsewhere] = [await request({ amount: "3" }), node.newWallet().publicKey];
    for (let lamports = 1n; lamports <= 50n; lamports++)
      await node.send([carrying(pay(buyer, elsewhere, lamports), bill)], [buyer]);
    expect((await check(bill)).status).toBe("unpaid");
    await paySol(3n * SOL, bill);
    expect(await check(bill)).toMatchObject({ status: "unknown", summary: expect.stringMatching(/^Cannot tell/) });
  });

  test("transfer takes a link as its recipient, if the two agree", async () => {
    const [payer, mint, to] = [await node.start({}, { wallet: buyer }), await createMint(node, buyer), newAddress()];
    await mint.give(buyer.publicKey, 9_000_000n);
    for (const [index, link] of [`solana:${to}`, ` SOLANA:${to}?label=Shop`, `solana:${to}?amount=3.0`].entries())
      await payer.call("transfer", { to: link, amount: String(index + 1) });
    for (const [terms, call, cause] of [
      ["amount=25", {}, /amount of 25, and this call pays 4/],
      ["amount=4", { token: mint.address }, /asks for SOL/],
      [`spl-token=${mint.address}`, {}, /this call pays SOL/],
      ["memo=17", { memo: "18" }, /another memo/],
      ["label=a&amp;amount=25", {}, /amp;amount/],
    ])
      expect(await payer.refusal("transfer", { to: `solana:${to}?${terms}`, amount: "4", ...call })).toMatch(cause);
    expect(await payer.refusal("batch_transfer", { csv: `solana:${to}?amount=9,1` })).toMatch(/terms of its own/);
    await payer.call("batch_transfer", { csv: `solana:${to},0.5` });
    expect(await node.lamports(to)).toBe(6_500_000_000n);

    for (const token of ["SOL", mint.address]) {
      const bill = await request({ amount: "1.25", token, memo: "Order 9" });
      await payer.call("transfer", { to: bill.url, amount: "1.25", token });
      expect(await check(bill)).toMatchObject({ status: "paid", received: "1.25", warnings: [] });
    }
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
      "parameter «amp;amount»": `${start}&amp;amount=25`,
      "parameter «Amount»": `${start}&Amount=25`,
      "parameter «spl_token»": `${start}&amount=25&spl_token=${mint.address}`,
      "cuts off": `${start}&memo=#17&amount=25`,
      "plain decimal": `${start}&amount=1e3`,
      "not a mint address": `${start}&spl-token=USDC`,
    };
    for (const [cause, url] of Object.entries(links))
      expect(await shop.refusal("check_payment", { url })).toContain(cause);
  });
});
