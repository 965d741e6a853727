import { randomUUID } from "node:crypto";
import { type AuthInfo, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import type { Purser } from "../purser.ts";
import { refusal } from "./refusal.ts";

/** Clients seldom end a session, so the least recently used makes room. Its client is told to start another. */
const MOST_SESSIONS = 1000;

interface Session {
  transport: WebStandardStreamableHTTPServerTransport;
  owner: string | undefined;
}

/** Clients before 2026-07-28 need a session: a question and its answer travel in different requests. */
export class Sessions {
  private readonly purser: Purser;
  private readonly open = new LRUCache<string, Session>({
    max: MOST_SESSIONS,
    disposeAfter: ({ transport }) => void transport.close(),
  });

  constructor(purser: Purser) {
    this.purser = purser;
  }

  async fetch(request: Request, options: { authInfo?: AuthInfo; parsedBody?: unknown }): Promise<Response> {
    const owner = options.authInfo?.clientId;
    const id = request.headers.get("mcp-session-id");
    if (id === null) return (await this.start(owner)).handleRequest(request, options);
    const session = this.open.get(id);
    if (!session || session.owner !== owner) return refusal(404, "Session not found. Start a new one.", -32001);
    return session.transport.handleRequest(request, options);
  }

  /** The transport itself refuses a first request that is not `initialize`, and is then never kept. */
  private async start(owner: string | undefined): Promise<Session["transport"]> {
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void this.open.set(id, { transport, owner }),
    });
    transport.onclose = () => this.open.delete(transport.sessionId ?? "");
    await this.purser.mcpServer().connect(transport);
    return transport;
  }

  close(): void {
    this.open.clear();
  }
}
