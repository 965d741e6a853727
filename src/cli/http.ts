import { log } from "../core/log.ts";
import type { HttpOptions } from "../mcp/http/options.ts";
import { serveOnHttp } from "../mcp/http/serve.ts";
import { openPurser } from "../mcp/purser.ts";
import type { Invocation } from "./command.ts";

export async function run({ configuration }: Invocation, options: HttpOptions): Promise<void> {
  const purser = await openPurser(configuration(), {}, { isServer: true });
  try {
    const service = await serveOnHttp(purser, options);
    const stopped = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
    log.info({ url: service.url }, "listening");
    log.info({ signal: await stopped }, "stopping");
    await service.close();
  } finally {
    await purser.close();
  }
}
