import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { parseArguments } from "../../src/actions/arguments.ts";
import { defineWrite } from "../../src/actions/define.ts";
import { EXAMPLE } from "../../src/actions/examples.ts";
import * as fields from "../../src/actions/fields.ts";
import { PurserError } from "../../src/core/errors.ts";

const to = EXAMPLE.recipient;
const action = defineWrite({
  name: "pay",
  input: {
    to: fields.address("To"),
    amount: fields.amount("Amount"),
    token: fields.token().optional(),
    memo: fields.chainText(8, "Memo").optional(),
    limit: fields.limit(10, 20),
    window: z.enum(["1h", "24h"]).optional(),
    tags: z.array(z.string()).optional(),
  },
  output: {},
});
const parse = (given) => parseArguments(action, { to, amount: "1", ...given });

test.each([undefined, null, "", "null", " NULL ", "undefined", "None"])(
  "an optional argument given as %j is absent",
  (value) => {
    expect(
      parse({
        token: value,
        memo: value,
        idempotencyKey: value,
        window: value,
        limit: value,
        dryRun: value,
        tags: value,
      }),
    ).toEqual(parse({}));
    expect(parse({}).limit).toBe(10);
  },
);

test("the fields that a workflow host adds are dropped, unless the tool has them", () => {
  const added = { toolCallId: "call_1", sessionId: "9f", action: "sendMessage", chatInput: "Pay 1", tool: "pay" };
  expect(parse(added)).toEqual(parse({}));
  const own = defineWrite({ name: "own", input: { sessionId: z.string() }, output: {} });
  expect(parseArguments(own, added)).toEqual({ sessionId: "9f" });
});

test.each([
  [{ limit: "5" }, { limit: 5 }],
  [{ dryRun: "false" }, { dryRun: false }],
  [{ dryRun: "True" }, { dryRun: true }],
  [{ tags: '["a", "b"]' }, { tags: ["a", "b"] }],
  [{ tags: "a, b" }, { tags: ["a", "b"] }],
  [{ tags: [3, "b"] }, { tags: ["3", "b"] }],
  [{ tags: 3 }, { tags: ["3"] }],
  [{ memo: "nullify" }, { memo: "nullify" }],
  [{ window: "24H" }, { window: "24h" }],
  [{ memo: 1042 }, { memo: "1042" }],
  [{ token: " usdc " }, { token: "USDC" }],
  [{ amount: 8.2 }, { amount: { text: "8.2" } }],
  [{ to: ` ${to}\n` }, { to }],
  [{ to: `https://explorer.solana.com/address/${to}?cluster=devnet` }, { to }],
  [{ to: "Example.SOL" }, { to: "example.sol" }],
])("%j means %j", (given, meant) => expect(parse(given)).toMatchObject(meant));

test.each([
  [{ tokn: "USDC" }, /no argument "tokn".*to, amount, token\?/],
  [{ toolCallId: "call_1", tokn: "USDC" }, /no argument "tokn"/],
  [{ action: "preview" }, /no argument "action"/],
  [{ tool: "burn" }, /no argument "tool"/],
  [{ amount: "null" }, /^amount: .*not a decimal number/],
  [{ mint: null }, /no argument "mint"/],
  [JSON.parse('{"__proto__": {}}'), /no argument "__proto__"/],
  [{ amount: null }, /^amount: This argument is missing/],
  [{ amount: true }, /^amount: /],
  [{ dryRun: "maybe" }, /^dryRun: /],
  [{ limit: 21 }, /^limit: .*20/],
  [{ memo: "ééééé" }, /^memo: .*8 bytes/],
  [{ to: `0x${"ab".repeat(20)}` }, /^to: .*Ethereum/],
  [{ token: "  " }, /^token: /],
])("%j is refused", (given, cause) => {
  expect(() => parse(given)).toThrow(expect.toSatisfy(({ message, remedy }) => cause.test(`${message} ${remedy}`)));
});

test("any JSON in any argument is parsed or refused as invalid input", () => {
  const given = fc.dictionary(fc.constantFrom(...Object.keys(action.input), "dryRun"), fc.jsonValue(), { maxKeys: 2 });
  const holds = (input) => {
    try {
      return typeof parse(input).to === "string";
    } catch (error) {
      return error instanceof PurserError && error.code === "INVALID_INPUT";
    }
  };
  fc.assert(fc.property(given, holds), { seed: 3, numRuns: 1000 });
});
