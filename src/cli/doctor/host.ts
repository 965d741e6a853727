import { basename, isAbsolute } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { messageOf, PurserError } from "../../core/errors.ts";
import { VERSION } from "../../core/package.ts";
import { cleanText } from "../../core/untrusted.ts";
import type { Entry } from "../install/entry.ts";
import { HostConfig } from "../install/host-config.ts";
import type { Host } from "../install/hosts.ts";
import { type Add, type Finding, fail, ok, warn } from "./finding.ts";

/** Hosts give up at about this time. */
const START_MS = 60_000;
const PACKAGE_RUNNER = /^(npx|npm|pnpx|pnpm|yarn|bunx)(\.\w+)?$/i;

/** The entry that the host would start. */
export function checkHost(host: Host, path: string, add: Add): Entry {
  const config = new HostConfig(host, path);
  const { command, args = [], env = {} } = config.entry ?? {};
  const reinstall = `Run purser install ${host.name}.`;
  if (!command) throw new PurserError("NOT_FOUND", `${path} has no command for Purser.`, reinstall);
  if ([command, ...args].some((word) => PACKAGE_RUNNER.test(basename(word)))) {
    const problem = "The entry fetches a package by name. Purser is not on npm, so that would run a stranger's code.";
    throw new PurserError("INVALID_SETTING", problem, reinstall);
  }
  add(ok(`${host.title} has an entry in ${path}`));
  if (config.markedEncoding) {
    const mayRead = (host.syntax === "jsonc" || host.syntax === "toml") && config.markedEncoding === "utf-8";
    const problem = `It is saved as ${config.markedEncoding.toUpperCase()} with a byte-order mark`;
    add((mayRead ? warn : fail)(`${problem}, which ${host.title} may not be able to read.`, reinstall));
  }
  if (config.entry?.enabled === false || config.entry?.disabled === true)
    add(warn(`The entry is turned off, so ${host.title} will not start it.`, "Turn it on in that file."));
  const doubt = config.syntaxDoubt();
  if (doubt) add(warn(doubt, "Remove it."));
  if (!isAbsolute(command)) add(warn("Its command is not a whole path, and a host has its own PATH.", reinstall));
  const given = Object.entries(env).filter(([, value]) => value !== null);
  return { command, args, env: Object.fromEntries(given.map(([name, value]) => [name, String(value)])) };
}

function whyNotStarted(error: unknown, stderr: string): Finding {
  const reinstall = "Run npm ci in Purser's folder, then purser install for your host.";
  if ((error as NodeJS.ErrnoException).code === "ENOENT")
    return fail("The entry's command does not exist. Node may have been moved or upgraded.", reinstall);
  const ours = /^[A-Z_]+: (.+)$/m.exec(stderr)?.[1];
  if (ours) return fail("The server stops when a host starts it.", cleanText(ours, 400));
  const said = /^\w*Error\b.+$/m.exec(stderr)?.[0] ?? messageOf(error);
  return fail(`The server did not start: ${cleanText(said, 300)}`, reinstall);
}

/** From the root folder, with only the few variables that the MCP client passes on, as hosts do. */
export async function checkStart({ command, args, env }: Entry): Promise<Finding> {
  const transport = new StdioClientTransport({ command, args, env, cwd: "/", stderr: "pipe" });
  let stderr = "";
  transport.stderr?.on("data", (bytes) => {
    stderr += bytes;
  });
  const client = new Client({ name: "purser-doctor", version: VERSION });
  let hasNoise = false;
  client.onerror = () => {
    hasNoise = true;
  };
  const began = performance.now();
  try {
    await client.connect(transport, { timeout: START_MS });
    const { tools } = await client.listTools();
    if (hasNoise)
      return fail(
        "The server writes something other than JSON-RPC to stdout.",
        "Make plugins and wrappers use stderr.",
      );
    return ok(
      `Started from / with a bare environment, and listed ${tools.length} tools in ${Math.round(performance.now() - began)} ms.`,
    );
  } catch (error) {
    return whyNotStarted(error, stderr);
  } finally {
    await client.close();
  }
}
