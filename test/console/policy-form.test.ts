import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { saveForm } from "../../src/console/limits.ts";
import { formOfBody, formOfText } from "../../src/console/policy-form.ts";
import { formatAmount } from "../../src/core/amounts.ts";
import { wordPolicy } from "../../src/owner/policy-words.ts";
import { parsePolicyFile } from "../../src/spend/policy/load-policy.ts";
import { readPolicy } from "../../src/spend/policy/store.ts";
import { newAddress } from "../support/nodes.ts";
import { tempFolder } from "../support/purser.ts";

const [ONE, TWO] = [newAddress(), newAddress()];

async function withPolicy(policy, home = tempFolder()) {
  const [path, text, books] = [join(home, "policy.json"), JSON.stringify(policy), { settings: { home } }];
  writeFileSync(path, text, { mode: 0o600 });
  const { basis } = await readPolicy(books);
  const submit = (typed) => saveForm(books, formOfBody(new URLSearchParams(`basis=${basis}&${typed}`)));
  return { home, books, basis, path, text, submit, read: () => readFileSync(path, "utf8") };
}

test("saving an untouched form changes no rule", async () => {
  const amount = fc.bigInt(0n, 10n ** 24n).map((units) => formatAmount(units, 9));
  const limit = fc.oneof(fc.record({ perDay: amount }), fc.record({ perOperation: amount, perDay: amount }));
  const limits = (minKeys) => fc.dictionary(fc.constantFrom("USD", "SOL", "usdc", ONE), limit, { minKeys });
  const keys = {
    $schema: fc.constant("./policy.schema.json"),
    limits: limits(0),
    callers: fc.dictionary(fc.constantFrom("token", "oauth:a b"), fc.record({ limits: limits(1) }), { minKeys: 1 }),
    recipients: fc.subarray([ONE, TWO]),
    buy: fc.oneof(fc.constant("any"), fc.subarray(["SOL", ONE])),
    trustedPrograms: fc.subarray([ONE, TWO]),
    maxFee: amount,
    maxSlippageBps: fc.nat(10_000),
    maxPriceImpactPercent: fc.nat(1000).map((tenths) => tenths / 10),
    overLimit: fc.constantFrom("ask", "refuse"),
  };
  const home = tempFolder();
  const holds = fc.asyncProperty(fc.record(keys, { requiredKeys: [] }), async (policy) => {
    const { books, basis, text, read } = await withPolicy(policy, home);
    expect(await saveForm(books, formOfText(text, basis))).toBe("saved");
    expect(parsePolicyFile(read())).toEqual(parsePolicyFile(text));
  });
  await fc.assert(holds, { seed: 7, numRuns: 40 });
});

test("it keeps the keys that it does not show and the file's mode, and may be sent twice", async () => {
  const { home, path, submit, read } = await withPolicy({ trustedPrograms: [ONE], maxFee: "1" });
  const typed = `token=+SOL&perDay=1+000,50&token=&perDay=&onlyListed=on&recipients="${ONE}";%0D%0A%0D%0A${TWO},${ONE}`;
  expect([await submit(typed), await submit(typed)]).toEqual(["saved", "saved"]);
  expect(JSON.parse(read())).toEqual({
    trustedPrograms: [ONE],
    limits: { SOL: { perDay: "1000.5" } },
    recipients: [ONE, TWO],
  });
  expect(readdirSync(home)).toEqual(["policy.json"]);
  if (process.platform !== "win32") expect(statSync(path).mode & 0o777).toBe(0o600);
});

test.each([
  ["token=SOL&perDay=-1", "limit-perDay-0", "plain number"],
  ["token=SOL", "limit-perDay-0", "Enter an amount"],
  ["token=&perDay=1", "limit-token-0", "built-in symbol"],
  ["token=SOL&perDay=1&token=wsol&perDay=9", "limit-token-1", "same token"],
  ["token=DOGE&perDay=1", "limit-token-0", "built-in symbol"],
  ["caller=alice&callerToken=USD&callerPerDay=1", "caller-caller-0", "oauth:"],
  ["caller=token&callerToken=USD&callerPerDay=$1", "caller-perDay-0", "plain number"],
  ["onlyListed=on&recipients=alice", "recipients", '"alice" is not a Solana address'],
  [`recipients=${ONE}`, "recipients", "not in force"],
  ["buy=SOL,DOGE", "buy", "DOGE"],
  ["maxSlippageBps=lots", "maxSlippageBps", "whole number"],
  ["overLimit=allow", "overLimit", "Choose"],
])("%s is marked at its field, and the file stays", async (typed, field, message) => {
  const { submit, read, text } = await withPolicy({ limits: { SOL: { perDay: "2" } } });
  expect([...(await submit(typed))]).toEqual([[field, expect.stringContaining(message)]]);
  expect(read()).toBe(text);
});

test("a file that appeared after the form was opened is not replaced", async () => {
  const { books, read, text } = await withPolicy({ overLimit: "refuse" });
  expect(await saveForm(books, formOfText("{}", ""))).toBe("stale");
  expect(read()).toBe(text);
});

test.each([
  [{ limits: { USDC: { perDay: 5 } }, overLimit: "refuse" }, "Every operation is refused"],
  [{ limits: { wsol: { perOperation: 1 } } }, "Many small payments can take all"],
  [{ limits: { USD: { perDay: 5 }, SOL: { perOperation: 1 } } }, undefined],
])("%j is worded with its true consequence", (policy, warning) => {
  const words = wordPolicy(parsePolicyFile(JSON.stringify(policy)));
  expect(words.warning).toEqual(warning && expect.stringContaining(warning));
});
