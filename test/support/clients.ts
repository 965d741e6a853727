import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import * as modern from "@modelcontextprotocol/client";
import { StdioClientTransport as ModernStdio } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema, ProgressNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { atEnd, SERVER, testEnv } from "./purser.ts";

/** Runs the built command to its end. */
export function runCommand(args, env = testEnv(), { stdin = "", cwd } = {}) {
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [SERVER, ...args], { env, cwd }, (_error, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(stdin);
  });
}

/** `purser http` on a free port, until the test file ends. */
export async function spawnHttp(env = testEnv(), args = [], nodeArgs = []) {
  const child = spawn(process.execPath, [...nodeArgs, SERVER, "http", "--port", "0", ...args], { env });
  const exited = once(child, "exit");
  atEnd(() => child.kill("SIGKILL") && exited);
  const lines = [];
  const url = await new Promise((resolve, reject) => {
    child.once("close", () => reject(new Error(lines.join("\n"))));
    createInterface(child.stderr).on("line", (line) => {
      lines.push(line);
      if (line.includes('"listening"')) resolve(JSON.parse(line).url);
    });
  });
  return { url, child, exited, env, stderr: () => lines.join("\n") };
}

const INFO = { name: "test", version: "0" };

const ERAS = {
  2025: {
    transports: { stdio: StdioClientTransport, http: StreamableHTTPClientTransport },
    progressNotice: ProgressNotificationSchema,
    open(capabilities, onQuestion) {
      const client = new Client(INFO, { capabilities });
      if (onQuestion) client.setRequestHandler(ElicitRequestSchema, onQuestion);
      return { client, callTool: (params, options) => client.callTool(params, undefined, options) };
    },
  },
  2026: {
    transports: { stdio: ModernStdio, http: modern.StreamableHTTPClientTransport },
    progressNotice: "notifications/progress",
    open(capabilities, onQuestion) {
      const client = new modern.Client(INFO, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } });
      if (onQuestion) client.setRequestHandler("elicitation/create", onQuestion);
      return { client, callTool: (params, options) => client.callTool(params, options) };
    },
  },
};

/** For `describe.each`: the 1.32 client, and the version 2 client pinned to 2026-07-28, on both transports. */
export const CONNECTIONS = Object.keys(ERAS).flatMap((era) => ["stdio", "http"].map((via) => ({ era, via })));

/** A client on the built server. `answer` replies to elicitations; `url` and `token` reach a running server. */
export async function connectClient({ era, via }, env = testEnv(), { answer, url, token } = {}) {
  const { transports, progressNotice, open } = ERAS[era];
  const { client, callTool } = open(answer ? { elicitation: {} } : {}, answer && (({ params }) => answer(params)));
  // The clients' own `onprogress` drops a notice that arrives in the same read as the result.
  const notices = [];
  client.setNotificationHandler(progressNotice, ({ params }) => void notices.push(params));
  const requestInit = { headers: token ? { authorization: `Bearer ${token}` } : {} };
  await client.connect(
    via === "stdio"
      ? new transports.stdio({ command: process.execPath, args: [SERVER], env })
      : new transports.http(new URL(url ?? (await spawnHttp(env)).url), { requestInit }),
  );
  atEnd(() => client.close());
  await client.listTools();
  const raw = (name, input = {}, options) => callTool({ name, arguments: input }, options);
  async function call(name, input, options) {
    const result = await raw(name, input, options);
    if (!result.structuredContent) throw new Error(result.content[0].text);
    return result.structuredContent;
  }
  return { client, raw, call, notices };
}
