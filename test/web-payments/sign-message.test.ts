import { createPublicKey, verify } from "node:crypto";
import { base58 } from "@scure/base";
import { getCompiledTransactionMessageEncoder } from "@solana/transaction-messages";
import { PublicKey, SystemProgram, TransactionMessage, VersionedTransaction } from "@solana/web3.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { describeRequest } from "../../src/owner/request.ts";
import { pauseSigning, resumeSigning } from "../../src/spend/journal/pause.ts";
import { assertSignableText } from "../../src/spend/message.ts";
import { messageSignatures } from "../../src/spend/report.ts";
import { signerFromSeed } from "../../src/spend/signer.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { decideAsOwner, withJournal } from "../support/owner.ts";
import { runExamples, startPurser } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { startSigner } from "../wallets/signer-stand-ins.ts";

const node = await openNode("sandbox");
const mainnet = await startRelay(node, { cluster: "mainnet" });
const SIGN_IN = " shop.example wants you to sign in.\r\n\nNonce: 7c1é\n";

function isSignature({ address, signature }, text) {
  const x = Buffer.from(base58.decode(address)).toString("base64url");
  const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x } });
  return verify(null, Buffer.from(text), key, base58.decode(signature));
}

/** A server whose signer counts what it signs. */
async function start(settings = {}, traits = {}) {
  const key = signerFromSeed(node.newWallet().secretKey.subarray(0, 32));
  const signed = [];
  const signer = { address: key.address, sign: (bytes) => signed.push(bytes) && key.sign(bytes), ...traits };
  return { ...(await startPurser({ ...node.settings(), ...settings }, { extensions: { signer } })), signed, key };
}

test("the exact bytes are signed and journalled, and only the caller is shown the signature", async () => {
  const purser = await start();
  const result = await purser.call("sign_message", { message: SIGN_IN, idempotencyKey: "a" });
  expect(result).toMatchObject({ status: "confirmed", address: purser.key.address, fee: "0", changes: [] });
  expect(isSignature(result, SIGN_IN)).toBe(true);
  const again = await purser.call("sign_message", { message: SIGN_IN, idempotencyKey: "a" });
  expect(again).toMatchObject({ duplicate: true, signature: result.signature });
  const log = await purser.text("get_operations");
  expect(log).toContain("shop.example wants you to sign in. ⏎ ⏎ Nonce: 7c1é");
  expect(log).not.toContain(result.signature);
  const stored = await withJournal(purser, (journal) => journal.entry(result.operationId));
  expect(JSON.stringify(stored)).not.toContain(result.signature);
  expect((await purser.call("sign_message", { message: "Other", dryRun: true })).signature).toBeUndefined();
  expect(purser.signed).toHaveLength(1);
  await runExamples(purser, ["sign_message"]);
});

test("a repeat that finds the signature gone says so, and signs nothing", async () => {
  const purser = await start();
  const order = { message: SIGN_IN, idempotencyKey: "a" };
  await purser.call("sign_message", order);
  messageSignatures.clear();
  const again = await purser.call("sign_message", order);
  expect([again.signature, purser.signed.length]).toEqual([undefined, 1]);
  expect(again.message).toMatch(/does not hold the signature.*new idempotencyKey/);
  expect(isSignature(await purser.call("sign_message", { ...order, idempotencyKey: "b" }), SIGN_IN)).toBe(true);
});

test("on mainnet it asks whatever the policy allows, and the signer hears nothing before the yes", async () => {
  const purser = await start({ RPC_URL: mainnet.url, PURSER_HOME: undefined });
  purser.setPolicy({ limits: { SOL: { perDay: "100" } }, overLimit: "refuse" });
  const { status, operationId, signature } = await purser.call("sign_message", { message: SIGN_IN });
  expect([status, signature, purser.signed]).toEqual(["needs_approval", undefined, []]);
  const shown = await withJournal(purser, async (journal) =>
    describeRequest(journal, (await journal.entry(operationId)).operation),
  );
  expect(shown).toMatchObject({ fee: undefined, summary: expect.stringContaining("Nonce: 7c1é") });
  expect(shown.reasons).toEqual([expect.stringContaining("log someone in")]);

  // With the call's arguments, any server could sign, and keep the signature from the one that is asked for it.
  expect((await decideAsOwner(purser, operationId, true, { carried: true })).call).toBeUndefined();
  const result = await purser.call("sign_message", { message: SIGN_IN });
  expect(result).toMatchObject({ status: "confirmed", operationId });
  expect([isSignature(result, SIGN_IN), result.explorerUrl]).toEqual([true, undefined]);

  const other = await purser.call("sign_message", { message: `${SIGN_IN}.` });
  await decideAsOwner(purser, other.operationId, false);
  expect(await purser.call("sign_message", { message: `${SIGN_IN}.` })).toMatchObject({ status: "declined" });
  expect(new Set(purser.signed.map((bytes) => Buffer.from(bytes).toString()))).toEqual(new Set([SIGN_IN]));
});

