import fc from "fast-check";
import { expect, test } from "vitest";
import { formatAmount, parseAmount, toBaseUnits, U64_MAX } from "../../src/core/amounts.ts";
import { PurserError } from "../../src/core/errors.ts";

const SEEDED = { seed: 2, numRuns: 1000 };
const lamports = (value) => toBaseUnits(parseAmount(value), 9, "SOL");

test.each([
  ["1.005", 1_005_000_000n],
  [1.005, 1_005_000_000n],
  [8.2, 8_200_000_000n],
  [0.0041, 4_100_000n],
  [1e-9, 1n],
  ["9999999999", 9_999_999_999_000_000_000n],
  [" 1.50 ", 1_500_000_000n],
  [".5", 500_000_000n],
  ["0,5", 500_000_000n],
  ["0,500", 500_000_000n],
  ["1,000.50", 1_000_500_000_000n],
  ["1.000,50", 1_000_500_000_000n],
  ["1\u202f000,5", 1_000_500_000_000n],
  ["1,000,000", 1_000_000_000_000_000n],
  ["0.5 SOL", 500_000_000n],
  ["0.5sol", 500_000_000n],
  ["1.000000000000", 1_000_000_000n],
])("%j SOL is exactly %s lamports", (value, expected) => expect(lamports(value)).toBe(expected));

test.each([
  ["1,500", /ambiguous.*"1500" or "1.500"/],
  ["1abc", /not a decimal number/],
  ["1e3", /not a decimal number/],
  ["0x10", /not a decimal number/],
  ["1,00,0", /not a decimal number/],
  ["", /not a decimal number/],
  ["$5", /currency/],
  ["-1", /negative/],
  [-1, /negative/],
  ["0", /zero/],
  ["0.0000000001", /10 decimals.*never rounded/],
  ["5 USDC", /unit other than SOL/],
  ["18446744074", /maximum.*18446744073.709551615/],
  [0.1 + 0.2, /15 certain digits.*as text/],
  [2 ** 53, /15 certain digits/],
  ["9".repeat(100_000), /longer than/],
])("refusal %# names its cause", (value, cause) => {
  expect(() => lamports(value)).toThrow(expect.toSatisfy(({ message, remedy }) => cause.test(`${message} ${remedy}`)));
});

test("all is known in any letter case", () => expect(parseAmount(" ALL ").isAll).toBe(true));

test("every u64 survives being written and read, with any decimals", () =>
  fc.assert(
    fc.property(fc.bigInt(1n, U64_MAX), fc.integer({ min: 0, max: 255 }), (units, decimals) => {
      const text = formatAmount(units, decimals);
      expect(text).not.toMatch(/\.(\d*0)?$/);
      expect(toBaseUnits(parseAmount(text), decimals)).toBe(units);
    }),
    SEEDED,
  ));

test("a JSON number of up to 15 digits means what its text means", () =>
  fc.assert(
    fc.property(fc.bigInt(1n, 10n ** 15n - 1n), fc.integer({ min: 0, max: 18 }), (units, decimals) => {
      expect(toBaseUnits(parseAmount(JSON.parse(formatAmount(units, decimals))), decimals)).toBe(units);
    }),
    SEEDED,
  ));

test("any text is either refused with a remedy or keeps all its digits", () =>
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(..."0011599.,, '-") }), (text) => {
      const digits = (written) => written.replace(/\D/g, "").replace(/^0+|0+$/g, "");
      let amount;
      try {
        amount = parseAmount(text);
      } catch (error) {
        return error instanceof PurserError;
      }
      return digits(amount.text) === digits(text);
    }),
    SEEDED,
  ));
