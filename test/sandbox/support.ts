import { sign } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseJsonWithBigInts, stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import { compileTransaction } from "@solana/transactions";
import { Keypair, SystemProgram, TransactionMessage, VersionedTransaction } from "@solana/web3.js";
import { onTestFinished, vi } from "vitest";
import { keyPairFromSeed } from "../../src/core/ed25519.ts";
import { Sandbox } from "../../src/sandbox/sandbox.ts";

export const SOL = 1_000_000_000n;
export const newAddress = () => Keypair.generate().publicKey;
export const toBase64 = (transaction) => Buffer.from(transaction.serialize()).toString("base64");

export function newHome() {
  const home = mkdtempSync(join(tmpdir(), "purser-sandbox-"));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  return home;
}

/** Stops the wall clock, and returns a function that moves it on by a number of slots. */
export function holdTime() {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  return (slots) => vi.setSystemTime(Date.now() + slots * 400);
}

export function openSandbox(home = newHome()) {
  const sandbox = new Sandbox(home);
  onTestFinished(() => sandbox.close());
  const wallet = Keypair.fromSecretKey(sandbox.secretKey());
  sandbox.fundOnce(wallet.publicKey.toBase58());
  const reply = (method, ...params) =>
    parseJsonWithBigInts(sandbox.handle(stringifyJsonWithBigInts({ jsonrpc: "2.0", id: 1, method, params })));
  const call = (method, ...params) => {
    const { result, error } = reply(method, ...params);
    if (error) throw new Error(stringifyJsonWithBigInts(error));
    return result;
  };
  const build = (instructions, { signers = [], tables = [], legacy = false, payer = wallet } = {}) => {
    const recentBlockhash = call("getLatestBlockhash").value.blockhash;
    const message = new TransactionMessage({ payerKey: payer.publicKey, recentBlockhash, instructions });
    const compiled = legacy ? message.compileToLegacyMessage() : message.compileToV0Message(tables);
    const transaction = new VersionedTransaction(compiled);
    transaction.sign([payer, ...signers]);
    return transaction;
  };
  /** A signed version 1 transaction, written by the makers' library. */
  const buildVersion1 = (instructions, config = {}) => {
    const { messageBytes } = compileTransaction({
      version: 1,
      feePayer: { address: wallet.publicKey.toBase58() },
      lifetimeConstraint: call("getLatestBlockhash").value,
      config: { computeUnitLimit: 200_000, loadedAccountsDataSizeLimit: 1_000_000, ...config },
      instructions: instructions.map(({ programId, keys, data }) => ({
        programAddress: programId.toBase58(),
        accounts: keys.map((key) => ({ address: key.pubkey.toBase58(), role: key.isSigner * 2 + key.isWritable })),
        data,
      })),
    });
    const signature = sign(null, messageBytes, keyPairFromSeed(wallet.secretKey.subarray(0, 32)).privateKey);
    return { message: { serialize: () => messageBytes }, serialize: () => Buffer.concat([messageBytes, signature]) };
  };
  const submit = (transaction, options = {}) =>
    reply("sendTransaction", toBase64(transaction), { encoding: "base64", ...options });
  return {
    home,
    sandbox,
    wallet,
    reply,
    call,
    build,
    buildVersion1,
    submit,
    send: (instructions, options) =>
      call("sendTransaction", toBase64(build(instructions, options)), { encoding: "base64" }),
    simulate: (transaction, options = {}) =>
      call("simulateTransaction", toBase64(transaction), { encoding: "base64", ...options }).value,
    pay: (toPubkey, lamports) => SystemProgram.transfer({ fromPubkey: wallet.publicKey, toPubkey, lamports }),
    balance: (address) => call("getBalance", address).value,
    data: (address) => Buffer.from(call("getAccountInfo", address, { encoding: "base64" }).value.data[0], "base64"),
    landed: (signature, options = {}) =>
      call("getTransaction", signature, { maxSupportedTransactionVersion: 1, ...options }),
  };
}
