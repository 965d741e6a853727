import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { html } from "hono/html";
import { ageOf, type Instant, instant } from "../core/clock.ts";
import { PACKAGE_ROOT } from "../core/package.ts";
import { keepSecret } from "../core/secrets.ts";
import { type Frame, layout } from "./views/layout.ts";
import { problem } from "./views/parts.ts";

const TICKET_LIFE_MS = 2 * 60 * 1000;
/** Room for a limits form with 20,000 recipients. */
const LARGEST_BODY = 1024 * 1024;

const HEADERS = {
  "Content-Security-Policy":
    "default-src 'none'; img-src data:; style-src 'self'; script-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
  "X-Frame-Options": "DENY",
  "X-Content-Type-Options": "nosniff",
  // Under `no-referrer`, a browser hides the Origin of our own forms too.
  "Referrer-Policy": "same-origin",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Cache-Control": "no-store",
};

/** The owner's pages on a free loopback port. The secret is in the path, because a cookie would go to every port. */
export interface Site {
  /** Holds the secret: for the owner's own terminal and nowhere else. */
  link(page: string): string;
  /** Works once. It is the one for a browser's command line, which other programs can read. */
  ticket(page: string): string;
  close(): Promise<void>;
}

/** Built from `client/`. */
const readAsset = (name: string): Promise<string> => readFile(join(PACKAGE_ROOT, "dist", "console", name), "utf8");

function newSecret(): string {
  return randomBytes(24).toString("hex");
}

function isSame(given: string, secret: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}

function onlyFrom(host: string): MiddlewareHandler {
  return async (c, next) => {
    for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
    const origin = c.req.header("origin");
    const isOwn = origin === undefined ? c.req.method === "GET" : origin === `http://${host}`;
    if (c.req.header("host") !== host || !isOwn) return c.text("Only Purser's own page may make this request.", 403);
    return next();
  };
}

/** `pages` are flat, so that they can link to each other without knowing the secret. */
export async function openSite(pages: Hono, frame: Frame): Promise<Site> {
  const [script, style] = await Promise.all([readAsset("script.js"), readAsset("style.css")]);
  const secret = newSecret();
  keepSecret(secret);
  const tickets = new Map<string, { page: string; madeAt: Instant }>();
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const stale = "This link is used or out of date. Open the console again for a new one.";

  const app = new Hono()
    .use(onlyFrom(host))
    .get("/open/:ticket", (c) => {
      const ticket = tickets.get(c.req.param("ticket"));
      tickets.delete(c.req.param("ticket"));
      return ticket && ageOf(ticket.madeAt) < TICKET_LIFE_MS
        ? c.redirect(`/${secret}/${ticket.page}`)
        : c.text(stale, 404);
    })
    .use(async (c, next) => {
      if (!isSame(c.req.path.split("/")[1] ?? "", secret)) return c.text(stale, 404);
      c.setRenderer(async (content, page) => c.html(await layout(content, page, frame)));
      return next();
    })
    .use(bodyLimit({ maxSize: LARGEST_BODY, onError: (c) => c.text("The form is larger than 1 MB.", 413) }))
    .get("/:secret/style.css", (c) => c.body(style, 200, { "Content-Type": "text/css; charset=utf-8" }))
    .get("/:secret/script.js", (c) => c.body(script, 200, { "Content-Type": "text/javascript; charset=utf-8" }))
    .route("/:secret", pages)
    .onError(async (error, c) =>
      c.html(await layout(html`<h1>Something went wrong</h1>${problem(error)}`, { title: "Error" }, frame), 500),
    );
  server.on("request", getRequestListener(app.fetch, { overrideGlobalObjects: false }));

  return {
    link: (page) => `http://${host}/${secret}/${page}`,
    ticket(page) {
      const ticket = newSecret();
      tickets.set(ticket, { page, madeAt: instant() });
      return `http://${host}/open/${ticket}`;
    },
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
