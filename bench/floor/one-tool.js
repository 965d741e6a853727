import { McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";

const ECHO = { description: "Returns its text.", inputSchema: z.object({ text: z.string() }) };

/** The floor: a server on the same SDK whose one tool does no work. */
export function oneToolServer() {
  const server = new McpServer({ name: "floor", version: "0" });
  server.registerTool("echo", ECHO, ({ text }) => ({ content: [{ type: "text", text }] }));
  return server;
}
