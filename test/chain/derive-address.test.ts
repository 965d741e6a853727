import { PublicKey } from "@solana/web3.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { deriveAddress, isOnCurve } from "../../src/chain/derive-address.ts";

const key = fc.uint8Array({ minLength: 32, maxLength: 32 }).map((bytes) => new PublicKey(bytes));
const agrees = (one: PublicKey) => {
  expect(isOnCurve(one.toBase58())).toBe(PublicKey.isOnCurve(one));
};

test("an address is on the curve when web3.js says so", () => {
  fc.assert(fc.property(key, agrees), { seed: 1, numRuns: 2000 });
});

test("likewise at each end of the field and past it, with either sign", () => {
  for (let step = 0n; step < 40n; step++) {
    for (const value of [step, 2n ** 255n - 1n - step].flatMap((y) => [y, y + 2n ** 255n]))
      agrees(new PublicKey(Buffer.from(value.toString(16).padStart(64, "0"), "hex").reverse()));
  }
});

test("derives the addresses that web3.js derives", () => {
  fc.assert(
    fc.property(key, fc.array(fc.uint8Array({ maxLength: 32, size: "max" })), (program, seeds) => {
      expect(deriveAddress(String(program), seeds)).toBe(String(PublicKey.findProgramAddressSync(seeds, program)[0]));
    }),
    { seed: 1, numRuns: 300 },
  );
  expect(() => deriveAddress(String(PublicKey.default), ["x".repeat(33)])).toThrow("Max seed length exceeded");
});
