import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { setContacts } from "../contacts/support.ts";
import { connectClient, spawnHttp } from "../support/clients.ts";
import { startIssuer } from "../support/issuer.ts";
import { openMainnet } from "../support/mainnet.ts";
import { HAS_SURFPOOL, newAddress } from "../support/nodes.ts";
import { startPurser, tempFolder } from "../support/purser.ts";

const PRINT_SHOP = "8PqKx1ZCGeRu964EjZY17wxSD2Yhkmw17H5hrALpVJ4H";

async function withContacts(purser) {
  await setContacts(purser, { "Print Shop": PRINT_SHOP, Sam: newAddress() });
  return purser;
}

async function onSandbox(settings = {}, { usdc, policy } = {}) {
  const purser = await withContacts(await startPurser(settings));
  if (usdc) await purser.call("request_airdrop", { token: "USDC", amount: usdc });
  if (policy) purser.setPolicy(policy);
  return purser;
}

async function onMainnet(limit) {
  const mainnet = await openMainnet();
  const purser = await withContacts(await mainnet.start({}, null));
  purser.setPolicy({ limits: { USD: limit } });
  return { mainnet, purser };
}

/** What each page says is so before its exchange begins. */
const STAGES = {
  "README.md": () => onSandbox({}, { policy: { limits: { SOL: { perOperation: "1", perDay: "5" } } } }),
  "docs/guides/start.md": () => startPurser({ PURSER_TOOLSETS: "" }),
  async "docs/guides/mainnet.md"() {
    const { mainnet, purser } = await onMainnet({ perOperation: "50", perDay: "200" });
    await mainnet.usdc.give(purser.address, 1_000_000_000n);
    return purser;
  },
  "docs/guides/pay.md"() {
    const folder = tempFolder();
    const rows = [`Design,${newAddress()},1200,`, `Hosting,${newAddress()},85.50,paid`, `Support,${newAddress()},640,`];
    writeFileSync(join(folder, "december.csv"), ["Name,Wallet,Amount,Status", ...rows].join("\n"));
    return onSandbox({ PURSER_FILES_DIR: folder }, { usdc: "5000" });
  },
  async "docs/guides/trade.md"() {
    const { mainnet, purser } = await onMainnet({ perOperation: "500", perDay: "1000" });
    await mainnet.offer(mainnet.usdc, 299_700_000n, { pays: 299_640_000n });
    return purser;
  },
  "docs/guides/launch.md": () => onSandbox(),
  async "docs/guides/books.md"() {
    const purser = await onSandbox({ PURSER_FILES_DIR: tempFolder() }, { usdc: "2000" });
    await purser.call("transfer", { to: "Print Shop", amount: "25", token: "USDC", memo: "Invoice 17" });
    await purser.call("transfer", { to: "Sam", amount: "900", token: "USDC" });
    // These payments are made today, which need not be in the page's year.
    return { raw: (tool, input) => purser.raw(tool, { ...input, until: "2099-12-31" }) };
  },
  async "docs/guides/team.md"() {
    const callers = { "oauth:support-bot": { limits: { USDC: { perDay: "50" } } } };
    const policy = { limits: { SOL: { perDay: "1" }, USDC: { perDay: "2000" } }, callers };
    const [{ env }, issuer] = [await onSandbox({}, { usdc: "5000", policy }), await startIssuer()];
    const { url } = await spawnHttp({ ...env, ...issuer.settings, PURSER_APPROVAL: "page" });
    return connectClient({ era: 2026, via: "http" }, env, { url, token: await issuer.token({ sub: "support-bot" }) });
  },
  "docs/guides/extend.md": () =>
    onSandbox({ PURSER_PLUGINS: resolve("examples/tip.js") }, { policy: { limits: { SOL: { perOperation: "1" } } } }),
};
const NEED_SURFPOOL = ["docs/guides/mainnet.md", "docs/guides/trade.md"];

/** A line of a result as a page prints it, where … stands for anything. */
const patternOf = (line) => new RegExp(`^${line.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("…", ".*")}$`, "m");

const GUIDES = readdirSync("docs/guides").map((name) => `docs/guides/${name}`);

test.for(["README.md", ...GUIDES])("the exchange in %s is what Purser answers", async (page, { skip }) => {
  skip(!HAS_SURFPOOL && NEED_SURFPOOL.includes(page));
  const turns = [...readFileSync(page, "utf8").matchAll(/^Model: +(\w+) (.*)\nPurser:((?: .*\n)+)/gm)];
  expect(turns.length).toBeGreaterThan(0);
  const purser = await STAGES[page]();
  for (const [, tool, input, lines] of turns) {
    const { text } = (await purser.raw(tool, JSON.parse(input))).content[0];
    for (const line of lines.trim().split(/\n +/)) expect(text, `${tool} ${input}`).toMatch(patternOf(line));
  }
});
