import {
  createMcpHandler,
  hostHeaderValidationResponse,
  isLegacyRequest,
  originValidationResponse,
  PARSE_ERROR,
} from "@modelcontextprotocol/server";
import type { Purser } from "../purser.ts";
import type { Authenticate } from "./auth.ts";
import { refusal } from "./refusal.ts";
import { Sessions } from "./sessions.ts";

export interface Access {
  /** Names allowed in the Host header. Absent: any. */
  hosts?: string[];
  /** Names allowed in the Origin header. */
  origins: string[];
  authenticate?: Authenticate;
}

export interface Routes {
  fetch(request: Request): Promise<Response>;
  close(): Promise<void>;
}

/** Every request passes these steps in order: route, Host, Origin, caller, body, protocol era. */
export function routesOf(purser: Purser, { hosts, origins, authenticate }: Access): Routes {
  const stateless = createMcpHandler(() => purser.mcpServer(), { legacy: "reject" });
  const sessions = new Sessions(purser);

  async function serveMcp(request: Request): Promise<Response> {
    const foreign =
      (hosts && hostHeaderValidationResponse(request, hosts)) ?? originValidationResponse(request, origins);
    if (foreign) return foreign;
    const authInfo = await authenticate?.(request);
    if (authInfo instanceof Response) return authInfo;

    // Parsed once here; otherwise each later step would copy the request and parse it again.
    const parsedBody = request.method === "POST" ? await request.json().catch(() => undefined) : undefined;
    if (request.method === "POST" && parsedBody === undefined)
      return refusal(400, "The body is not JSON.", PARSE_ERROR);
    const era = (await isLegacyRequest(request, parsedBody)) ? sessions : stateless;
    return era.fetch(request, { authInfo, parsedBody });
  }

  return {
    async fetch(request) {
      const { pathname } = new URL(request.url);
      if (pathname === "/healthz") return Response.json({ status: "ok" });
      return /^\/mcp\/?$/.test(pathname) ? serveMcp(request) : refusal(404, "MCP is served at /mcp.");
    },
    async close() {
      sessions.close();
      await stateless.close();
    },
  };
}
