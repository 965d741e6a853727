import { exec } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { HAS_TERMINAL, standInBrowser } from "../support/desktop.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner, withJournal } from "../support/owner.ts";

async function start(settings = {}, desktop = standInBrowser()) {
  const node = await openNode("sandbox");
  const purser = await node.start({ ...desktop.settings, PURSER_WAIT_SECONDS: "5", ...settings }, { spawn: true });
  purser.setPolicy({ limits: { SOL: { perOperation: "1" } } });
  const to = newAddress();
  return { ...purser, node, desktop, to, pay: (amount = "25") => purser.call("transfer", { to, amount }) };
}

/** `fetch` cannot set Host. */
function post(url, headers, body = "decision=approve") {
  const type = { "content-type": "application/x-www-form-urlencoded" };
  return new Promise((resolve, reject) => {
    request(url, { method: "POST", agent: false, headers: { ...type, ...headers } }, (response) =>
      resolve(response.resume().statusCode),
    )
      .on("error", reject)
      .end(body);
  });
}

test("only the page's own origin, host and secret decide, and only the request that was shown", async () => {
  const purser = await start();
  await purser.pay();
  const [ticket] = purser.desktop.links();
  const { url, headers } = await fetch(ticket);
  const { origin, port } = new URL(url);
  expect(origin).toBe(`http://127.0.0.1:${port}`);
  expect(headers.get("content-security-policy")).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
  expect((await fetch(ticket)).status).toBe(404);
  expect((await fetch(origin)).status).toBe(404);

  expect(await post(url, {})).toBe(403);
  expect(await post(url, { origin: "null" })).toBe(403);
  expect(await post(url, { origin: "https://example.invalid" })).toBe(403);
  expect(await post(url, { origin, host: `example.invalid:${port}` })).toBe(403);
  expect(await post(url.replace(/\/\w{48}\//, `/${"0".repeat(48)}/`), { origin })).toBe(404);
  expect(await post(url, { origin }, "decision=")).toBe(400);
  expect(await post(url, { origin, "content-length": 2 ** 21 })).toBe(413);
  await post(url.replace(/approval=\w+/, "approval=another"), { origin });
  await fetch(`${url}&decision=approve`);
  expect(await purser.pay()).toMatchObject({ status: "needs_approval" });

  expect(await post(url, { origin })).toBe(303);
  const { operationId } = await purser.pay();
  expect(await purser.node.lamports(purser.to)).toBe(25n * SOL);
  const { operation } = await withJournal(purser, (journal) => journal.entry(operationId));
  expect(operation.approval.decidedBy).toBe("page");
});

test("the page's link stays with the browser, and our secrets stay with us", async () => {
  const purser = await start({ JUPITER_API_KEY: "a-jupiter-key", SOME_PLUGIN_TOKEN: "a-plugin-token", DISPLAY: ":7" });
  const results = [await purser.pay()];
  expect(results[0].message).toContain("if their browser shows it");
  const [ticket] = purser.desktop.links();
  const { url } = await fetch(ticket);
  results.push(await purser.pay(), await purser.call("get_operations"));
  expect(results[1].message).toContain("page that is open");
  await purser.close();

  const files = readdirSync(purser.home).map((name) => readFileSync(join(purser.home, name), "latin1"));
  const seen = [JSON.stringify(results), purser.stderr(), ...files].join();
  for (const link of [ticket, url]) expect(seen).not.toContain(/\w{48}/.exec(link)[0]);
  expect(purser.desktop.environment()).toContain("DISPLAY=:7");
  expect(purser.desktop.environment()).not.toMatch(/SOLANA|PURSER_|a-jupiter-key|a-plugin-token/);
});

test("calls share a tab while its request waits, and the next request gets a new one", async () => {
  const purser = await start();
  const [first] = await Promise.all([purser.pay(), purser.pay()]);
  await Promise.all([purser.pay(), purser.pay("26"), purser.pay("27")]);
  expect(purser.desktop.links()).toHaveLength(1);
  await decideAsOwner(purser, first.operationId, false);
  await purser.pay("28");
  expect(purser.desktop.links()).toHaveLength(2);
});

test("with PURSER_OPEN_BROWSER=false nothing opens", async () => {
  const purser = await start({ PURSER_OPEN_BROWSER: "false" });
  expect((await purser.pay()).message).not.toContain("page");
  expect(purser.desktop.links()).toEqual([]);
});

test.each([
  ["fails", () => start({}, standInBrowser(3))],
  ["is missing", () => start({ BROWSER: join(import.meta.dirname, "no-such-browser") })],
])("a browser that %s leaves the terminal's way", async (_, begin) => {
  const { status, message } = await (await begin()).pay();
  expect(status).toBe("needs_approval");
  expect(message).toContain("purser approve");
  expect(message).not.toMatch(/page|browser/);
});

test.runIf(HAS_TERMINAL)(
  "with no desktop no page is claimed, and the command works with nothing on the path",
  async () => {
    const purser = await start({ BROWSER: "" });
    const { message, operationId } = await purser.pay();
    expect(message).not.toMatch(/page|browser/);
    const [, command] = /on the path: `(.*?)`/.exec(message);
    const { stdout } = await promisify(exec)(command.replace(` approve ${operationId}`, ` deny ${operationId}`), {
      env: { PATH: "" },
    });
    expect(stdout).toContain("Declined: Send 25 SOL");
  },
);
