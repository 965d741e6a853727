import { base58 } from "@scure/base";
import {
  appendTransactionMessageInstructions,
  createTransactionMessage,
  setTransactionMessageFeePayer,
  setTransactionMessageLifetimeUsingBlockhash,
} from "@solana/transaction-messages";
import { compileTransaction, getTransactionEncoder } from "@solana/transactions";
import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeRpcTransaction, decodeWire, toPlain } from "../../src/chain/history/decode-transaction.ts";
import { describeTransaction } from "../../src/chain/history/describe-transaction.ts";
import { openedHoldings } from "../../src/chain/history/opened-holdings.ts";
import { asMetaplexMetadata, METAPLEX_PROGRAM } from "../../src/tools/metaplex/token-metadata.ts";
import { listProtocols } from "../../src/tools/protocols.ts";
import { metaplexBytes } from "./fixtures.ts";

const SEEDED = { seed: 5, numRuns: 150 };
const KEYS = Array.from({ length: 8 }, (_, index) => base58.encode(new Uint8Array(32).fill(index + 1)));
const [PAYER, PROGRAM, ...OTHERS] = KEYS;
const SYSTEM = "11111111111111111111111111111111";
const TOKEN = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA";
const STAKE = "Stake11111111111111111111111111111111111111";
const WORDS = { phrase: (units, token) => `${units} ${token}` };

const versions = fc.constantFrom("legacy", 0, 1);
const instructions = fc.array(
  fc.record({
    program: fc.constant(PROGRAM),
    accounts: fc.array(fc.constantFrom(...OTHERS), { maxLength: 5 }),
    data: fc.uint8Array({ maxLength: 60 }).map((bytes) => Buffer.from(bytes)),
  }),
  { maxLength: 4 },
);

function wireOf(version, list) {
  const paid = setTransactionMessageFeePayer(PAYER, createTransactionMessage({ version }));
  const dated = setTransactionMessageLifetimeUsingBlockhash({ blockhash: PAYER, lastValidBlockHeight: 1n }, paid);
  const built = list.map(({ program, accounts, data }) => ({
    programAddress: program,
    accounts: accounts.map((address) => ({ address, role: 1 })),
    data,
  }));
  return Buffer.from(
    getTransactionEncoder().encode(compileTransaction(appendTransactionMessageInstructions(built, dated))),
  );
}

function faultOf(bytes) {
  try {
    decodeWire(bytes);
    return undefined;
  } catch (error) {
    expect(error.code).toBe("INVALID_INPUT");
    return error.message;
  }
}

test("every version decodes to the instructions that were put in", () => {
  const property = fc.property(versions, instructions, (version, list) => {
    const wire = decodeWire(wireOf(version, list));
    expect(wire).toMatchObject({ version, signatures: [null] });
    const plain = toPlain(wire);
    expect(plain.signers).toEqual([PAYER]);
    expect(plain.instructions.map((instruction) => ({ ...instruction }))).toEqual(list);
  });
  fc.assert(property, SEEDED);
});

test("bytes that are cut short or run on are refused, and damaged ones raise nothing but INVALID_INPUT", () => {
  const property = fc.property(versions, instructions, fc.nat(), fc.nat(255), (version, list, place, byte) => {
    const bytes = wireOf(version, list);
    expect(faultOf(bytes.subarray(0, place % bytes.length))).toBeDefined();
    expect(faultOf(Buffer.concat([bytes, Buffer.from([byte])]))).toBeDefined();
    bytes[place % bytes.length] = byte;
    faultOf(bytes);
  });
  fc.assert(property, SEEDED);
});

test("what a validator would refuse is refused by its cause", () => {
  const one = (size) => [{ program: PROGRAM, accounts: [OTHERS[0]], data: Buffer.alloc(size) }];
  const patched = (offset, ...values) => {
    const bytes = wireOf("legacy", one(0));
    bytes.set(values, offset < 0 ? bytes.length + offset : offset);
    return faultOf(bytes);
  };
  expect(patched(66, 1)).toContain("no fee payer");
  expect(patched(67, 9)).toContain("too many accounts");
  expect(patched(101, ...base58.decode(PAYER))).toContain("twice");
  expect(patched(-2, 3)).toContain("not listed");
  expect(patched(-4, 0)).toContain("not listed");
  expect(faultOf(wireOf(0, one(1200)))).toContain("allows 1232");
  expect(faultOf(wireOf(1, one(1200)))).toBeUndefined();
  expect(faultOf(Buffer.alloc(5000))).toContain("4096");
});

test("the json form resolves indexes through the loaded addresses, and fails without them", () => {
  const message = { accountKeys: [PAYER, PROGRAM], instructions: [{ programIdIndex: 1, accounts: [3, 2], data: "2" }] };
  const decoded = decodeRpcTransaction({ signatures: ["1"], message });
  const plain = toPlain(decoded, { loadedAddresses: { writable: [OTHERS[0]], readonly: [OTHERS[1]] } });
  expect({ ...plain.instructions[0] }).toEqual({
    program: PROGRAM,
    accounts: [OTHERS[1], OTHERS[0]],
    data: Buffer.from([1]),
  });
  expect(() => toPlain(decoded)).toThrow("lookup tables");
});

function tell(list, tense, { inner = [], changes = [] } = {}) {
  const transaction = { signers: [PAYER], keys: KEYS, instructions: list, inner };
  const protocols = listProtocols();
  const holdings = new Map(openedHoldings(transaction, protocols));
  return describeTransaction({ transaction, changes, fee: 5n, holdings, protocols }, { words: WORDS, tense });
}

test("any instruction to a program that we read gives a sentence", () => {
  const tagged = fc.tuple(fc.nat(25), fc.uint8Array({ maxLength: 90, size: "max" }));
  const instruction = fc.record({
    program: fc.constantFrom(SYSTEM, TOKEN, STAKE),
    accounts: fc.array(fc.constantFrom(...KEYS), { maxLength: 6 }),
    data: tagged.map(([tag, rest]) => Buffer.from([tag, 0, 0, 0, ...rest])),
  });
  const property = fc.property(instruction, (one) => {
    expect(tell([one], "tried")).toMatch(/tried to .+\.$/);
    expect(tell([one], "tried")).not.toContain("undefined");
  });
  fc.assert(property, { ...SEEDED, numRuns: 1000 });
});

test("control that an unknown program takes for itself is told beside the balances", () => {
  const call = { program: PROGRAM, accounts: [PAYER], data: Buffer.alloc(0) };
  const takeOver = {
    program: TOKEN,
    accounts: [OTHERS[0], PAYER],
    data: Buffer.from([6, 2, 1, ...base58.decode(OTHERS[1])]),
  };
  const changes = [{ owner: PAYER, token: "SOL", units: 95n }];
  expect(tell([call], "would", { inner: [takeOver], changes })).toBe(
    `${PAYER} would receive 100 SOL through program ${PROGRAM} and give the ownership of ${OTHERS[0]} to ${OTHERS[1]}.`,
  );
});

test("Metaplex metadata that is cut short is no metadata", () => {
  const data = metaplexBytes(PAYER, { name: "Gold", symbol: "GLD" });
  const decode = (length) => asMetaplexMetadata({ owner: METAPLEX_PROGRAM, data: data.subarray(0, length) });
  expect(decode(data.length)).toMatchObject({ mint: PAYER, name: "Gold", symbol: "GLD", mutable: true });
  for (let length = 0; length < data.length; length++) expect(decode(length)).toBeUndefined();
});
