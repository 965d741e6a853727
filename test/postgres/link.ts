import { once } from "node:events";
import { connect, createServer } from "node:net";
import { atEnd } from "../support/purser.ts";

/**
 * Stands between a server and the tests' PostgreSQL. `link.fault(text, socket)` sees what the server sends, and may answer
 * "drop" (the connection breaks first), "drop-reply" (it breaks once PostgreSQL has acted) or "hang".
 */
export async function startLink(databaseUrl) {
  const url = new URL(databaseUrl);
  const port = Number(url.port);
  const link = { fault: undefined };
  const proxy = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: "127.0.0.1", noDelay: true });
    const cut = () => [near, far].map((socket) => socket.destroy());
    let fault;
    near.on("data", (bytes) => {
      fault ??= link.fault?.(bytes.toString("latin1"), near);
      if (fault === "drop") cut();
      else if (fault !== "hang") far.write(bytes);
    });
    far.on("data", (bytes) => (fault === "drop-reply" ? cut() : near.write(bytes)));
    for (const socket of [near, far]) socket.on("error", cut).on("close", cut);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  atEnd(() => void proxy.close());
  url.port = proxy.address().port;
  return Object.assign(link, { settings: { PURSER_DATABASE_URL: url.href } });
}
