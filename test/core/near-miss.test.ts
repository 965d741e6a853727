import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfiguration } from "../../src/core/settings.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { tempFolder } from "../support/purser.ts";

function nearMissOf(dotenv, env = {}) {
  const home = tempFolder();
  writeFileSync(join(home, ".env"), dotenv);
  return loadConfiguration({ env: { PURSER_HOME: home, ...env } }).settings.nearMiss;
}

test.each([
  ["PURSER_READONLY", "PURSER_READ_ONLY"],
  ["purser_read_only", "PURSER_READ_ONLY"],
  ["PUSRER_READ_ONLY", "PURSER_READ_ONLY"],
  ["PURSER-READ-ONLY", "PURSER_READ_ONLY"],
  ["PURSER_DATABASE_URI", "PURSER_DATABASE_URL"],
  ["PURSER_HOEM", "PURSER_HOME"],
  ["PURSER_TOOLSET", "PURSER_TOOLSETS"],
])("%s is taken for %s, in .env and in the environment", (given, meant) => {
  expect([nearMissOf(`${given}=x`), nearMissOf("", { [given]: "x" })]).toEqual([
    { given, meant },
    { given, meant },
  ]);
});

test("other programs' and plugins' names are left alone", () => {
  expect(nearMissOf("RPC_URLS=x")).toEqual({ given: "RPC_URLS", meant: "RPC_URL" });
  expect(nearMissOf("", { RPC_URLS: "x" })).toBeUndefined();
  const others = ["PURSER_HOST", "PURSER_SHOP_TOKEN", "DATABASE_URL", "OTEL_TRACES_EXPORTERS", "JUPITER_API_URL"];
  expect(nearMissOf(others.map((name) => `${name}=x`).join("\n"))).toBeUndefined();
  expect(nearMissOf("PURSER_READONLY=\nPURSER_TOOLSET=all\nPURSER_TOOLSETS=all")).toBeUndefined();
});

test("a slip in any documented setting is caught", () => {
  const rows = readFileSync("docs/settings.md", "utf8").matchAll(/^\| `((?:PURSER|SOLANA)_[A-Z_]+)`/gm);
  const names = [...rows].map(([, name]) => name);
  expect(names.length).toBeGreaterThan(10);
  expect(names.map((name) => nearMissOf(`${name.toLowerCase()}=x`)?.meant)).toEqual(names);
});

test("a near miss stops signing and leaves reading", async () => {
  const node = await openNode("sandbox");
  const [purser, to] = [await node.start({ PURSER_DATABASE_URI: "postgres://hunter2@db" }), newAddress()];
  const refusal = await purser.refusal("transfer", { to, amount: "1" });
  expect(refusal).toMatch(/PURSER_DATABASE_URI is not a setting.*rename it to PURSER_DATABASE_URL/);
  expect(refusal).not.toContain("hunter2");
  expect(await purser.call("get_wallet")).toMatchObject({ canSign: false, policy: expect.stringContaining("_URL") });
  expect([(await purser.call("get_balance")).amount, await node.lamports(to)]).toEqual(["100", 0n]);
});
