import * as spl from "@solana/spl-token";
import { AddressLookupTableAccount, AddressLookupTableProgram, ComputeBudgetProgram } from "@solana/web3.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { accountMethods } from "../../src/sandbox/rpc/accounts.ts";
import { clusterMethods } from "../../src/sandbox/rpc/cluster.ts";
import { executionMethods } from "../../src/sandbox/rpc/execution.ts";
import { historyMethods } from "../../src/sandbox/rpc/history.ts";
import { holdTime, newAddress, openSandbox, SOL } from "./support.ts";

// An abort inside LiteSVM would end the test process, and an unexpected exception shows as this code.
const INTERNAL_ERROR = -32603n;
const SEEDED = { seed: 2026, numRuns: 1500 };

function validTransactions(chain) {
  const me = chain.wallet.publicKey;
  const [key, listed] = [newAddress(), newAddress()];
  const data = Buffer.concat([Buffer.alloc(56), listed.toBuffer()]);
  data.writeUInt32LE(1);
  data.fill(0xff, 4, 12);
  chain.sandbox.setAccount(`${key}`, { lamports: SOL, owner: `${AddressLookupTableProgram.programId}`, data });
  const tables = [new AddressLookupTableAccount({ key, state: AddressLookupTableAccount.deserialize(data) })];
  const wrapped = spl.getAssociatedTokenAddressSync(spl.NATIVE_MINT, me);
  return [
    chain.build([ComputeBudgetProgram.setComputeUnitPrice({ microLamports: 9 }), chain.pay(listed, SOL)], { tables }),
    chain.build([chain.pay(listed, SOL)], { legacy: true }),
    chain.build([spl.createAssociatedTokenAccountInstruction(me, wrapped, me, spl.NATIVE_MINT)]),
    chain.buildVersion1([chain.pay(listed, SOL)], { priorityFeeLamports: 9n, heapSize: 65_536 }),
  ].map((transaction) => [...transaction.serialize()]);
}

test("damaged transactions are refused or run, and never abort the process", () => {
  holdTime();
  const chain = openSandbox();
  // Offsets count from the end or from the message's start, where the lengths and indexes are.
  // Version 1 starts with its message, and has those from byte 138 on.
  const offset = fc.oneof(
    fc.nat(8),
    fc.integer({ min: 138, max: 165 }),
    fc.integer({ min: -45, max: -1 }),
    fc.integer({ min: 65, max: 70 }),
    fc.nat(400),
  );
  const byte = fc.oneof(fc.nat(6), fc.constantFrom(0x7f, 0x80, 0x81, 0xff), fc.nat(255));
  const edit = fc.tuple(offset, fc.constantFrom([1, 1], [1, 1], [1, 1], [0, 1], [1, 0], [999, 0]), byte);
  const damaged = fc
    .tuple(fc.constantFrom(...validTransactions(chain)), fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([valid, edits]) =>
      edits.reduce((bytes, [at, [cut, add], value]) => bytes.toSpliced(at, cut, ...(add ? [value] : [])), valid),
    );
  const outcomes = new Set();
  fc.assert(
    fc.property(
      fc.oneof({ arbitrary: damaged, weight: 9 }, fc.uint8Array({ maxLength: 1300, size: "max" })),
      (bytes) => {
        const text = Buffer.from(bytes).toString("base64");
        const simulated = chain.reply("simulateTransaction", text, {
          encoding: "base64",
          replaceRecentBlockhash: true,
        });
        const sent = chain.reply("sendTransaction", text, { encoding: "base64", skipPreflight: true });
        const priced = chain.reply("getFeeForMessage", Buffer.from(bytes).subarray(65).toString("base64"));
        for (const { error } of [simulated, sent, priced]) expect(error?.code ?? -32602n, error?.message).toBe(-32602n);
        outcomes.add(simulated.error ? "refused" : simulated.result.value.err ? "failed" : "ran");
      },
    ),
    SEEDED,
  );
  expect([...outcomes].sort()).toEqual(["failed", "ran", "refused"]);
});

test("no parameters make a method fail inside", () => {
  const chain = openSandbox();
  const names = Object.keys({ ...accountMethods(), ...clusterMethods(), ...executionMethods(), ...historyMethods() });
  const key = fc.oneof(
    fc.constantFrom(`${chain.wallet.publicKey}`, `${spl.NATIVE_MINT}`, `${spl.TOKEN_PROGRAM_ID}`),
    fc.integer({ min: 30, max: 66 }).map((length) => "1".repeat(length)),
    fc.stringMatching(/^[1-9A-Za-z]{40,46}$/),
  );
  const param = fc.oneof(key, key, fc.array(key), fc.bigInt(-1n, 2n ** 65n), fc.jsonValue({ maxDepth: 2 }));
  fc.assert(
    fc.property(fc.constantFrom(...names), fc.array(param, { maxLength: 3 }), (name, params) => {
      const { error } = chain.reply(name, ...params);
      expect(error?.code, error?.message).not.toBe(INTERNAL_ERROR);
    }),
    SEEDED,
  );
});

test("a key of the wrong length never reaches LiteSVM", () => {
  const chain = openSandbox();
  const short = "1".repeat(31);
  const account = { lamports: SOL, owner: "1".repeat(32), data: new Uint8Array() };
  expect(chain.reply("requestAirdrop", short, SOL).error.code).toBe(-32602n);
  expect(() => chain.sandbox.fundOnce(short)).toThrow("not a Solana address");
  expect(() => chain.sandbox.setAccount(short, account)).toThrow("not a Solana address");
  expect(() => chain.sandbox.setAccount(`${newAddress()}`, { ...account, owner: short })).toThrow(
    "not a Solana address",
  );
  expect(() => chain.sandbox.setAccount(`${newAddress()}`, { ...account, lamports: 2n ** 64n })).toThrow("lamports");
});

test.each([
  ["{", -32700],
  ["null", -32600],
  ['{"id":7,"method":"getBlock"}', -32601],
  ['{"id":7,"method":"toString"}', -32601],
  ['{"id":7,"method":"getSlot","params":{}}', -32602],
  [`{"id":7,"method":"getAccountInfo","params":["${"1".repeat(32)}",{"encoding":"base64+zstd"}]}`, -32602],
])("%s is error %d", (body, code) => {
  const reply = JSON.parse(openSandbox().sandbox.handle(body));
  expect(reply).toMatchObject({ jsonrpc: "2.0", id: body.includes("id") ? 7 : null, error: { code } });
});
