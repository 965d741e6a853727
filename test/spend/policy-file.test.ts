import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { formatAmount } from "../../src/core/amounts.ts";
import { policyOf } from "../../src/spend/policy/load-policy.ts";
import { formatQuantity, toQuantity } from "../../src/spend/policy/quantity.ts";
import { policySchema } from "../../src/spend/policy/schema.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";

const EXAMPLE = readFileSync("examples/policy.json", "utf8");
const node = await openNode("sandbox");

async function startWith(bytes) {
  const purser = await node.start();
  writeFileSync(join(purser.home, "policy.json"), bytes);
  return purser;
}

test("the published schema is current, takes the example and refuses a misspelt key", async () => {
  const schema = z.toJSONSchema(policySchema, { io: "input" });
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot("../../schemas/policy.schema.json");
  const isValid = new Ajv({ allowUnionTypes: true }).compile(schema);
  expect([isValid(JSON.parse(EXAMPLE)), isValid({ limits: { SOL: { perday: "1" } } })]).toEqual([true, false]);
});

test.each([
  ["as it is", EXAMPLE],
  ["with a byte-order mark and CRLF", `\ufeff${EXAMPLE.replaceAll("\n", "\r\n")}`],
  ["with a quoted version and a capital", EXAMPLE.replace(": 1,", ': "1",').replace('"ask"', '" Ask"')],
  ["in UTF-16", Buffer.from(`\ufeff${EXAMPLE}`, "utf16le")],
  [
    "with numbers, a decimal comma and a symbol in lower case",
    EXAMPLE.replace('"2"', "2.0").replace('"0.5"', '"0,5"').replace("SOL", "sol"),
  ],
])("the example %s sets the same limits", async (_, bytes) => {
  const { limits } = await (await startWith(bytes)).call("get_wallet");
  expect(limits).toEqual([
    { token: "SOL", perOperation: "0.5", perDay: "2", spentToday: "0", leftToday: "2" },
    { token: "USDC", perOperation: "25", perDay: "100", spentToday: "0", leftToday: "100" },
  ]);
});

test.each([
  ["", /line 1, column 1/],
  ['{\n  "limits": {},\n}', /line 3, column 1/],
  ["{ “limits”: {} }", /line 1, column 3.*curly quote/],
  ['{ "limit": {} }', /top level.*"limit"/],
  ['{ "limits": { "SOL": { "perday": "1" } } }', /limits\.SOL.*"perday".*perOperation, perDay/],
  ['{ "limits": { "SOL": {} } }', /limits\.SOL: Give perOperation, perDay or both/],
  ['{ "limits": { "SOL": { "perDay": "1,500" } } }', /limits\.SOL\.perDay.*ambiguous/],
  ['{ "limits": { "SOL": { "perDay": "1", "perDay": "9" } } }', /"perDay" is given twice/],
  ['{ "limits": { "SOL": { "perDay": "1" }, "wSOL": { "perDay": "9" } } }', /limits\.wSOL.*same token/],
  ['{ "limits": { "DOGE": { "perDay": "1" } } }', /limits\.DOGE.*mint address/],
  ['{ "limits": { "USD": { "perDay": "1" }, "usd": { "perDay": "9" } } }', /limits\.usd.*same token/],
  ['{ "callers": { "bot": { "limits": { "USD": { "perDay": "1" } } } } }', /callers\.bot: No caller can.*"oauth:"/],
  ['{ "callers": { "oauth: bot": { "limits": { "USD": { "perDay": "1" } } } } }', /No caller can have this id/],
  ['{ "callers": { "token": { "USD": { "perDay": "1" } } } }', /callers\.token/],
  ['{ "callers": { "token": { "limits": {} } } }', /callers\.token\.limits: Give at least one/],
  ['{ "callers": { "token": { "limits": { "EUR": { "perDay": "1" } } } } }', /callers\.token\.limits\.EUR/],
  ['{ "recipients": ["friend.sol"] }', /recipients\.0: Not a Solana address/],
  ['{ "overLimit": "allow" }', /overLimit/],
  ['{ "version": 2 }', /only format version 1/],
])("%j stops all signing and names the place", async (text, place) => {
  const purser = await startWith(text);
  const refusal = await purser.refusal("transfer", { to: newAddress(), amount: "0.1" });
  expect(refusal).toMatch(/^POLICY_REFUSED: policy\.json/);
  expect(refusal).toMatch(place);
  expect(await purser.call("get_wallet")).toMatchObject({ canSign: false, policy: expect.stringMatching(place) });
  expect(await node.lamports(purser.address)).toBe(100n * SOL);
});

test("any text is a policy or a worded refusal", () => {
  const limits = fc.record({ limits: fc.dictionary(fc.constantFrom("SOL", "__proto__", "usdc"), fc.jsonValue()) });
  const texts = fc.oneof(fc.json(), fc.string(), limits.map(JSON.stringify));
  const holds = fc.property(texts, (text) => {
    try {
      return policyOf(text, "mainnet").mode === "file";
    } catch (error) {
      return error.code === "POLICY_REFUSED";
    }
  });
  fc.assert(holds, { seed: 1, numRuns: 500 });
});

test("a quantity is exact to 18 decimals, and never understates past them", () => {
  const holds = fc.property(fc.bigInt(0n, 2n ** 64n), fc.nat(30), (units, decimals) => {
    const text = formatAmount(units, decimals);
    return decimals <= 18
      ? formatQuantity(toQuantity(text)) === text
      : toQuantity(text) * 10n ** BigInt(decimals - 18) >= units;
  });
  fc.assert(holds, { seed: 1 });
});
