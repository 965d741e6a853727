// The floor over HTTP, with no check of host, caller or rate. Like Purser, it keeps a session for a 2025 client,
// which is faster than the SDK's default of a new server for every request.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { oneToolServer } from "./one-tool.js";

const stateless = createMcpHandler(oneToolServer);
const sessions = new Map();

async function openSession() {
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, transport),
  });
  await oneToolServer().connect(transport);
  return transport;
}

async function fetch(request) {
  if (request.headers.get("mcp-protocol-version") === "2026-07-28") return stateless.fetch(request);
  return (sessions.get(request.headers.get("mcp-session-id")) ?? (await openSession())).handleRequest(request);
}

const server = createServer({ keepAliveTimeout: 65_000 }, toNodeHandler({ fetch }));
server.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/mcp`));
