import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { localhostAllowedHostnames } from "@modelcontextprotocol/server";
import { PurserError } from "../../core/errors.ts";
import { isLoopback } from "../../core/networks.ts";
import type { Purser } from "../purser.ts";
import { authenticatorOf } from "./auth.ts";
import { checkSafeWithoutToken } from "./exposure.ts";
import type { HttpOptions, HttpService } from "./options.ts";
import { routesOf } from "./routes.ts";

export async function serveOnHttp(purser: Purser, options: HttpOptions = {}): Promise<HttpService> {
  const { host = "127.0.0.1", port = 3000, allowedHosts = [] } = options;
  const authenticate = authenticatorOf(purser.settings);
  if (!authenticate) await checkSafeWithoutToken(purser, host);

  const ownName = isIPv6(host) ? `[${host}]` : host;
  const names = [...localhostAllowedHostnames(), ownName, ...allowedHosts].map((name) => name.toLowerCase());
  // Off loopback we cannot know our public name unless told, and the token already defeats DNS rebinding.
  const hosts = isLoopback(host) || allowedHosts.length > 0 ? names : undefined;
  const routes = routesOf(purser, { hosts, origins: names, authenticate });

  const server = createServer(toNodeHandler(routes));
  await once(server.listen(port, host), "listening").catch(({ code }: NodeJS.ErrnoException) => {
    throw new PurserError(
      "INVALID_SETTING",
      `Cannot listen on ${ownName}:${port} (${code}).`,
      "Choose another --port or --host.",
    );
  });
  return {
    url: `http://${ownName}:${(server.address() as AddressInfo).port}/mcp`,
    async close() {
      server.close();
      await routes.close();
      server.closeAllConnections();
    },
  };
}
