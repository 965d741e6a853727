import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Keypair } from "@solana/web3.js";
import { expect, test, vi } from "vitest";
import tipPlugin from "../../examples/tip.js";
import { createServer } from "../../src/index.ts";
import * as kit from "../../src/mcp/kit.ts";
import { signerFromSeed } from "../../src/spend/signer.ts";
import { connectClient } from "../support/clients.ts";
import { serveLoopback } from "../support/loopback.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { atEnd, spawnPurser, startPurser, tempFolder, testEnv } from "../support/purser.ts";

const node = await openNode("sandbox");

test.each([
  ["docs/adding-a-tool.md", "examples/list-dexes.js"],
  ["docs/plugins.md", "examples/tip.js"],
  ["docs/plugins.md", "examples/library/server.ts"],
])("%s shows %s as it is", (page, example) => {
  expect(readFileSync(page, "utf8")).toContain(readFileSync(example, "utf8"));
});

test("one file adds a CoinGecko endpoint, on by default, with the cache and text cleaning", async () => {
  const paths = [];
  const url = await serveLoopback((request, response) => {
    paths.push(request.url);
    const data = ["Orca", "Two\nlines", "Third"].map((name, id) => ({ id: `dex-${id}`, attributes: { name } }));
    response.end(JSON.stringify({ data }));
  });
  const purser = await spawnPurser({
    PURSER_PLUGINS: "examples/list-dexes.js",
    PURSER_TOOLSETS: "",
    GECKOTERMINAL_BASE_URL: url,
  });
  expect(await purser.call("list_dexes", { limit: "2" })).toMatchObject({
    network: "mainnet",
    dexes: [{ id: "dex-0", name: "Orca" }, { name: "Two lines" }],
  });
  expect(await purser.text("list_dexes")).toContain("«Third»");
  expect(paths).toEqual(["/networks/solana/dexes"]);
});

test("a plugin's writing action is paid once, held to the policy and journalled", async () => {
  const purser = await node.start({ PURSER_PLUGINS: "examples/tip.js" }, { spawn: true });
  purser.setPolicy({ limits: { SOL: { perOperation: "2" } } });
  const to = newAddress();
  expect((await purser.call("tip", { to, amount: "1", dryRun: true })).status).toBe("preview");
  const { signature } = await purser.call("tip", { to, amount: "1" });
  expect(await purser.call("tip", { to, amount: 1 })).toMatchObject({ duplicate: true, signature });
  expect((await purser.call("tip", { to, amount: "3" })).status).toBe("needs_approval");
  expect((await purser.call("get_operations")).operations).toContainEqual(
    expect.objectContaining({ tool: "tip", signature }),
  );
  expect(await node.lamports(to)).toBe(SOL);
});

test("a payment is reported even when the plugin's own fields clash with the outcome's", async () => {
  const [tip] = tipPlugin(kit).actions;
  const clashing = { ...tip, output: { transactions: kit.z.number().optional() } };
  const purser = await node.start({}, { extensions: { actions: [clashing] } });
  const to = newAddress();
  expect(await purser.call("tip", { to, amount: "1" })).toMatchObject({ status: "confirmed" });
  expect(await node.lamports(to)).toBe(SOL);
});

test("read-only mode removes a plugin's writing action", async () => {
  const { client } = await startPurser({ PURSER_PLUGINS: "examples/tip.js", PURSER_READ_ONLY: "true" });
  expect((await client.listTools()).tools.map(({ name }) => name)).not.toContain("tip");
});

const READ = 'name: "mine", title: "T", description: "D", toolset: "x", input: {}, output: {}, run() {}';
test.each([
  ["export default {", "cannot be loaded"],
  ["export const actions = [];", "default export is not a function"],
  ["export default () => {};", "at its top level"],
  ["export default () => ({ guardrail: [] });", '"guardrail"'],
  ['export default () => ({ guardrails: [{ name: "g", before() {} }] });', "needs an input or an output"],
  [`export default () => ({ actions: [{ ${READ} }] });`, "defineRead or defineWrite"],
  [`export default (k) => ({ actions: [k.defineRead({ ${READ}, name: "get_balance" })] });`, "already exists"],
  [`export default (k) => ({ actions: [k.defineRead({ ${READ}, input: { a: "text" } })] });`, "actions.0.input.a"],
  [
    `export default (k) => ({ actions: [k.defineRead({ ${READ}, output: { a: k.z.bigint() } })] });`,
    "JSON cannot express",
  ],
  ['export default () => ({ signer: { address: "me", sign() {} } });', "signer.address"],
])("a plugin `%s` stops the start", async (source, cause) => {
  const path = join(tempFolder(), "plugin.mjs");
  writeFileSync(path, source);
  const error = await startPurser({ PURSER_PLUGINS: path }).catch((thrown) => thrown);
  expect(error.code).toBe("INVALID_SETTING");
  expect(error.message).toContain(path);
  expect(error.message).toContain(cause);
});

test("the library signs with a signer of one's own, where the settings hold no key", async () => {
  const inner = signerFromSeed(Keypair.generate().secretKey.subarray(0, 32));
  const signer = { address: inner.address, sign: vi.fn(inner.sign) };
  node.fund(signer.address);
  const server = await createServer({ env: testEnv({ RPC_URL: node.url }), signer });
  atEnd(() => server.close());
  const { url } = await server.serveHttp({ port: 0 });
  const to = newAddress();
  await (await connectClient({ era: "2026", via: "http" }, {}, { url })).call("transfer", { to, amount: "1" });
  expect(signer.sign).toHaveBeenCalledOnce();
  expect(await node.lamports(to)).toBe(SOL);
  expect((await server.call("get_wallet")).structuredContent).toMatchObject({ address: signer.address, canSign: true });
  await server.close();
  await expect(fetch(url)).rejects.toThrow();
});
