import { request } from "node:http";

const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "0" } };
const INITIALIZE = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params });
export const PING = JSON.stringify({ jsonrpc: "2.0", id: 2, method: "ping" });

/** `fetch` will not send a Host header of our choosing. */
export function send(url, headers = {}, body = INITIALIZE, method = "POST") {
  const all = { "content-type": "application/json", accept: "application/json, text/event-stream", ...headers };
  return new Promise((resolve, reject) =>
    request(url, { method, headers: all, agent: false }, (response) => resolve(response.resume()))
      .on("error", reject)
      .end(body),
  );
}

/** Opens a 2025 session, and gives the header that names it. */
export async function openSession(url, headers) {
  return { "mcp-session-id": (await send(url, headers)).headers["mcp-session-id"] };
}
