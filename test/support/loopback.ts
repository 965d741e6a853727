import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { atEnd } from "./purser.ts";

/** An HTTP server on a free loopback port, until the test file ends. Returns its URL. */
export async function serveLoopback(handle) {
  const server = createServer(async (request, response) => {
    try {
      await handle(request, response, await text(request));
    } catch {
      response.destroy();
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  atEnd(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
