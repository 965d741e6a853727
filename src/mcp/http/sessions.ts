import { randomUUID } from "node:crypto";
import { type AuthInfo, WebStandardStreamableHTTPServerTransport } from "@modelcontextprotocol/server";
import { LRUCache } from "lru-cache";
import { announceChanges, type Purser } from "../purser.ts";
import { refusal } from "./refusal.ts";
import { maySpend, serverFor } from "./scopes.ts";

interface Session {
  transport: WebStandardStreamableHTTPServerTransport;
  owner: string | undefined;
  /** Fixed at the start, or a read-only token could answer a question about a payment. */
  spends: boolean;
}

/** Clients before 2026-07-28 need a session: a question and its answer travel in different requests. */
export class Sessions {
  private readonly purser: Purser;
  private readonly open: LRUCache<string, Session>;

  constructor(purser: Purser) {
    this.purser = purser;
    this.open = new LRUCache({
      max: purser.settings.http.maxSessions,
      disposeAfter: ({ transport }) => void transport.close(),
    });
  }

  async fetch(request: Request, options: { authInfo?: AuthInfo; parsedBody?: unknown }): Promise<Response> {
    const caller = options.authInfo;
    const id = request.headers.get("mcp-session-id");
    if (id === null) return (await this.start(caller)).handleRequest(request, options);
    const session = this.open.get(id);
    if (!session || session.owner !== caller?.clientId || session.spends !== maySpend(caller))
      return refusal(404, "Session not found. Start a new one.", -32001);
    return session.transport.handleRequest(request, options);
  }

  /** The transport itself refuses a first request that is not `initialize`, and is then never kept. */
  private async start(caller: AuthInfo | undefined): Promise<Session["transport"]> {
    const server = serverFor(this.purser, caller);
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => {
        if (this.open.size === this.open.max) this.makeRoom(caller?.clientId);
        announceChanges(server, this.purser);
        this.open.set(id, { transport, owner: caller?.clientId, spends: maySpend(caller) });
      },
    });
    transport.onclose = () => this.open.delete(transport.sessionId ?? "");
    await server.connect(transport);
    return transport;
  }

  /**
   * Clients seldom end a session, so a full server ends one: the least recently used of the caller who has most.
   * One caller can therefore not push out the others.
   */
  private makeRoom(newcomer: Session["owner"]): void {
    const oldestFirst = [...this.open.entries()].reverse();
    const counts = new Map([[newcomer, 1]]);
    for (const [, { owner }] of oldestFirst) counts.set(owner, (counts.get(owner) ?? 0) + 1);
    const most = Math.max(...counts.values());
    this.open.delete(oldestFirst.find(([, { owner }]) => counts.get(owner) === most)?.[0] ?? "");
  }

  close(): void {
    this.open.clear();
  }
}
