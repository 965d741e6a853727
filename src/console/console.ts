import { Hono } from "hono";
import { approvalRoutes } from "./approvals.ts";
import { limitRoutes } from "./limits.ts";
import { logLine } from "./log-line.ts";
import { overview } from "./overview.ts";
import type { ConsoleServices } from "./services.ts";
import { openSite, type Site } from "./site.ts";
import { type Catalogue, toolRoutes } from "./tools.ts";
import { journalPage } from "./views/journal.ts";

export const FIRST_PAGE = "wallet";

const TABS = ["Wallet", "Journal", "Limits", "Tools"].map((title) => ({ title, page: title.toLowerCase() }));
const LINES_PER_PAGE = 50;

/** The owner's whole view. Only `purser console` serves it: a server that a model talks to never does. */
export function openConsole(services: ConsoleServices, catalogue: Catalogue): Promise<Site> {
  const { journal, settings } = services;
  const pages = new Hono()
    .get("/wallet", async (c) => c.render(await overview(services), { title: "Wallet" }))
    .get("/journal", async (c) => {
      const page = Number(/^[1-9]\d{0,5}$/.exec(c.req.query("page") ?? "") ?? 1);
      const end = page * LINES_PER_PAGE;
      const entries = await journal.entries(end + 1);
      const lines = entries.slice(end - LINES_PER_PAGE, end).map(logLine);
      return c.render(journalPage(lines, page, entries.length > end), { title: "Journal" });
    })
    .route("/", approvalRoutes(journal))
    .route("/", limitRoutes(settings.home))
    .route("/", toolRoutes(catalogue));
  return openSite(pages, TABS);
}
