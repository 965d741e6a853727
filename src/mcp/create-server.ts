import type { CallToolResult, Transport } from "@modelcontextprotocol/server";
import type { Listing } from "../actions/schemas.ts";
import { type Environment, loadConfiguration } from "../core/settings.ts";
import type { Extensions } from "./extensions.ts";
import type { HttpOptions, HttpService } from "./http/options.ts";
import { INSTRUCTIONS } from "./instructions.ts";
import { openPurser } from "./purser.ts";
import { reserveStdout, serveOnStdio } from "./stdio.ts";

export interface ServerOptions extends Extensions {
  /** Variables to read the settings from. Default: the process's environment. */
  env?: Environment;
  /** A settings file, as for `--dotenv`. */
  dotenv?: string;
}

/** A tool as `tools/list` gives it. Its schemas are JSON Schema. */
export type ListedTool = Listing["tool"];

export interface PurserServer {
  /** Serves on stdin and stdout, and resolves when the host has gone. `console` then writes to stderr. */
  serveStdio(): Promise<void>;
  /** Resolves once it listens. It refuses to start where `purser http` would. */
  serveHttp(options?: HttpOptions): Promise<HttpService>;
  /** Serves one client on any transport of the MCP SDK. */
  connect(transport: Transport): Promise<void>;
  /** The tools that are on now, for a framework that takes no MCP. Ask again after `enable_toolset`. */
  listTools(): ListedTool[];
  /** The rules that an MCP host puts in the model's prompt. */
  instructions: string;
  /** Calls a tool directly, under the same guardrails, policy and journal. */
  call(tool: string, input?: Record<string, unknown>): Promise<CallToolResult>;
  /** Ends every connection, and closes the journal. */
  close(): Promise<void>;
}

/** The built-in tools and yours, under the settings, policy and journal that the `purser` command would use. */
export async function createServer({ env, dotenv, ...extensions }: ServerOptions = {}): Promise<PurserServer> {
  const purser = await openPurser(loadConfiguration({ env, dotenv }), extensions, { isServer: true });
  const open: { close(): Promise<void> }[] = [];
  return {
    serveStdio() {
      reserveStdout();
      const connection = serveOnStdio(purser);
      open.push(connection);
      return connection.closed.then(() => purser.close());
    },
    async serveHttp(options) {
      const service = await (await import("./http/serve.ts")).serveOnHttp(purser, options);
      open.push(service);
      return service;
    },
    connect(transport) {
      const server = purser.mcpServer();
      open.push(server);
      return server.connect(transport);
    },
    listTools: () => structuredClone(purser.listings.map(({ tool }) => tool)),
    instructions: INSTRUCTIONS,
    call: (tool, input = {}) => purser.call(tool, input),
    async close() {
      await Promise.all(open.splice(0).map((connection) => connection.close()));
      await purser.close();
    },
  };
}
