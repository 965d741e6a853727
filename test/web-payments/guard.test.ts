import { createServer } from "node:net";
import { gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { loadConfiguration } from "../../src/core/settings.ts";
import { allowedAddresses, fetchPublic, parseWebUrl } from "../../src/tools/web/fetch-public.ts";
import { isPublicAddress } from "../../src/tools/web/public-address.ts";
import { serveLoopback } from "../support/loopback.ts";
import { atEnd, testEnv } from "../support/purser.ts";

// Whatever can dial is given only this file's own loopback ports. Other addresses go to functions that only decide.

const seen = [];
const ROUTES = {
  "/to": (response, query) =>
    response.writeHead(Number(query.get("code") ?? 302), { location: query.get("url") }).end(),
  "/loop": (response) => response.writeHead(302, { location: "/loop" }).end(),
  "/large": (response) => response.end("a".repeat(2_000_001)),
  "/bomb": (response) => response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("a".repeat(2_000_001))),
  "/endless": (response) => response.write("a"),
};
const { port } = new URL(
  await serveLoopback(({ url, method, headers }, response, body) => {
    const { pathname, searchParams } = new URL(url, "http://shop.test");
    seen.push({ pathname, method, headers, body });
    return ROUTES[pathname] ? ROUTES[pathname](response, searchParams) : response.end("ok");
  }),
);
const [SHOP, CDN] = [`http://shop.test:${port}`, `http://cdn.test:${port}`];

/** Stands for a private service, and counts even a connection that sends nothing. */
let knocks = 0;
const inside = createServer((socket) => ++knocks && socket.destroy());
await new Promise((resolve) => inside.listen(0, "127.0.0.1", resolve));
atEnd(() => inside.close());
const INSIDE = inside.address().port;

const LOOPBACK = [{ address: "127.0.0.1", family: 4 }];
function get(url, request = {}, options = {}) {
  seen.length = 0;
  const guard = { origins: [SHOP, CDN], resolve: async () => LOOPBACK, signal: new AbortController().signal };
  return fetchPublic({ url: parseWebUrl(url), method: "GET", ...request }, { ...guard, ...options });
}
const via = (url, code = 302, from = SHOP) => `${from}/to?${new URLSearchParams({ url, code })}`;

test("only global addresses are public", () => {
  const special = `0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 169.254.1.1 172.31.255.255 192.168.0.1 198.19.0.1 224.0.0.1
    255.255.255.255 :: ::1 ::ffff:127.0.0.1 ::ffff:7f00:1 ::127.0.0.1 64:ff9b::7f00:1 2002:7f00:1:: 2001::1 fc00::1
    fe80::1 fe80::1%lo ff02::1 2001:db8::1 shop.test`;
  expect(special.split(/\s+/).filter(isPublicAddress)).toEqual([]);
  const global = ["11.0.0.1", "100.128.0.1", "172.32.0.1", "223.255.255.1", "2400::1", "2001:200::1"];
  expect(global.filter(isPublicAddress)).toEqual(global);
});

test("of a name's addresses, only the public ones may be dialled", async () => {
  const global = { address: "11.0.0.1", family: 4 };
  const resolve = async () => [...LOOPBACK, global];
  expect(await allowedAddresses(new URL("https://mixed.test"), { origins: [], resolve })).toEqual([global]);
});

test.each(["inside.test", "localhost", "127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"])(
  "%s is not dialled, directly or by a redirect",
  async (host) => {
    for (const url of [`https://${host}:${INSIDE}/`, `http://${host}:${INSIDE}/`])
      for (const asked of [url, via(url)]) await expect(get(asked)).rejects.toMatchObject({ code: "FORBIDDEN" });
    expect(knocks).toBe(0);
  },
);

test("listing an origin does not open its other ports or schemes, nor other kinds of URL", async () => {
  for (const url of [`http://shop.test:${INSIDE}`, `https://shop.test:${port}`])
    await expect(get(url)).rejects.toMatchObject({ code: "FORBIDDEN" });
  for (const url of ["data:,text", `ftp://shop.test:${INSIDE}`, `http://me:word@shop.test:${port}`])
    await expect(get(via(url))).rejects.toMatchObject({ code: "INVALID_INPUT" });
  expect(knocks).toBe(0);
});

test("a name is resolved once a request, and that answer is what is dialled, with no proxy", async () => {
  vi.stubEnv("http_proxy", `http://127.0.0.1:${INSIDE}`);
  const resolve = vi.fn(async () => LOOPBACK);
  const reply = await get(via(`${CDN}/`), {}, { resolve }).finally(() => vi.unstubAllEnvs());
  expect([reply.text, resolve.mock.calls, knocks]).toEqual(["ok", [["shop.test"], ["cdn.test"]], 0]);
  expect(Object.keys(seen[0].headers).sort()).toEqual([
    "accept",
    "accept-encoding",
    "connection",
    "host",
    "user-agent",
  ]);
});

test("a payment follows a redirect within its origin, and never one that has left it", async () => {
  const request = { payment: { authorization: "Payment abc" }, method: "POST", body: "{}" };
  await get(via(via(via(`${SHOP}/back`, 303, CDN), 307), 308), request);
  expect(seen.map(({ headers, method, body }) => [headers.authorization, method, body])).toEqual([
    ["Payment abc", "POST", "{}"],
    ["Payment abc", "POST", "{}"],
    [undefined, "POST", "{}"],
    [undefined, "GET", ""],
  ]);
});

test("size, inflated size, redirects and time are capped", async () => {
  for (const path of ["/large", "/bomb"]) await expect(get(SHOP + path)).rejects.toThrow(/more than 2000000 bytes/);
  await expect(get(`${SHOP}/loop`)).rejects.toThrow(/redirected more than 5 times/);
  expect(seen).toHaveLength(6);
  await expect(get(`${SHOP}/endless`, {}, { timeoutMs: 100 })).rejects.toThrow(/within 0.1 s/);
  const resolve = () => new Promise(() => {});
  await expect(get(SHOP, {}, { timeoutMs: 100, resolve })).rejects.toThrow(/within 0.1 s/);
});

test("PURSER_FETCH_ORIGINS takes origins and nothing else", () => {
  const read = (list) => loadConfiguration({ env: testEnv({ PURSER_FETCH_ORIGINS: list }) }).settings.fetchOrigins;
  expect(read("http://Shop.test:80/, https://a.test:8443")).toEqual(["http://shop.test", "https://a.test:8443"]);
  for (const list of ["*", "shop.test", "https://*.test", "https://a.test/api", "https://me@a.test", "ftp://a.test"])
    expect(() => read(list)).toThrow(/PURSER_FETCH_ORIGINS/);
});
