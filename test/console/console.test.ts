import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HAS_TERMINAL, runInTerminal, runPiped, startConsole } from "../support/desktop.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { OFFLINE, startPurser, testEnv } from "../support/purser.ts";

async function open(env) {
  const { ticket, stop } = await startConsole(env);
  const { url } = await fetch(ticket);
  const headers = { origin: new URL(url).origin };
  return {
    url,
    stop,
    get: async (page) => (await fetch(new URL(page, url))).text(),
    post: (page, form) => fetch(new URL(page, url), { method: "POST", headers, body: new URLSearchParams(form) }),
  };
}

const toolsOf = async (env) => (await (await startPurser(env)).client.listTools()).tools.map(({ name }) => name);

test("its link never goes down a pipe", async () => {
  const refused = await runPiped(testEnv(), ["console"]);
  expect(refused).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("only on a terminal") });
  const { code, output } = await (await open(testEnv())).stop();
  expect(code).toBe(0);
  expect(output).not.toMatch(/127\.0\.0\.1|\w{48}/);
});

test.runIf(HAS_TERMINAL)("a terminal gets the link, until Ctrl+C", async () => {
  const terminal = runInTerminal(testEnv(), ["console"]);
  await terminal.shows("Ctrl+C");
  expect(await (await fetch(/http:\S+/.exec(terminal.screen())[0])).text()).toContain("Balances");
  terminal.type("\u0003");
  expect(await terminal.ended).toBe(0);
});

test("a limit with no perDay is warned of", async () => {
  const purser = await (await openNode("sandbox")).start();
  purser.setPolicy({ limits: { SOL: { perOperation: "1" } } });
  const { get } = await open(purser.env);
  for (const page of ["", "limits"]) expect(await get(page)).toMatch(/Many small payments can take all .*SOL/);
});

test("with no key, or a node that is down, what waits is still shown", async () => {
  const purser = await (await openNode("sandbox")).start();
  purser.setPolicy({});
  await purser.call("transfer", { to: newAddress(), amount: "25" });
  const env = { ...purser.env, RPC_URL: `${OFFLINE}/?api-key=a-node-credential` };
  const [keyless, cutOff] = await Promise.all(
    [{ ...env, SOLANA_PRIVATE_KEY: "" }, env].map(async (settings) => (await open(settings)).get("wallet")),
  );
  expect(keyless).toMatch(/No key is set.*Waiting for you \(1\)/s);
  expect(cutOff).toMatch(/note bad.*Waiting for you \(1\)/s);
  expect(cutOff).not.toContain("a-node-credential");
});

test("PURSER_TOOLSETS and read-only mode win over the switches", async () => {
  const env = testEnv({ PURSER_TOOLSETS: "payments" });
  const saved = '{"version":1,"tools":{"transfer":false,"check_payment":true,"create_token":true}}';
  writeFileSync(join(env.PURSER_HOME, "tools.json"), saved);
  expect(await toolsOf(env)).toEqual(["transfer", "batch_transfer"]);
  const readOnly = await toolsOf({ ...env, PURSER_TOOLSETS: "", PURSER_READ_ONLY: "true" });
  expect(readOnly).toContain("check_payment");
  expect(readOnly).not.toContain("create_token");

  const site = await open(env);
  expect(await site.get("tools")).toContain("PURSER_TOOLSETS is set");
  expect((await site.post("tools", { on: "get_wallet" })).status).toBe(409);
  expect(readFileSync(join(env.PURSER_HOME, "tools.json"), "utf8")).toBe(saved);
});

test("broken switches stop a server, and the console repairs them and keeps a plugin's", async () => {
  const env = testEnv({ PURSER_TOOLSETS: "" });
  const path = join(env.PURSER_HOME, "tools.json");
  for (const text of ["{", "null", '{"version":2,"tools":{}}', '{"version":1,"tools":{"transfer":"false"}}']) {
    writeFileSync(path, text);
    await expect(toolsOf(env)).rejects.toThrow("tools.json is not JSON of the form");
  }
  const site = await open(env);
  expect(await site.get("tools")).toContain("is damaged");
  await site.post("tools", { on: "get_wallet" });
  expect(await toolsOf(env)).toEqual(["get_wallet"]);

  writeFileSync(path, '{"version":1,"tools":{"of_a_plugin":false}}');
  await site.post("tools", { on: "get_wallet" });
  expect(JSON.parse(readFileSync(path, "utf8")).tools).toMatchObject({ of_a_plugin: false, transfer: false });
});

test("a tool that the model has loaded is shown as on, and stays off once it is switched off", async () => {
  const purser = await startPurser({ PURSER_TOOLSETS: "" });
  await purser.call("enable_toolset", { toolset: "solana-pay" });
  const site = await open(purser.env);
  expect(await site.get("tools")).toMatch(/value="check_payment"[^>]*checked/);
  for (const _save of [1, 2]) await site.post("tools", { on: "enable_toolset" });
  expect(await purser.refusal("enable_toolset", { toolset: "solana-pay" })).toContain("the owner switched it off");
});

test("a broken policy is named and gets no form, and another origin cannot write one", async () => {
  const env = testEnv();
  const [site, path] = [await open(env), join(env.PURSER_HOME, "policy.json")];
  const foreign = { method: "POST", headers: { origin: "https://example.invalid" }, body: "token=SOL&perDay=9" };
  expect((await fetch(new URL("limits", site.url), foreign)).status).toBe(403);
  expect(existsSync(path)).toBe(false);

  writeFileSync(path, '{"limit": {}}');
  const page = await site.get("limits");
  expect(page).toContain("Unrecognized key");
  expect(page).not.toContain('action="limits"');
  expect(await site.get("wallet")).toMatch(/Balances.*100.*Unrecognized key/s);
});
