import { GENESIS_HASHES } from "../../src/core/networks.ts";
import { serveLoopback } from "./loopback.ts";

/**
 * Stands between the server and a real node, to count requests and inject faults. `cluster` makes the node pose
 * as a public one. Set `relay.fault = async ({ method, params, forward }) => …` to answer a request with
 * `{ status?, headers?, text? }`, `{ result }`, `{ error }`, "hang" or "reset"; undefined passes it on.
 */
export async function startRelay(node, { cluster } = {}) {
  const relay = { requests: [], fault: undefined };
  let depth = 0;

  relay.url = await serveLoopback(async (_request, response, body) => {
    const { id, method, params } = JSON.parse(body);
    const seen = { method, params, depth: depth + 1 };
    relay.requests.push(seen);
    const forward = async () => {
      if (cluster && method === "getGenesisHash") return { result: GENESIS_HASHES[cluster] };
      const reply = await fetch(node.url, { method: "POST", headers: { "content-type": "application/json" }, body });
      return { status: reply.status, text: await reply.text() };
    };
    const answer = (await relay.fault?.({ method, params, forward })) ?? (await forward());
    if (answer === "hang") return;
    if (answer === "reset") return response.destroy();
    depth = Math.max(depth, seen.depth);
    const { status = 200, headers, text, ...fields } = answer;
    response.writeHead(status, headers).end(text ?? JSON.stringify({ jsonrpc: "2.0", id, ...fields }));
  });

  relay.count = (method) => relay.requests.filter((request) => request.method === method).length;

  /**
   * How many requests in a row had to wait for an earlier one's reply, up to the first `until` method.
   * Replies are held back a little, so that requests made side by side are seen as such.
   */
  relay.roundTrips = async (work, until) => {
    const [start, first, { fault }] = [depth, relay.requests.length, relay];
    relay.fault = (request) => new Promise((resolve) => setTimeout(resolve, 250)).then(() => fault?.(request));
    await work();
    relay.fault = fault;
    const requests = relay.requests.slice(first);
    const end = requests.findIndex(({ method }) => method === until);
    return Math.max(start, ...requests.slice(0, end < 0 ? undefined : end).map((request) => request.depth)) - start;
  };
  return relay;
}
