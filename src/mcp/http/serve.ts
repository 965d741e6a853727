import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { localhostAllowedHostnames } from "@modelcontextprotocol/server";
import { PurserError } from "../../core/errors.ts";
import { isLoopback } from "../../core/networks.ts";
import type { Purser } from "../purser.ts";
import { authenticatorOf } from "./auth.ts";
import { checkSafeWithoutToken } from "./exposure.ts";
import type { HttpOptions, HttpService } from "./options.ts";
import { type Routes, routesOf } from "./routes.ts";
import { Traffic } from "./traffic.ts";

const SWEEP_MS = 5000;
/** Longer than a load balancer keeps an idle connection, or it would send into one that we are closing. */
const KEEP_ALIVE_MS = 65_000;

/** A replica may die at any time, and the others then finish its payments and free its reservations. */
function sweepSharedJournal(purser: Purser): NodeJS.Timeout | undefined {
  return purser.settings.databaseUrl ? setInterval(async () => (await purser.runtime()).resume(), SWEEP_MS) : undefined;
}

/** This adapter builds only the parts of a web Request that are asked for, where the SDK's builds them all. */
function listenerOf(routes: Routes, traffic: Traffic): RequestListener {
  async function answer(request: Request, bindings: unknown): Promise<Response> {
    const { incoming, outgoing } = bindings as HttpBindings;
    const response = await routes.fetch(request, incoming, traffic.begin(outgoing));
    // An answer that is ready in this turn of the event loop then leaves in one write with its headers.
    const { socket } = outgoing;
    socket?.cork();
    setImmediate(() => socket?.uncork());
    return response;
  }
  return getRequestListener(answer, { overrideGlobalObjects: false });
}

export async function serveOnHttp(purser: Purser, options: HttpOptions = {}): Promise<HttpService> {
  const { host = "127.0.0.1", port = 3000, allowedHosts = [] } = options;
  const { oauth, drainMs, logReads } = purser.settings.http;
  const authenticate = authenticatorOf(purser.settings);
  if (!authenticate) await checkSafeWithoutToken(purser, host);

  const ownName = isIPv6(host) ? `[${host}]` : host;
  const publicNames = oauth ? [new URL(oauth.resource).hostname, ...allowedHosts] : allowedHosts;
  const names = [...localhostAllowedHostnames(), ownName, ...publicNames].map((name) => name.toLowerCase());
  // Off loopback we cannot know our public name unless told, and the token already defeats DNS rebinding.
  const hosts = isLoopback(host) || allowedHosts.length > 0 ? names : undefined;
  const traffic = new Traffic(logReads);
  const routes = routesOf(purser, { hosts, origins: names, authenticate }, traffic);

  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, listenerOf(routes, traffic));
  await once(server.listen(port, host), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    throw new PurserError(
      "INVALID_SETTING",
      `Cannot listen on ${ownName}:${port} (${code}).`,
      "Choose another --port or --host.",
    );
  });
  const sweeping = sweepSharedJournal(purser);
  return {
    url: `http://${ownName}:${(server.address() as AddressInfo).port}/mcp`,
    async close() {
      clearInterval(sweeping);
      // It goes on listening meanwhile: the answer to a question comes in a request of its own.
      await traffic.drain(drainMs);
      server.close();
      await routes.close();
      server.closeAllConnections();
    },
  };
}
