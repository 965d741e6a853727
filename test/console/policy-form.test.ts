import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { formOfBody, formOfFile, savePolicy } from "../../src/console/policy-form.ts";
import { formatAmount } from "../../src/core/amounts.ts";
import { parsePolicyFile } from "../../src/spend/policy/load-policy.ts";
import { newAddress } from "../support/nodes.ts";
import { tempFolder } from "../support/purser.ts";

const [ONE, TWO] = [newAddress(), newAddress()];

function withPolicy(policy, home = tempFolder()) {
  const [path, text] = [join(home, "policy.json"), JSON.stringify(policy)];
  writeFileSync(path, text, { mode: 0o600 });
  const { basis } = formOfFile(text);
  const submit = (typed) => savePolicy(home, formOfBody(new URLSearchParams(`basis=${basis}&${typed}`)));
  return { home, path, text, submit, read: () => readFileSync(path, "utf8") };
}

test("saving an untouched form changes no rule", () => {
  const amount = fc.bigInt(0n, 10n ** 24n).map((units) => formatAmount(units, 9));
  const limit = fc.oneof(fc.record({ perDay: amount }), fc.record({ perOperation: amount, perDay: amount }));
  const keys = {
    $schema: fc.constant("./policy.schema.json"),
    limits: fc.dictionary(fc.constantFrom("SOL", "usdc", ONE), limit),
    recipients: fc.subarray([ONE, TWO]),
    trustedPrograms: fc.subarray([ONE, TWO]),
    buy: fc.oneof(fc.constant("any"), fc.subarray(["SOL", "usdc", ONE])),
    maxFee: amount,
    maxSlippageBps: fc.nat(10_000),
    maxPriceImpactPercent: fc.nat(1000).map((tenths) => tenths / 10),
    overLimit: fc.constantFrom("ask", "refuse"),
  };
  const home = tempFolder();
  const holds = fc.property(fc.record(keys, { requiredKeys: [] }), (policy) => {
    const { text, read } = withPolicy(policy, home);
    savePolicy(home, formOfFile(text));
    expect(parsePolicyFile(read())).toEqual(parsePolicyFile(text));
  });
  fc.assert(holds, { seed: 7, numRuns: 40 });
});

test("it keeps the keys that it does not show and the file's mode, and reads a list however it is separated", () => {
  const { home, path, submit, read } = withPolicy({ trustedPrograms: [ONE], maxFee: "1" });
  submit(`token=+SOL&perDay=1+000,50&token=&perDay=&onlyListed=on&recipients="${ONE}";%0D%0A%0D%0A${TWO},${ONE}`);
  expect(JSON.parse(read())).toEqual({
    trustedPrograms: [ONE],
    limits: { SOL: { perDay: "1000.5" } },
    recipients: [ONE, TWO],
  });
  expect(readdirSync(home)).toEqual(["policy.json"]);
  if (process.platform !== "win32") expect(statSync(path).mode & 0o777).toBe(0o600);
});

test.each([
  ["token=SOL&perDay=-1", "negative"],
  ["token=SOL", "Give perOperation, perDay or both"],
  ["token=&perDay=1", "no token"],
  ["token=SOL&perDay=1&token=SOL&perDay=9", "two rows"],
  ["token=SOL&perDay=1&token=wsol&perDay=9", "same token"],
  ["token=DOGE&perDay=1", "not a built-in symbol"],
  ["onlyListed=on&recipients=alice", '"alice" is not a Solana address'],
  [`recipients=${ONE}`, "not in force"],
  ["maxSlippageBps=lots", "maxSlippageBps"],
  ["overLimit=allow", "overLimit"],
])("%s is refused, and the file stays", (typed, cause) => {
  const { submit, read, text } = withPolicy({ limits: { SOL: { perDay: "2" } } });
  expect(() => submit(typed)).toThrow(cause);
  expect(read()).toBe(text);
});

test("a file that appeared after the form was opened is not replaced", () => {
  const { home, read, text } = withPolicy({ overLimit: "refuse" });
  expect(() => savePolicy(home, formOfFile(undefined))).toThrow("has changed");
  expect(read()).toBe(text);
});
