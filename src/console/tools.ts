import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { Hono } from "hono";
import { html } from "hono/html";
import { readEnabledTools } from "../actions/enabled-tools.ts";
import type { Listing } from "../actions/schemas.ts";
import { readSwitches, SWITCHES_VERSION, type Switches, switchesPath } from "../actions/tool-switches.ts";
import { asFileText, saveFile } from "../core/save-file.ts";
import type { Settings } from "../core/settings.ts";
import { readTextFile } from "../core/text-file.ts";
import { type Html, problem, success } from "./views/parts.ts";
import { canPay, toolsPage } from "./views/tools.ts";

export interface Catalogue {
  settings: Pick<Settings, "home" | "toolsets">;
  all: Listing[];
  /** What PURSER_TOOLSETS names, or else the default. */
  chosen: Listing[];
  canSign: boolean;
}

interface Saved {
  /** Undefined when there is no file. */
  text?: string;
  switches: Switches;
  isBroken?: boolean;
}

const SAVED = "Saved. It applies at once, and hosts are told. If yours still shows the old tools, restart it.";
const STALE =
  "Nothing was saved, because the switches were changed after this page was opened. They are shown as they are now.";
const BROKEN =
  "The file that keeps these switches, tools.json, is damaged, and no server starts until it is fixed. The choices that could still be read are shown. Check them and save.";

/** A name and its choice, whatever has become of the punctuation around them. */
const CHOICE = /([\w-]+)["'“”]?\s*:\s*["'“”]?(true|false)/gi;

/** Names the text that a form was filled from, so that its save cannot undo a later change. */
const basisOf = (text = ""): string => createHash("sha256").update(text).digest("hex");

/** What can be read of a broken file. If that is nothing, the tools that can pay start off. */
function salvage(text: string, all: Listing[]): Switches {
  const choices = [...text.matchAll(CHOICE)].map(([, name, on]) => [name, on?.toLowerCase() === "true"]);
  return Object.fromEntries(choices.length > 0 ? choices : all.filter(canPay).map(({ tool }) => [tool.name, false]));
}

function readSaved({ settings: { home, toolsets }, all }: Catalogue): Saved {
  if (toolsets || !existsSync(switchesPath(home))) return { switches: {} };
  const text = readTextFile(switchesPath(home));
  try {
    return { text, switches: readSwitches(home) };
  } catch {
    return { text, switches: salvage(text, all), isBroken: true };
  }
}

/** The names of the tools that are on unless they are switched off. */
function unswitched({ chosen, settings: { home, toolsets } }: Catalogue): string[] {
  return [...chosen.map(({ tool }) => tool.name), ...(toolsets ? [] : readEnabledTools(home))];
}

/**
 * Keeps departures from the default, and the switches of plugins that are not loaded here. A tool that was on is
 * stored as off even where that is its default, so that the model cannot turn it on again.
 */
function textOf(catalogue: Catalogue, { switches }: Saved, on: string[]): string {
  const [tools, onByDefault] = [{ ...switches }, unswitched(catalogue)];
  for (const { name } of catalogue.all.map(({ tool }) => tool)) {
    const isDefault = on.includes(name) ? onByDefault.includes(name) : !onByDefault.includes(name) && !(name in tools);
    if (isDefault) delete tools[name];
    else tools[name] = on.includes(name);
  }
  return asFileText({ version: SWITCHES_VERSION, tools });
}

export function toolRoutes(catalogue: Catalogue): Hono {
  const { all, canSign, settings } = catalogue;
  const isLocked = !!settings.toolsets;
  const page = ({ text, switches, isBroken }: Saved, notice: Html): Html => {
    const onByDefault = unswitched(catalogue);
    const on = all.filter(({ tool }) => switches[tool.name] ?? onByDefault.includes(tool.name));
    return toolsPage(
      { all, on, isLocked, canSign, basis: basisOf(text) },
      html`${notice}${isBroken && problem(BROKEN)}`,
    );
  };
  return new Hono()
    .get("/tools", (c) => {
      const notice = c.req.query("saved") === undefined ? html`` : success(SAVED);
      return c.render(page(readSaved(catalogue), notice), { title: "Tools" });
    })
    .post("/tools", async (c) => {
      if (isLocked) return c.text("PURSER_TOOLSETS chooses the tools. Unset it to use these switches.", 409);
      const form = new URLSearchParams(await c.req.text());
      const saved = readSaved(catalogue);
      const text = textOf(catalogue, saved, form.getAll("on"));
      // The same form sent twice finds its own result, which is no conflict.
      if (text !== saved.text && form.has("basis") && form.get("basis") !== basisOf(saved.text)) {
        c.status(409);
        return c.render(page(saved, problem(STALE)), { title: "Tools" });
      }
      saveFile(switchesPath(settings.home), text);
      return c.redirect("tools?saved", 303);
    });
}