test("a pause stops it, even one that begins while the signer is at work", async () => {
  const pause = () => withJournal(purser, (journal) => journal.write((query) => pauseSigning(query, "owner")));
  let asked = 0;
  const sign = (bytes) => ++asked && pause().then(() => purser.key.sign(bytes));
  const purser = await start({}, { sign });
  for (const message of ["First", "Second"])
    expect(await purser.refusal("sign_message", { message })).toMatch(/^POLICY_REFUSED.*paused/);
  expect(asked).toBe(1);
  await withJournal(purser, (journal) => journal.write(resumeSigning));
});

test("a hosted signer signs text if it takes bare bytes, and the owner is not asked in vain if not", async () => {
  for (const service of ["turnkey", "privy"]) {
    const hosted = await startPurser({ RPC_URL: mainnet.url, ...(await startSigner(service)).settings });
    expect(await hosted.refusal("sign_message", { message: "Hi" })).toMatch(/^UNSUPPORTED.*only whole transactions/);
  }
  const kms = await startPurser({ RPC_URL: node.url, ...(await startSigner("aws-kms")).settings });
  expect(isSignature(await kms.call("sign_message", { message: "Hi" }), "Hi")).toBe(true);
});

test("a wrong signature is never shown", async () => {
  const wrong = await start({}, { sign: async () => new Uint8Array(64) });
  expect(await wrong.refusal("sign_message", { message: "Hi" })).toMatch(/^INVALID_SETTING/);
  expect((await wrong.call("get_operations")).operations).toMatchObject([{ status: "refused" }]);
});

test("a transaction or its message is refused in every version and spelling, as is unreadable text", async () => {
  const purser = await start();
  const payerKey = new PublicKey(purser.key.address);
  const instructions = [SystemProgram.transfer({ fromPubkey: payerKey, toPubkey: payerKey, lamports: 1 })];
  const draft = new TransactionMessage({ payerKey, recentBlockhash: newAddress(), instructions });
  const one = getCompiledTransactionMessageEncoder().encode({
    version: 1,
    header: { numSignerAccounts: 1, numReadonlySignerAccounts: 0, numReadonlyNonSignerAccounts: 0 },
    configMask: 0,
    configValues: [],
    lifetimeToken: newAddress(),
    numInstructions: 0,
    numStaticAccounts: 1,
    staticAccounts: [purser.key.address],
    instructionHeaders: [],
    instructionPayloads: [],
  });
  const all = [
    ...[draft.compileToLegacyMessage(), draft.compileToV0Message()].flatMap((message) => [
      message.serialize(),
      new VersionedTransaction(message).serialize(),
    ]),
    one,
    Buffer.concat([one, Buffer.alloc(64)]),
  ].map((bytes) => Buffer.from(bytes));
  const refusal = (message) => purser.refusal("sign_message", { message });
  for (const bytes of all) {
    for (const text of [bytes.toString("base64"), bytes.toString("hex"), base58.encode(bytes)])
      expect(await refusal(text)).toMatch(/^INVALID_INPUT.*could be a transaction/);
    expect(await refusal(bytes.toString("latin1"))).toMatch(/^INVALID_INPUT/);
  }
  // A legacy message of printable characters: 33 signers, 33 keys, a blockhash, and 9 instructions.
  const printable = `!  !${"k".repeat(34 * 32)}\t${`!\t${"!".repeat(9)}\t${"d".repeat(9)}`.repeat(9)}`;
  expect(await refusal(printable)).toMatch(/could be a transaction/);
  for (const text of ["a\u0000b", "pay \u202eme", "a\u200bb", "a\ud800", "a\u001b[2J"])
    expect(await refusal(text)).toMatch(/control or invisible/);
  expect(await refusal("")).toMatch(/^INVALID_INPUT/);
  expect(await refusal("é".repeat(1001))).toMatch(/more than 2000 bytes/);
  expect(purser.signed).toEqual([]);
});

test("text that holds the wallet's own key bytes is refused, and ordinary sentences are not", () => {
  const address = base58.encode(Buffer.from("A".repeat(32)));
  expect(() => assertSignableText(`é${"A".repeat(32)}`, { address })).toThrow(/could be a transaction/);
  fc.assert(
    fc.property(fc.lorem({ maxCount: 12, mode: "sentences" }), fc.base64String(), (words, nonce) => {
      expect(() => assertSignableText(`${words}\nNonce: ${nonce}`, { address })).not.toThrow();
    }),
    { seed: 1 },
  );
});
