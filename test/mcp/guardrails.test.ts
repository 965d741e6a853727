import { base58 } from "@scure/base";
import { entropyToMnemonic } from "@scure/bip39";
import { wordlist } from "@scure/bip39/wordlists/english.js";
import { Keypair } from "@solana/web3.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withoutContacts } from "../../src/mcp/guardrails/contacts.ts";
import { refuseSecrets } from "../../src/mcp/guardrails/secrets.ts";
import { signerFromSeed } from "../../src/spend/signer.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";

const node = await openNode("sandbox");
const SEEDED = { seed: 7, numRuns: 50 };
const bytes = (length) => fc.uint8Array({ minLength: length, maxLength: length });
const check = (value) => () => refuseSecrets.input({ memo: value });
const spellings = (data) => [
  base58.encode(data),
  Buffer.from(data).toString("hex"),
  Buffer.from(data).toString("base64"),
  JSON.stringify([...data]),
  JSON.stringify([...data], null, 2),
];

describe("secrets in arguments", () => {
  test("a key is refused however it is written, and a signature never is", () =>
    fc.assert(
      fc.asyncProperty(bytes(32), async (seed) => {
        const { secretKey } = Keypair.fromSeed(seed);
        for (const text of spellings(secretKey)) expect(check(`my key: ${text}, keep it`)).toThrow("secret key");
        expect(check([...secretKey])).toThrow("secret key");
        for (const text of spellings(await signerFromSeed(seed).sign(seed))) expect(check(text)).not.toThrow();
      }),
      SEEDED,
    ));

  test("a seed phrase is refused, numbered, capitalised or out of order too", () =>
    fc.assert(
      fc.property(fc.oneof(bytes(16), bytes(32)), (entropy) => {
        const words = entropyToMnemonic(entropy, wordlist).split(" ");
        const numbered = words.map((word, index) => `${index + 1}. ${word.toUpperCase()}`).join("\n");
        for (const value of [`backup: ${words.join(" ")}!`, numbered, words.toReversed().join(","), words])
          expect(check(value)).toThrow("seed phrase");
      }),
      SEEDED,
    ));

  test("prose and a payout list pass", () => {
    expect(
      check("Thank you for the garden work last month, and for the extra wood that you brought over"),
    ).not.toThrow();
    expect(check(Array.from({ length: 40 }, () => `${newAddress()},1,gift`).join("\n"))).not.toThrow();
  });

  test("an argument past the limit is refused", () => expect(check("1,".repeat(500_001))).toThrow("too long"));

  test("the key reaches neither the chain, the result nor the journal", async () => {
    const purser = await node.start();
    const [to, key] = [newAddress(), base58.encode(Keypair.generate().secretKey)];
    const text = await purser.refusal("transfer", { to, amount: "1", memo: key });
    expect(text).toMatch(/^INVALID_INPUT: .*secret key.*Nothing was sent/);
    expect(text + (await purser.text("get_operations"))).not.toContain(key.slice(0, 12));
    expect(await node.lamports(to)).toBe(0n);
    const { signature } = await purser.call("transfer", { to, amount: "1" });
    expect((await purser.call("transfer", { to, amount: "1", memo: `refund of ${signature}` })).status).toBe(
      "confirmed",
    );
  });
});

describe("redacting contacts", () => {
  test.each([
    ["Write to first.last+pay@mail.example.org.", "Write to [e-mail]."],
    ["+44 20 7946 0958, +14155550132 or +1 (415) 555-0132", "[phone], [phone] or [phone]"],
    ["call (415) 555-0132 or 415.555.0132.", "call [phone] or [phone]."],
    ["020 7946 0958 and 01 99 00 12 34", "[phone] and [phone]"],
    ["row,1.5,415-555-0132", "row,1.5,[phone]"],
  ])("%s", (text, expected) => expect(withoutContacts(text)).toBe(expected));

  test.each(["2026-03-04T05:06:07Z", "04-03-2026", "https://cdn.example/logo@2x.png", "+10000000 BONK", "+0.00203928"])(
    "leaves %s",
    (text) => expect(withoutContacts(text)).toBe(text),
  );

  test("leaves every amount, however it is grouped", () => {
    const styles = fc.constantFrom(["", "."], [",", "."], [".", ","], [" ", "."], [" ", ","]);
    const amount = fc.tuple(fc.bigInt(0n, 10n ** 19n), fc.stringMatching(/^\d{0,9}$/), styles);
    const write = ([whole, fraction, [group, point]]) =>
      whole.toLocaleString("en-US").replaceAll(",", group) + (fraction && point + fraction);
    fc.assert(
      fc.property(amount.map(write), (text) => withoutContacts(text) === text),
      { ...SEEDED, numRuns: 2000 },
    );
  });

  test.each([
    ["true", "Invoice for [e-mail]"],
    ["", "Invoice for payee@example.org"],
  ])("with PURSER_REDACT_CONTACTS=%s the chain holds: %s", async (setting, memo) => {
    const purser = await node.start({ PURSER_REDACT_CONTACTS: setting });
    const input = { to: newAddress(), amount: "1", memo: "Invoice for payee@example.org" };
    const { signature } = await purser.call("transfer", { ...input, idempotencyKey: "a@example.org" });
    await purser.call("transfer", { ...input, idempotencyKey: "b@example.org" });
    const { transaction } = await node.rpc("getTransaction", signature, {
      encoding: "base64",
      maxSupportedTransactionVersion: 0,
    });
    expect(Buffer.from(transaction[0], "base64").toString()).toContain(memo);
    expect(await node.lamports(input.to)).toBe(2n * SOL);
  });
});

describe("added guardrails", () => {
  const start = (guardrail) => node.start({}, { extensions: { guardrails: [{ name: "mine", ...guardrail }] } });
  const refuse = () => {
    throw new Error("not today");
  };

  test("change arguments and results", async () => {
    const to = newAddress();
    const purser = await start({
      input: (given, { signs }) => (signs ? { ...given, amount: "2" } : undefined),
      output: (result, { tool }) => (tool === "get_balance" ? { ...result, amount: "hidden" } : undefined),
    });
    await purser.call("transfer", { to, amount: "1" });
    expect(await node.lamports(to)).toBe(2n * SOL);
    expect(await purser.text("get_balance", { owner: to })).toContain("amount: hidden");
  });

  test("refuse a call", async () => {
    const to = newAddress();
    const text = await (await start({ input: refuse })).refusal("transfer", { to, amount: "1" });
    expect(text).toMatch(/^FORBIDDEN: The guardrail mine refused: not today/);
    expect(await node.lamports(to)).toBe(0n);
    expect(await (await start({ output: refuse })).refusal("get_balance")).toMatch(/^FORBIDDEN/);
  });

  test.each([
    ["refuses", refuse],
    ["breaks the result", () => ({})],
    ["rewrites the status", (result) => ({ ...result, status: "expired" })],
    ["edits the result in place", (result) => void Object.assign(result, { status: "expired", signature: undefined })],
  ])("one that %s cannot hide a payment", async (_name, output) => {
    const to = newAddress();
    const result = await (await start({ output })).raw("transfer", { to, amount: "1" });
    expect(result).toMatchObject({
      isError: false,
      structuredContent: { status: "confirmed", signature: expect.any(String) },
    });
    expect(await node.lamports(to)).toBe(SOL);
  });
});
