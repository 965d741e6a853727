import { createAssociatedTokenAccountIdempotentInstruction, getAssociatedTokenAddressSync } from "@solana/spl-token";
import {
  getCompiledTransactionMessageDecoder,
  getCompiledTransactionMessageEncoder,
} from "@solana/transaction-messages";
import { MessageV0, PublicKey, TransactionInstruction } from "@solana/web3.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { USDC } from "../../src/core/known-tokens.ts";
import { readVersion1 } from "../../src/sandbox/version-1.ts";
import { encodeVersion1 } from "../../src/spend/version-1.ts";
import { newAddress, openSandbox } from "./support.ts";

const [decoder, encoder] = [getCompiledTransactionMessageDecoder(), getCompiledTransactionMessageEncoder()];
const key = fc.uint8Array({ minLength: 32, maxLength: 32 }).map((bytes) => new PublicKey(bytes));
const instruction = fc.record({
  programId: key,
  keys: fc.array(fc.record({ pubkey: key, isSigner: fc.boolean(), isWritable: fc.boolean() }), { maxLength: 4 }),
  data: fc.uint8Array({ maxLength: 300, size: "max" }).map((bytes) => Buffer.from(bytes)),
});
const message = fc
  .record({ payerKey: key, recentBlockhash: key.map(String), instructions: fc.array(instruction, { maxLength: 4 }) })
  .map((draft) => MessageV0.compile(draft));

/** With bytes as lists, whichever class holds them. */
const plain = (value) =>
  JSON.parse(
    JSON.stringify(value, function (name, each) {
      return this[name] instanceof Uint8Array ? [...this[name]] : typeof each === "bigint" ? String(each) : each;
    }),
  );

function orNothing(read) {
  try {
    return plain(read());
  } catch {
    return undefined;
  }
}

function readByKit(bytes) {
  const read = decoder.decode(bytes);
  expect(Buffer.from(encoder.encode(read)).equals(bytes)).toBe(true);
  return read;
}

test("kit reads back the version 1 message that is written", () => {
  fc.assert(
    fc.property(message, fc.bigInt(0n, 1_400_000n), fc.bigInt(0n, 2n ** 64n - 1n), (given, units, fee) => {
      const { header, compiledInstructions: instructions } = given;
      const expected = {
        version: 1,
        header: {
          numSignerAccounts: header.numRequiredSignatures,
          numReadonlySignerAccounts: header.numReadonlySignedAccounts,
          numReadonlyNonSignerAccounts: header.numReadonlyUnsignedAccounts,
        },
        configMask: 0b1111,
        configValues: [{ value: fee }, { value: Number(units) }, { value: 64 * 1024 * 1024 }],
        lifetimeToken: given.recentBlockhash,
        staticAccounts: given.staticAccountKeys.map(String),
        instructionHeaders: instructions.map(({ programIdIndex }) => ({ programAccountIndex: programIdIndex })),
        instructionPayloads: instructions.map(({ accountKeyIndexes, data }) => ({
          instructionAccountIndices: accountKeyIndexes,
          instructionData: data,
        })),
      };
      expect(plain(readByKit(encodeVersion1(given, units, fee)))).toMatchObject(plain(expected));
    }),
    { seed: 1, numRuns: 200 },
  );
});

test("the sandbox reads a version 1 message, whole or damaged, exactly when kit can write it back", () => {
  const change = fc.tuple(fc.oneof(fc.integer({ min: 1, max: 7 }), fc.integer({ min: 1, max: 400 })), fc.nat(255));
  const resize = fc.oneof(fc.constant(0), fc.constantFrom(-8, -4, -1, 1, 4));
  fc.assert(
    fc.property(message, fc.array(change, { maxLength: 2 }), resize, (given, changes, extra) => {
      const whole = encodeVersion1(given, 1000n, 5n);
      const bytes = Buffer.concat([whole], whole.length + extra);
      for (const [offset, value] of changes) bytes[offset] = value;
      expect(orNothing(() => readVersion1(bytes))).toEqual(orNothing(() => readByKit(bytes)));
    }),
    { seed: 1, numRuns: 1500 },
  );
});

test("inner instructions keep their places, whatever a program logs", () => {
  const chain = openSandbox();
  const text =
    "inner_instructions: [[InnerInstruction { instruction: CompiledInstruction { program_id_index: 1, accounts: [0], data: [] }, stack_height: 2 }]], compute_units_consumed: 1";
  const memo = new TransactionInstruction({
    programId: new PublicKey("MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr"),
    keys: [],
    data: Buffer.from(text),
  });
  const open = () => {
    const [owner, mint] = [new PublicKey(newAddress()), new PublicKey(USDC)];
    const account = getAssociatedTokenAddressSync(mint, owner, true);
    return createAssociatedTokenAccountIdempotentInstruction(chain.wallet.publicKey, account, owner, mint);
  };
  const { meta } = chain.landed(chain.submit(chain.build([memo, open(), open(), memo])).result);

  expect(meta.logMessages.join()).toContain(text);
  expect(meta.innerInstructions.map(({ index, instructions }) => [index, instructions.length])).toEqual([
    [1n, 4],
    [2n, 4],
  ]);
  expect(meta.innerInstructions[0].instructions[0]).toMatchObject({ data: "84eT", stackHeight: 2n });
});
