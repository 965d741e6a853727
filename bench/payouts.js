// Pays lists of growing length on a fresh sandbox, through the built server over stdio, and fails if time or
// memory grows faster than the rows. Usage: node bench/payouts.js [--token] [ROWS...]
import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { PublicKey } from "@solana/web3.js";
import { encode } from "gpt-tokenizer/encoding/o200k_base";

const SERVER = fileURLToPath(new URL("../dist/server.js", import.meta.url));
const WAIT_SECONDS = 600;
/** Preloaded into the server, which alone can tell its peak memory on every platform. */
const METER = `import { writeFileSync } from "node:fs";
setInterval(() => writeFileSync(process.env.PURSER_HOME + "/usage.json", JSON.stringify(process.resourceUsage())), 100).unref();`;

function walletAddress() {
  for (;;) {
    const key = new PublicKey(randomBytes(32));
    if (PublicKey.isOnCurve(key)) return key.toBase58();
  }
}

const listOf = (rows) => Array.from({ length: rows }, () => `${walletAddress()},0.001`).join("\n");

async function usage(home) {
  await new Promise((resolve) => setTimeout(resolve, 350));
  const text = readFileSync(join(home, "usage.json"), "utf8");
  if (text === "") return usage(home);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(text);
  return { cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, peakMb: maxRSS / 1024 };
}

async function connect(home) {
  writeFileSync(join(home, ".env"), "");
  writeFileSync(join(home, "meter.mjs"), METER);
  const env = { PURSER_HOME: home, PURSER_FILES_DIR: home, PURSER_WAIT_SECONDS: String(WAIT_SECONDS) };
  const args = ["--import", pathToFileURL(join(home, "meter.mjs")).href, SERVER];
  const client = new Client({ name: "bench", version: "0" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
  return client;
}

async function measure(rows, inToken) {
  const home = mkdtempSync(join(tmpdir(), "purser-bench-"));
  const client = await connect(home);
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

    const [before, start] = [await usage(home), performance.now()];
    const { paid, transactionCount, text } = await call("batch_transfer", { file: "list.csv", token });
    const [seconds, after] = [(performance.now() - start) / 1000, await usage(home)];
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

const { values, positionals } = parseArgs({ options: { token: { type: "boolean" } }, allowPositionals: true });
const results = [];
for (const rows of positionals.length > 0 ? positionals.map(Number) : [1000, 2500, 5000, 10_000])
  results.push(await measure(rows, values.token));

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
console.table(
  results.map((result) => Object.fromEntries(Object.entries(result).map(([name, value]) => [name, +value.toFixed(1)]))),
);
const [first, last] = [results[0], results.at(-1)];
for (const figure of ["seconds", "cpuSeconds", "addedMb"]) {
  const [growth, allowed] = [last[figure] / first[figure], last.rows / first.rows];
  console.log(`${figure}: ${growth.toFixed(1)} times, for ${allowed} times the rows`);
  if (growth > allowed) process.exitCode = 1;
}
