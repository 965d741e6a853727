// The entry point of the .mcpb bundle, which holds no native addon: so no libsql, and no sandbox.
import { loadConfiguration } from "../src/core/settings.ts";

function refuse(problem) {
  process.stderr.write(`UNSUPPORTED: ${problem}\n`);
  process.exitCode = 1;
}

function wouldUseSandbox() {
  try {
    return loadConfiguration().settings.network === "sandbox";
  } catch {
    // The server words a bad setting.
    return false;
  }
}

async function start() {
  if (!process.getBuiltinModule?.("node:sqlite")) {
    return refuse(
      `This bundle keeps its journal with node:sqlite, which Node ${process.versions.node} lacks. Update Claude Desktop or use Node 22.13 or later; a clone of Purser also runs on Node 20.19.`,
    );
  }
  if (/sandbox/i.test(process.env.SOLANA_NETWORK ?? ""))
    return refuse("This bundle has no sandbox. Set the network to devnet or mainnet, or use a clone of Purser.");
  // A switch cannot be left empty, and one that was never touched must not lift the read-only mode set in .env.
  if (process.env.PURSER_READ_ONLY === "false") process.env.PURSER_READ_ONLY = "";
  if (process.argv.length <= 2 && wouldUseSandbox()) {
    process.stderr.write("This bundle has no sandbox, and no other network is set. Using devnet.\n");
    process.env.SOLANA_NETWORK = "devnet";
  }
  await import("./dist/server.js");
}

await start();
