import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import { atEnd } from "../../test/support/purser.ts";

const CLIENT = { name: "bench", version: "0" };

/**
 * An MCP client on one connection of its own; it gives a function that calls a tool. The SDK's clients use
 * more processor time than either server, and would pull every ratio towards 1.
 */
export async function lightClient(url, version, token) {
  const agent = new Agent({ keepAlive: true, maxSockets: 1 });
  atEnd(() => agent.destroy());
  const headers = {
    accept: "application/json, text/event-stream",
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    "mcp-protocol-version": version,
  };
  const post = (message, more) =>
    new Promise((resolve, reject) =>
      request(url, { method: "POST", agent, headers: { ...headers, ...more } }, resolve)
        .on("error", reject)
        .end(JSON.stringify({ jsonrpc: "2.0", ...message })),
    );

  const isStateless = version >= "2026-07-28";
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": version,
    "io.modelcontextprotocol/clientInfo": CLIENT,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  let id = 0;
  if (!isStateless) {
    const params = { protocolVersion: version, capabilities: {}, clientInfo: CLIENT };
    headers["mcp-session-id"] = (await post({ id: ++id, method: "initialize", params })).resume().headers[
      "mcp-session-id"
    ];
    (await post({ method: "notifications/initialized" })).resume();
  }

  return async (name, input) => {
    const message = {
      id: ++id,
      method: "tools/call",
      params: { name, arguments: input, ...(isStateless && { _meta }) },
    };
    const body = await text(await post(message, isStateless && { "mcp-method": "tools/call", "mcp-name": name }));
    if (!body.includes('"content":') || body.includes('"isError":true')) throw new Error(body);
  };
}
