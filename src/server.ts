#!/usr/bin/env node
import { loadConfiguration } from "./core/settings.ts";
import { wordError } from "./mcp/word-error.ts";

const args = process.argv.slice(2);
try {
  if (args.length > 0) await (await import("./cli/main.ts")).runCommandLine(args);
  else await (await import("./cli/stdio.ts")).run({ configuration: loadConfiguration });
} catch (error) {
  process.stderr.write(`${wordError(error)}\n`);
  process.exitCode = 1;
}
