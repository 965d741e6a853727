import { resolve } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { base58 } from "@scure/base";
import { Keypair } from "@solana/web3.js";
import { OFFLINE, SERVER, tempFolder, testEnv } from "../../test/support/purser.ts";

export const newKey = () => base58.encode(Keypair.generate().secretKey);

export const FLOOR = { script: resolve("bench/floor/stdio.js"), env: {} };

/** The built server with its default toolsets. */
export const purserWith = (settings) => ({ script: SERVER, env: testEnv({ PURSER_TOOLSETS: "", ...settings }) });

/** Another Solana MCP server, if BENCH_PEER names its entry script. It gets a throwaway key and a dead local node. */
export const PEER = process.env.BENCH_PEER && {
  script: resolve(process.env.BENCH_PEER),
  env: { RPC_URL: OFFLINE, SOLANA_PRIVATE_KEY: newKey() },
};

/** An earlier build of Purser, if BENCH_BASELINE names its `dist/server.js`. */
export const BASELINE = process.env.BENCH_BASELINE && resolve(process.env.BENCH_BASELINE);

/** Spawns a server as a host does, and lists its tools. The caller closes it. */
export async function spawnAndList({ script, env }) {
  const options = { command: process.execPath, args: [script], env, cwd: tempFolder(), stderr: "ignore" };
  const [transport, client] = [new StdioClientTransport(options), new Client({ name: "bench", version: "0" })];
  const start = performance.now();
  await client.connect(transport);
  // Not listTools(), which goes on to compile a validator for each tool in the client.
  const { tools } = await client.request({ method: "tools/list" }, ListToolsResultSchema);
  return { ms: performance.now() - start, client, tools, pid: transport.pid, close: () => client.close() };
}
