import { Hono } from "hono";
import { approvalRoutes, pausedRegion } from "./approvals.ts";
import { contactRoutes } from "./contacts.ts";
import { controlRoutes, controlsRegion } from "./controls.ts";
import { journalRoutes } from "./journal.ts";
import { limitRoutes } from "./limits.ts";
import { orderRoutes } from "./orders.ts";
import type { ConsoleServices } from "./services.ts";
import { openSite, type Site } from "./site.ts";
import { statementRoutes } from "./statement.ts";
import { TokenNamer } from "./token-names.ts";
import { type Catalogue, toolRoutes } from "./tools.ts";
import { walletRoutes } from "./wallet.ts";

export const FIRST_PAGE = "wallet";

const TABS = ["Wallet", "Journal", "Orders", "Statement", "Contacts", "Limits", "Tools"].map((title) => ({
  title,
  page: title.toLowerCase(),
}));
const FOLLOW_EVERY_MS = 2000;

/** A server may end with an operation pending, and then only the console is there to see it settle. */
async function followPending({ journal, follow }: ConsoleServices): Promise<void> {
  if ((await journal.search({ status: "pending", limit: 1 })).found.length > 0) follow();
}

/** The owner's whole view. Only `purser console` serves it: a server that a model talks to never does. */
export async function openConsole(services: ConsoleServices, catalogue: Catalogue): Promise<Site> {
  const { journal } = services;
  const namer = new TokenNamer(services);
  const pages = new Hono()
    .route("/", walletRoutes(services, namer))
    .route("/", journalRoutes(journal, namer))
    .route("/", orderRoutes(journal))
    .route("/", statementRoutes(services))
    .route("/", approvalRoutes(services))
    .route("/", controlRoutes(journal))
    .route("/", contactRoutes(services))
    .route("/", limitRoutes(services))
    .route("/", toolRoutes(catalogue));
  const site = await openSite(pages, {
    tabs: TABS,
    controls: () => controlsRegion(journal),
    notice: () => pausedRegion(journal),
  });
  const following = setInterval(() => followPending(services).catch(() => {}), FOLLOW_EVERY_MS);
  return {
    ...site,
    close() {
      clearInterval(following);
      return site.close();
    },
  };
}
