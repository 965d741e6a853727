import { parseJsonWithBigInts, stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import bs58 from "bs58";
import fc from "fast-check";
import { expect, test } from "vitest";
import { getBase58Decoder, getBase58Encoder } from "../../scripts/base58-codecs.js";
import quickBs58 from "../../scripts/bs58.js";
import { parseExactJson } from "../../src/core/exact-json.ts";

const SEEDED = { seed: 1, numRuns: 500 };

test("reads what kit's parser reads", () => {
  const value = fc.tuple(fc.jsonValue(), fc.bigInt(-(2n ** 128n), 2n ** 128n), fc.stringMatching(/^["\\\d -]*$/));
  fc.assert(
    fc.property(value, (each) => {
      const text = stringifyJsonWithBigInts(each);
      expect(parseExactJson(text)).toEqual(parseJsonWithBigInts(text));
    }),
    SEEDED,
  );
  expect(parseExactJson('{"b":18446744073709551615,"2":1.0,"1":[1e3,-0.5]}')).toEqual({
    b: 2n ** 64n - 1n,
    2: 1,
    1: [1000n, -0.5],
  });
});

test("reads a run of strings that hold millions of escapes between them", () => {
  const strings = Array(100).fill("\n".repeat(60_000));
  expect(parseExactJson(JSON.stringify([...strings, 7]))).toEqual([...strings, 7n]);
});

test.each(["01", "--1", "1.", "1e", ".5", "[1 2]", '"1', "{1:2}", "1e9999", ""])("refuses %j", (text) => {
  expect(() => parseExactJson(text)).toThrow();
});

test("the bundle's base58 agrees with the packages that it stands in for", () => {
  const bytes = fc.tuple(fc.nat(33), fc.uint8Array({ maxLength: 80, size: "max" }));
  fc.assert(
    fc.property(bytes, ([zeros, rest]) => {
      const whole = Buffer.concat([Buffer.alloc(zeros), rest]);
      expect(quickBs58.encode(whole)).toBe(bs58.encode(whole));
      expect(quickBs58.decode(bs58.encode(whole))).toEqual(whole);
      expect(getBase58Decoder().decode(whole)).toBe(bs58.encode(whole));
      expect(Buffer.from(getBase58Encoder().encode(bs58.encode(whole)))).toEqual(whole);
    }),
    SEEDED,
  );
  expect(() => quickBs58.decode("0OIl")).toThrow("Non-base58 character");
});
