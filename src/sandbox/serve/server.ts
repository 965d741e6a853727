import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type Server } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { cors } from "hono/cors";
import { WebSocketServer } from "ws";
import { PurserError } from "../../core/errors.ts";
import { isLoopback } from "../../core/networks.ts";
import { type Answer, answerBody } from "./batch.ts";
import { serveSubscriptions } from "./subscriptions.ts";

const MAX_BODY_BYTES = 256 * 1024;
const ONLY_LOCAL = "The sandbox answers only at localhost, and only pages from localhost.";

const isLocalUrl = (url: string): boolean => URL.canParse(url) && isLoopback(new URL(url).hostname);

/** Any page that the owner opens can send requests here, also under a name of its own that resolves to loopback. */
function isLocal({ host, origin }: Pick<IncomingHttpHeaders, "host" | "origin">): boolean {
  return isLocalUrl(`http://${host}`) && (origin === undefined || isLocalUrl(origin));
}

function routes(answer: Answer): Hono {
  const app = new Hono();
  app.use(async (c, next) => (isLocal(c.req.header()) ? next() : c.text(ONLY_LOCAL, 403)));
  app.use(cors({ origin: (origin) => origin }));
  app.use(
    bodyLimit({
      maxSize: MAX_BODY_BYTES,
      onError: (c) => c.text(`The body may not be over ${MAX_BODY_BYTES} bytes.`, 413, { connection: "close" }),
    }),
  );
  app.post("/", async (c) =>
    c.body(await answerBody(await c.req.text(), answer), 200, { "content-type": "application/json" }),
  );
  app.get("/health", (c) => c.text("ok"));
  app.notFound((c) => c.text("POST Solana JSON-RPC to /.", 404));
  return app;
}

/** Serves JSON-RPC on loopback, at `port` and the next, where clients look for subscriptions. Returns how to stop. */
export async function serveSandbox(answer: Answer, port: number): Promise<() => void> {
  const listener = getRequestListener(routes(answer).fetch, { overrideGlobalObjects: false });
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: MAX_BODY_BYTES,
    verifyClient: ({ req }, done) => done(isLocal(req.headers), 403, ONLY_LOCAL),
  });
  const servers: Server[] = [];
  const stop = (): void => {
    for (const socket of sockets.clients) socket.terminate();
    for (const server of servers) server.close().closeAllConnections();
  };
  for (const one of [port, port + 1]) {
    const server = createServer(listener).on("upgrade", (request, stream, head) =>
      sockets.handleUpgrade(request, stream, head, (socket) => serveSubscriptions(socket, answer)),
    );
    await once(server.listen(one, "127.0.0.1"), "listening").catch(({ code }: NodeJS.ErrnoException) => {
      stop();
      const remedy = "Give another --port. It and the one after it must both be free.";
      throw new PurserError("INVALID_INPUT", `Cannot listen on 127.0.0.1:${one} (${code}).`, remedy);
    });
    servers.push(server);
  }
  return stop;
}
