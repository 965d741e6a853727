import type { IncomingMessage } from "node:http";
import {
  type AuthInfo,
  createMcpHandler,
  hostHeaderValidationResponse,
  isLegacyRequest,
  originValidationResponse,
} from "@modelcontextprotocol/server";
import { cleanText } from "../../core/untrusted.ts";
import type { Purser } from "../purser.ts";
import { type Authenticate, askForSpendScope, resourceMetadata } from "./auth.ts";
import { readJson } from "./body.ts";
import { rateLimit } from "./rate-limit.ts";
import { refusal, refusalForNow } from "./refusal.ts";
import { maySpend, serverFor, writes } from "./scopes.ts";
import { Sessions } from "./sessions.ts";
import type { Traffic, Visit } from "./traffic.ts";

export interface Access {
  /** Names allowed in the Host header. Absent: any. */
  hosts?: string[];
  /** Names allowed in the Origin header. */
  origins: string[];
  authenticate?: Authenticate;
}

export interface Routes {
  fetch(request: Request, incoming: IncomingMessage, visit: Visit): Promise<Response>;
  close(): Promise<void>;
}

type Asking = { id?: unknown; method: string; params?: { name?: unknown } | null };

/** Leaves out notifications and a client's answers, which belong to work already admitted. Old clients send lists. */
function requestsIn(body: unknown): Asking[] {
  const messages = [body].flat() as (Partial<Asking> | null | undefined)[];
  return messages.filter((message): message is Asking => typeof message?.method === "string" && "id" in message);
}

/** Most 2025 requests say what they are in their headers, which spares classifying the body. */
const continuesSession = ({ headers }: Request): boolean =>
  headers.has("mcp-session-id") && !!headers.get("mcp-protocol-version")?.startsWith("2025-");

function describe(purser: Purser, requests: Asking[]): Visit {
  const writing = requests.find(({ method, params }) => method === "tools/call" && writes(purser, params?.name));
  const main = writing ?? requests[0];
  return {
    method: main && cleanText(main.method, 40),
    tool: purser.allListings.find(({ tool }) => tool.name === main?.params?.name)?.tool.name,
    writes: !!writing,
  };
}

/** Every request passes these steps in order: route, Host, Origin, caller, body, rate, scope, protocol era. */
export function routesOf(purser: Purser, { hosts, origins, authenticate }: Access, traffic: Traffic): Routes {
  const { oauth, requestsPerMinute, maxBodyBytes } = purser.settings.http;
  const stateless = createMcpHandler(({ authInfo }) => serverFor(purser, authInfo), { legacy: "reject" });
  const stopAnnouncing = purser.tools.onChange(() => {
    stateless.notify.toolsChanged();
    stateless.notify.resourcesChanged();
  });
  const sessions = new Sessions(purser);
  const overRate = rateLimit(requestsPerMinute);

  async function admit(requests: Asking[], caller: AuthInfo | undefined, visit: Visit): Promise<Response | undefined> {
    if (requests.length === 0) return undefined;
    Object.assign(visit, describe(purser, requests));
    if (traffic.isDraining) return refusalForNow(503, "The server is shutting down.", 1000);
    visit.awaitsAnswer = visit.method !== "subscriptions/listen";
    const tooMany = await overRate(caller?.clientId ?? "", requests.length);
    return tooMany ?? (caller && visit.writes && !maySpend(caller) ? askForSpendScope(caller) : undefined);
  }

  async function serveMcp(request: Request, incoming: IncomingMessage, visit: Visit): Promise<Response> {
    const foreign =
      (hosts && hostHeaderValidationResponse(request, hosts)) ?? originValidationResponse(request, origins);
    if (foreign) return foreign;
    const authInfo = await authenticate?.(request);
    if (authInfo instanceof Response) return authInfo;
    visit.caller = authInfo?.clientId;

    // Parsed once here; otherwise each later step would copy the request and parse it again.
    const parsedBody = request.method === "POST" ? await readJson(incoming, maxBodyBytes) : undefined;
    if (parsedBody instanceof Response) return parsedBody;
    const refused = await admit(requestsIn(parsedBody), authInfo, visit);
    if (refused) return refused;
    const era = continuesSession(request) || (await isLegacyRequest(request, parsedBody)) ? sessions : stateless;
    return era.fetch(request, { authInfo, parsedBody });
  }

  return {
    async fetch(request, incoming, visit) {
      const { pathname } = new URL(request.url);
      if (pathname === "/healthz")
        return traffic.isDraining
          ? Response.json({ status: "stopping" }, { status: 503 })
          : Response.json({ status: "ok" });
      // Whatever follows is the public path of /mcp, which a proxy may have changed.
      if (oauth && /^\/\.well-known\/oauth-protected-resource(\/|$)/.test(pathname)) return resourceMetadata(oauth);
      return /^\/mcp\/?$/.test(pathname) ? serveMcp(request, incoming, visit) : refusal(404, "MCP is served at /mcp.");
    },
    async close() {
      stopAnnouncing();
      sessions.close();
      await stateless.close();
    },
  };
}
