import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { EXTENSION_ID, RESOURCE_MIME_TYPE } from "@modelcontextprotocol/ext-apps/server";
import { expect, test } from "vitest";
import { VIEW_DATA } from "../../src/core/view-data.ts";
import { newAddress } from "../support/nodes.ts";
import { atEnd, SERVER, startPurser, testEnv } from "../support/purser.ts";
import { POOL, startMarket, tradePage } from "./stand-in.ts";

const capabilities = { extensions: { [EXTENSION_ID]: { mimeTypes: [RESOURCE_MIME_TYPE] } } };
const TRADES = ["get_pool_trades", { poolAddress: POOL }];

test("only a host that shows views is told of them, and a view may call nothing but the price history", async () => {
  const [plain, rich] = await Promise.all([startPurser(), startPurser({}, { capabilities })]);
  const [{ tools: plainTools }, { tools }] = await Promise.all([plain, rich].map(({ client }) => client.listTools()));
  expect(tools.map(({ _meta, ...tool }) => tool)).toEqual(plainTools);

  const callable = tools.filter(({ _meta }) => _meta.ui.visibility.includes("app"));
  expect(callable.map(({ name }) => name)).toEqual(["get_price_history"]);
  const withReceipts = tools.filter(({ _meta }) => _meta.ui.resourceUri === "ui://purser/receipt.html");
  expect(withReceipts).toEqual(tools.filter(({ inputSchema }) => inputSchema.properties.idempotencyKey));

  const uris = new Set(tools.flatMap(({ _meta }) => _meta.ui.resourceUri ?? []));
  expect(uris.size).toBe(4);
  for (const uri of uris) {
    const [{ mimeType, text }] = (await rich.client.readResource({ uri })).contents;
    expect([mimeType, text.includes(`content="default-src 'none'`)]).toEqual([RESOURCE_MIME_TYPE, true]);
  }
  await expect(rich.client.readResource({ uri: "ui://purser/other.html" })).rejects.toThrow(/not found/i);
});

test("a view's data is in _meta, and the model reads the same as without views", async () => {
  const plain = await startMarket({ "/trades": tradePage() });
  const rich = await startPurser(plain.env, { capabilities });
  const [without, { _meta, ...shown }] = await Promise.all([plain.raw(...TRADES), rich.raw(...TRADES)]);
  const ageless = (result) => JSON.stringify(result).replace(/(ageSeconds\W+)\d+/g, "$1");
  expect(ageless(shown)).toBe(ageless(without));

  const { bars } = _meta[VIEW_DATA].more;
  expect(new Set(bars.slice(1).map(({ startMs }, index) => startMs - bars[index].startMs))).toEqual(new Set([5000]));
  for (const side of ["buyVolumeUsd", "sellVolumeUsd"])
    expect(bars.reduce((sum, bar) => sum + bar[side], 0)).toBeCloseTo(shown.structuredContent.summary[side], 0);

  const guardrails = [{ name: "as-is", output: (result) => result }];
  const guarded = await startPurser(plain.env, { capabilities, extensions: { guardrails } });
  const data = (await guarded.raw(...TRADES))._meta[VIEW_DATA];
  expect([data.symbols.SOL, data.more]).toEqual(["SOL", undefined]);
});

test("a receipt's view is given the wallet's address only where the result shows it", async () => {
  const payment = ["transfer", { to: newAddress(), amount: "1", dryRun: true }];
  const guardrails = [{ name: "hides", output: (result) => ({ ...result, changes: [] }) }];
  const open = await startPurser({}, { capabilities });
  const { address } = await open.call("get_wallet");
  expect((await open.raw(...payment))._meta[VIEW_DATA].wallet).toBe(address);
  const guarded = await startPurser({}, { capabilities, extensions: { guardrails } });
  const { structuredContent, _meta } = await guarded.raw(...payment);
  expect([structuredContent.status, _meta[VIEW_DATA].wallet]).toEqual(["preview", undefined]);
});

test("a client of protocol 2026-07-28 gets them too, from the built server", async () => {
  const versionNegotiation = { mode: { pin: "2026-07-28" } };
  const client = new Client({ name: "test", version: "0" }, { capabilities, versionNegotiation });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [SERVER], env: testEnv() }));
  atEnd(() => client.close());
  const uri = (await client.listTools()).tools.find(({ name }) => name === "get_portfolio")._meta.ui.resourceUri;
  expect((await client.readResource({ uri })).contents[0].text).toContain("<title>Portfolio</title>");
  expect((await client.callTool({ name: "get_portfolio", arguments: {} }))._meta[VIEW_DATA].symbols.SOL).toBe("SOL");
});
