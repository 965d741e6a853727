import { createServer } from "node:http";
import { atEnd } from "../support/purser.ts";
import { getRequestListener } from "./x402/seller.js";

/** Serves a function from Request to Response on a loopback port. Returns its URL. */
export async function serveFetch(handle) {
  const server = createServer(getRequestListener(handle, { overrideGlobalObjects: false }));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  atEnd(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * Puts a seller behind a gate. While `isKeeping` is set, a request with a payment is answered 500 and kept, and
 * `release` lets the seller have it after all.
 */
export async function serveSeller(handle) {
  const seller = { isKeeping: false, payments: [] };
  seller.url = await serveFetch((request) => {
    const { url, method, headers } = request;
    if (!headers.has("payment-signature") && !headers.has("authorization")) return handle(request);
    seller.payments.push({ release: () => handle(new Request(url, { method, headers })) });
    return seller.isKeeping ? new Response(null, { status: 500 }) : handle(request);
  });
  return seller;
}
