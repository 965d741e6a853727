import { base58 } from "@scure/base";
import { ComputeBudgetProgram, Keypair, PublicKey, SystemProgram, TransactionInstruction } from "@solana/web3.js";
import { expect, test } from "vitest";
import { holdTime, newAddress, openSandbox, SOL, toBase64 } from "./support.ts";

const MEMO = new PublicKey("MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr");
const memo = (text) => new TransactionInstruction({ programId: MEMO, keys: [], data: Buffer.from(text) });

test.each([true, false])("a transfer lands and reads back (legacy: %s)", (legacy) => {
  const chain = openSandbox();
  const to = newAddress();
  const transaction = chain.build([chain.pay(to, SOL), memo("th\0é")], { legacy });
  const signature = chain.submit(transaction).result;

  expect(signature).toBe(base58.encode(transaction.signatures[0]));
  expect([chain.balance(chain.wallet.publicKey), chain.balance(to)]).toEqual([99n * SOL - 5000n, SOL]);
  expect(chain.call("getSignatureStatuses", [signature, "1".repeat(64)]).value).toMatchObject([
    { err: null, confirmationStatus: "finalized" },
    null,
  ]);
  const { meta, version, transaction: json } = chain.landed(signature);
  expect(version).toBe(legacy ? "legacy" : 0n);
  expect(json.message.accountKeys).toEqual(transaction.message.staticAccountKeys.map(String));
  expect(json.message.instructions[1].data).toBe(base58.encode(Buffer.from("th\0é")));
  expect(meta).toMatchObject({ err: null, fee: 5000n, status: { Ok: null } });
  expect(meta.preBalances.slice(0, 2)).toEqual([100n * SOL, 0n]);
  expect(meta.postBalances.slice(0, 2)).toEqual([99n * SOL - 5000n, SOL]);
  expect(chain.landed(signature, { encoding: "base64" }).transaction).toEqual([toBase64(transaction), "base64"]);
  expect(chain.call("getSignaturesForAddress", to)).toMatchObject([{ signature, memo: "[5] th\0é", err: null }]);
  expect(chain.reply("getTransaction", signature).error?.code).toBe(legacy ? undefined : -32015n);
});

test("an identical transaction is applied once", () => {
  const chain = openSandbox();
  const to = newAddress();
  const transaction = chain.build([chain.pay(to, SOL)]);
  const signature = chain.submit(transaction).result;
  expect(chain.submit(transaction).error).toMatchObject({ code: -32002n, data: { err: "AlreadyProcessed" } });
  expect(chain.submit(transaction, { skipPreflight: true }).result).toBe(signature);
  expect(chain.balance(to)).toBe(SOL);
  expect(chain.balance(chain.wallet.publicKey)).toBe(99n * SOL - 5000n);
});

test("a blockhash lasts through its last valid height and no longer", () => {
  const pass = holdTime();
  const chain = openSandbox();
  const to = newAddress();
  const { blockhash, lastValidBlockHeight } = chain.call("getLatestBlockhash").value;
  const [inTime, late] = [SOL, 2n * SOL].map((amount) => chain.build([chain.pay(to, amount)]));
  pass(150);
  expect(chain.call("getBlockHeight")).toBe(lastValidBlockHeight);
  expect(chain.submit(inTime).error).toBeUndefined();
  pass(1);
  expect(chain.call("isBlockhashValid", blockhash).value).toBe(false);
  expect(chain.submit(late).error.data.err).toBe("BlockhashNotFound");
  const dropped = chain.submit(late, { skipPreflight: true }).result;
  expect(chain.call("getSignatureStatuses", [dropped]).value).toEqual([null]);
  expect(chain.simulate(late, { replaceRecentBlockhash: true }).err).toBeNull();
  expect(chain.balance(to)).toBe(SOL);
});

test("a failing transaction is refused by preflight; without it, it lands and pays the fee", () => {
  const chain = openSandbox();
  const to = newAddress();
  const transaction = chain.build([chain.pay(to, SOL), chain.pay(to, 500n * SOL)]);
  const err = { InstructionError: [1n, { Custom: 1n }] };
  const { error } = chain.submit(transaction);
  expect(error).toMatchObject({ code: -32002n, data: { err } });
  expect(error.message).toContain("Error processing Instruction 1: custom program error: 0x1");
  expect(chain.balance(chain.wallet.publicKey)).toBe(100n * SOL);

  const signature = chain.submit(transaction, { skipPreflight: true }).result;
  expect(chain.landed(signature).meta).toMatchObject({ err, fee: 5000n });
  expect([chain.balance(chain.wallet.publicKey), chain.balance(to)]).toEqual([100n * SOL - 5000n, 0n]);
});

test("errors have Agave's shapes", () => {
  const chain = openSandbox();
  const limit = ComputeBudgetProgram.setComputeUnitLimit({ units: 1000 });
  const errorOf = (instructions, options) => chain.simulate(chain.build(instructions, options)).err;
  const garbage = new TransactionInstruction({ programId: SystemProgram.programId, keys: [], data: Buffer.of(99) });
  expect(errorOf([chain.pay(newAddress(), 1n)])).toEqual({ InsufficientFundsForRent: { account_index: 1n } });
  expect(errorOf([limit, limit])).toEqual({ DuplicateInstruction: 1n });
  expect(errorOf([garbage])).toEqual({ InstructionError: [0n, "InvalidInstructionData"] });
  expect(errorOf([memo("a")], { payer: Keypair.generate() })).toBe("AccountNotFound");
});

