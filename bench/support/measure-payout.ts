import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { csvOf, newRows } from "../../test/payments/batch-support.ts";
import { newMeter } from "./metered-server.ts";

const SERVER = fileURLToPath(new URL("../../dist/server.js", import.meta.url));
const WAIT_SECONDS = 600;

const listOf = (rows) => csvOf(newRows(rows), () => "0.001");

async function connect(home, args) {
  writeFileSync(join(home, ".env"), "");
  const env = { PURSER_HOME: home, PURSER_FILES_DIR: home, PURSER_WAIT_SECONDS: String(WAIT_SECONDS) };
  const client = new Client({ name: "bench", version: "0" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  return client;
}

/** Pays a list on a fresh sandbox, through a built server over stdio. Token rows each open an account. */
export async function measurePayout(rows, { inToken = false, server = SERVER } = {}) {
  const home = mkdtempSync(join(tmpdir(), "purser-bench-"));
  const meter = newMeter();
  const usage = () => sleep(350).then(meter.read);
  const client = await connect(home, [...meter.nodeArgs, server]);
  async function call(name, input) {
    const result = await client.callTool({ name, arguments: input }, undefined, { timeout: WAIT_SECONDS * 1100 });
    if (result.structuredContent?.status !== "confirmed") throw new Error(result.content[0].text);
    return { ...result.structuredContent, text: result.content[0].text };
  }
  try {
    const mint = { name: "Bench", symbol: "BENCH", initialSupply: "1000" };
    const token = inToken ? (await call("create_token", mint)).mint : "SOL";
    await call("batch_transfer", { csv: listOf(20), token });
    writeFileSync(join(home, "list.csv"), listOf(rows));

    const [before, start] = [await usage(), performance.now()];
    const { paid, transactionCount, text } = await call("batch_transfer", { file: "list.csv", token });
    const [seconds, after] = [(performance.now() - start) / 1000, await usage()];
    return {
      rows: paid,
      transactions: transactionCount,
      seconds,
      cpuSeconds: after.cpuSeconds - before.cpuSeconds,
      addedMb: after.peakMb - before.peakMb,
      peakMb: after.peakMb,
      resultTokens: encode(text).length,
    };
  } finally {
    await client.close();
    rmSync(home, { recursive: true, force: true });
  }
}
