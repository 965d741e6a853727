import { selectTools } from "../actions/toolsets.ts";
import { openBrowser } from "../console/browser.ts";
import { FIRST_PAGE, openConsole } from "../console/console.ts";
import type { ConsoleServices } from "../console/services.ts";
import type { Site } from "../console/site.ts";
import { PurserError } from "../core/errors.ts";
import { builtInListings } from "../mcp/built-in.ts";
import { openPurser } from "../mcp/purser.ts";
import type { Invocation } from "./command.ts";

/** The link can approve payments, so it never goes down a pipe, where a model or a log would get it. */
async function handOver(site: Site, mayOpen: boolean): Promise<void> {
  const opened = mayOpen && (await openBrowser(site.ticket(FIRST_PAGE)));
  if (opened) console.log("The console has opened in your browser.");
  if (process.stdout.isTTY)
    console.log(`Keep this link to yourself; it can approve payments:\n${site.link(FIRST_PAGE)}`);
  else if (!opened) {
    const problem = "No browser was opened, and the console's link is printed only on a terminal.";
    throw new PurserError("FORBIDDEN", problem, "The wallet's owner must run purser console in a terminal.");
  }
  console.log("Press Ctrl+C to close it.");
}

export async function run({ configuration }: Invocation): Promise<void> {
  const { settings, key } = configuration();
  // With every tool named, the saved switches are not read, so a broken file can be repaired here.
  const purser = await openPurser({ settings: { ...settings, toolsets: ["all"] }, key });
  let site: Site | undefined;
  try {
    const added = purser.allListings.filter((listing) => !builtInListings.includes(listing));
    const runtime = await purser.runtime();
    const services: ConsoleServices = {
      settings,
      journal: runtime.journal,
      services: runtime.services,
      context: (wait) => runtime.context(wait, {}, () => {}),
      follow: () => runtime.follow(),
    };
    site = await openConsole(services, {
      settings,
      all: purser.allListings,
      chosen: selectTools(builtInListings, added, { ...settings, readOnly: false }),
      canSign: purser.hasWallet && !settings.readOnly,
    });
    const stopped = new Promise((resolve) => process.once("SIGINT", resolve).once("SIGTERM", resolve));
    await handOver(site, settings.openBrowser);
    await stopped;
  } finally {
    await site?.close();
    await purser.close();
  }
}