test("a forged signature moves nothing and costs nothing", () => {
  const chain = openSandbox();
  const transaction = chain.build([chain.pay(newAddress(), SOL)]);
  transaction.signatures[0][5] ^= 1;
  expect(chain.submit(transaction).error.code).toBe(-32003n);
  expect(chain.landed(chain.submit(transaction, { skipPreflight: true }).result)).toBeNull();
  expect(chain.balance(chain.wallet.publicKey)).toBe(100n * SOL);
});

test("a simulation needs no signature, shows the outcome and stores nothing", () => {
  const chain = openSandbox();
  const to = newAddress();
  const price = ComputeBudgetProgram.setComputeUnitPrice({ microLamports: 1_500_000 });
  const transaction = chain.build([
    ComputeBudgetProgram.setComputeUnitLimit({ units: 1000 }),
    price,
    chain.pay(to, SOL),
  ]);
  transaction.signatures[0].fill(0);
  const value = chain.simulate(transaction, { accounts: { addresses: [chain.wallet.publicKey, to] } });

  expect(value).toMatchObject({ err: null, fee: 6500n, unitsConsumed: 450n });
  expect(value.accounts.map((account) => account.lamports)).toEqual([99n * SOL - 6500n, SOL]);
  expect(value.loadedAccountsDataSize).toBeGreaterThan(0n);
  expect(chain.call("getFeeForMessage", toBase64(transaction.message)).value).toBe(6500n);
  expect(chain.balance(to)).toBe(0n);
  expect(chain.simulate(transaction).preBalances.slice(0, 2)).toEqual([100n * SOL, 0n]);
});

test("1,232 bytes are accepted and 1,233 refused", () => {
  const chain = openSandbox();
  const padded = (bytes) => {
    const transfer = chain.pay(chain.wallet.publicKey, 1n);
    transfer.data = Buffer.concat([transfer.data, Buffer.alloc(bytes)]);
    return chain.build([transfer]);
  };
  const room = 1232 - padded(200).serialize().length + 200;
  expect(chain.submit(padded(room)).error).toBeUndefined();
  expect(chain.submit(padded(room + 1)).error).toMatchObject({
    code: -32602n,
    message: expect.stringContaining("too large"),
  });
});

test("a version 1 transaction lands, pays its priority fee and reads back", () => {
  const [chain, to] = [openSandbox(), newAddress()];
  const transaction = chain.buildVersion1([chain.pay(to, SOL), memo("hello")], { priorityFeeLamports: 700n });
  expect(chain.call("getFeeForMessage", toBase64(transaction.message)).value).toBe(5700n);
  const signature = chain.submit(transaction).result;

  expect(signature).toBe(base58.encode(transaction.serialize().subarray(-64)));
  expect([chain.balance(chain.wallet.publicKey), chain.balance(to)]).toEqual([99n * SOL - 5700n, SOL]);
  const transactionConfig = { priorityFee: 700n, computeUnitLimit: 200_000n, heapSize: null };
  for (const encoding of ["json", "jsonParsed"])
    expect(chain.landed(signature, { encoding })).toMatchObject({
      version: 1n,
      transaction: { signatures: [signature], message: { transactionConfig, instructions: { length: 2 } } },
    });
  expect(chain.call("getSignaturesForAddress", to)).toMatchObject([{ signature, memo: "[5] hello" }]);
  expect(chain.reply("getTransaction", signature, { maxSupportedTransactionVersion: 0 }).error.code).toBe(-32015n);
  expect(chain.submit(transaction).error.data.err).toBe("AlreadyProcessed");
});

test("version 1 takes 4,096 bytes and not 4,097", () => {
  const chain = openSandbox();
  const padded = (bytes) => {
    const transfer = chain.pay(chain.wallet.publicKey, 1n);
    transfer.data = Buffer.concat([transfer.data, Buffer.alloc(bytes)]);
    return chain.buildVersion1([transfer]);
  };
  const room = 4096 - padded(0).serialize().length;
  expect(chain.submit(padded(room)).error).toBeUndefined();
  expect(chain.submit(padded(room + 1)).error.message).toContain("too large");
});

test("airdrops each pay, and history pages with before, until and limit", () => {
  holdTime();
  const chain = openSandbox();
  const to = newAddress();
  const [a, b, c, d] = Array.from({ length: 4 }, () => chain.call("requestAirdrop", to, SOL));
  const page = (options) => chain.call("getSignaturesForAddress", to, options).map((entry) => entry.signature);
  expect(chain.balance(to)).toBe(4n * SOL);
  expect(page({})).toEqual([d, c, b, a]);
  expect(page({ before: d, limit: 2 })).toEqual([c, b]);
  expect(page({ until: b })).toEqual([d, c]);
  expect(page({ before: "1".repeat(64) })).toEqual([]);
  expect(chain.landed(b).meta.postBalances[1]).toBe(2n * SOL);
});

test("amounts above 2^53 stay exact", () => {
  const chain = openSandbox();
  const to = newAddress();
  const amount = 2n ** 59n + 1n;
  const signature = chain.call("requestAirdrop", to, amount);
  expect(chain.balance(to)).toBe(amount);
  expect(chain.landed(signature).meta.postBalances[1]).toBe(amount);
  expect(chain.call("getAccountInfo", to).value.rentEpoch).toBe(2n ** 64n - 1n);
});
