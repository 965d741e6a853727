import { Hono } from "hono";
import { html } from "hono/html";
import type { Listing } from "../actions/schemas.ts";
import { readSwitches, SWITCHES_VERSION, type Switches, switchesPath } from "../actions/tool-switches.ts";
import { asFileText, saveFile } from "../core/save-file.ts";
import type { Settings } from "../core/settings.ts";
import { type Html, problem, success } from "./views/parts.ts";
import { toolsPage } from "./views/tools.ts";

export interface Catalogue {
  settings: Pick<Settings, "home" | "toolsets">;
  all: Listing[];
  /** What PURSER_TOOLSETS names, or else the default. */
  chosen: Listing[];
  canSign: boolean;
}

const SAVED = "Saved. A tool that is now off is refused at once; restart your host to change its list of tools.";

function current({ settings }: Catalogue): { switches: Switches; trouble?: Html } {
  try {
    return { switches: settings.toolsets ? {} : readSwitches(settings.home) };
  } catch (error) {
    return { switches: {}, trouble: problem(error) };
  }
}

/** Only departures from the default are kept, and the switches of plugins that are not loaded here. */
function save(catalogue: Catalogue, on: string[]): void {
  const tools = { ...current(catalogue).switches };
  for (const listing of catalogue.all) {
    const { name } = listing.tool;
    if (on.includes(name) === catalogue.chosen.includes(listing)) delete tools[name];
    else tools[name] = on.includes(name);
  }
  saveFile(switchesPath(catalogue.settings.home), asFileText({ version: SWITCHES_VERSION, tools }));
}

export function toolRoutes(catalogue: Catalogue): Hono {
  const { all, chosen, canSign, settings } = catalogue;
  const isLocked = !!settings.toolsets;
  return new Hono()
    .get("/tools", (c) => {
      const { switches, trouble } = current(catalogue);
      const on = all.filter((listing) => switches[listing.tool.name] ?? chosen.includes(listing));
      const notice = trouble ?? (c.req.query("saved") === undefined ? html`` : success(SAVED));
      return c.render(toolsPage({ all, on, isLocked, canSign }, notice), { title: "Tools" });
    })
    .post("/tools", async (c) => {
      if (isLocked) return c.text("PURSER_TOOLSETS chooses the tools. Unset it to use these switches.", 409);
      save(catalogue, new URLSearchParams(await c.req.text()).getAll("on"));
      return c.redirect("tools?saved", 303);
    });
}
