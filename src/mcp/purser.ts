import { Server } from "@modelcontextprotocol/server";
import { catalogue } from "../actions/catalogue.ts";
import { listingOf } from "../actions/schemas.ts";
import { selectTools } from "../actions/toolsets.ts";
import { VERSION } from "../core/package.ts";
import { type Configuration, hasWallet } from "../core/settings.ts";
import { Runtime } from "../runtime/runtime.ts";
import { callTool } from "./call-tool.ts";

export interface Purser {
  /** A protocol server for one connection or request. All of them share one runtime. */
  mcpServer(): Server;
  close(): Promise<void>;
}

export async function openPurser(configuration: Configuration): Promise<Purser> {
  const { settings } = configuration;
  const readOnly = settings.readOnly || !hasWallet(configuration);
  const tools = selectTools(catalogue.map(listingOf), [], { ...settings, readOnly }).map(({ tool }) => tool);
  const runtime = new Runtime(configuration);
  return {
    mcpServer() {
      const server = new Server({ name: "purser", version: VERSION }, { capabilities: { tools: {} } });
      server.setRequestHandler("tools/list", () => ({ tools }) as never);
      server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
        const action =
          tools.some(({ name }) => name === params.name) && catalogue.find(({ name }) => name === params.name);
        if (!action) throw new Error(`There is no tool ${params.name}`);
        return callTool(runtime, action, params.arguments ?? {}, { signal: mcpReq.signal });
      });
      return server;
    },
    close: () => runtime.close(),
  };
}
