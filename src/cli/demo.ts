import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { messageOf } from "../core/errors.ts";
import { PACKAGE_ROOT, VERSION } from "../core/package.ts";
import type { Settings } from "../core/settings.ts";
import { textOf } from "../mcp/render.ts";
import type { Invocation } from "./command.ts";
import { type CallTool, marketSteps, walletSteps } from "./demo-steps.ts";

/** The market's settings carry over, and the machine's, such as a proxy. The user's key and network never do. */
function demoEnvironment({ apiKeys, baseUrls }: Settings, home: string): Record<string, string> {
  // biome-ignore lint/style/noProcessEnv: handed on to a child process, not read
  const inherited = Object.entries(process.env).filter(([name]) => !/^(SOLANA_|PURSER_|RPC_URL$)/i.test(name));
  return {
    ...Object.fromEntries(inherited),
    PURSER_HOME: home,
    PURSER_WAIT_SECONDS: "20",
    COINGECKO_DEMO_API_KEY: apiKeys.coingeckoDemo ?? "",
    COINGECKO_PRO_API_KEY: apiKeys.coingeckoPro ?? "",
    COINGECKO_BASE_URL: baseUrls.coingecko ?? "",
    GECKOTERMINAL_BASE_URL: baseUrls.geckoterminal ?? "",
  };
}

function narrate(client: Client): CallTool {
  let step = 0;
  return async (heading, name, input) => {
    console.log(`\n${++step}. ${heading}\n   > ${name} ${JSON.stringify(input)}`);
    const result = (await client.callTool({ name, arguments: input })) as CallToolResult;
    if (result.isError) throw new Error(textOf(result));
    console.log(textOf(result).replace(/^/gm, "   "));
    return result.structuredContent ?? {};
  };
}

async function show(client: Client): Promise<number> {
  const { tools } = await client.listTools();
  console.log(
    `Connected over stdio: ${tools.length} tools, on a throwaway sandbox that runs the real Solana programs.`,
  );
  const call = narrate(client);
  try {
    await walletSteps(call);
  } catch (error) {
    console.error(`   ${messageOf(error)}`);
    return 1;
  }
  await marketSteps(call).catch((error) => console.log(`   Market data is unreachable. ${messageOf(error)}`));
  console.log("\nDone. The README shows how to give these tools to Claude Desktop or Cursor.");
  return 0;
}

export async function run({ configuration }: Invocation): Promise<number> {
  const { settings } = configuration();
  const home = mkdtempSync(join(tmpdir(), "purser-demo-"));
  // An empty file here keeps the server from reading the package's own .env.
  writeFileSync(join(home, ".env"), "");
  const client = new Client({ name: "purser-demo", version: VERSION });
  try {
    const args = ["--disable-warning=ExperimentalWarning", join(PACKAGE_ROOT, "dist", "server.js")];
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, env: demoEnvironment(settings, home) }),
    );
    return await show(client);
  } finally {
    await client.close();
    rmSync(home, { recursive: true, force: true });
  }
}
