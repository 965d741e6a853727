import { PurserError } from "../core/errors.ts";
import type { Settings } from "../core/settings.ts";
import { cleanText } from "../core/untrusted.ts";
import { readEnabledTools } from "./enabled-tools.ts";
import type { Listing } from "./schemas.ts";
import { readSwitches, type Switches } from "./tool-switches.ts";

export const DEFAULT_TOOLSETS: readonly string[] = ["wallet", "payments", "tokens", "market", "swap"];

/** The tools to offer. Added ones are on by default, and read-only mode overrides everything. */
export function selectTools(
  builtIn: Listing[],
  added: Listing[],
  settings: Pick<Settings, "toolsets" | "readOnly">,
  switches: Switches = {},
): Listing[] {
  const all = [...builtIn, ...added];
  const chosen = new Set<Listing>();
  for (const wanted of (settings.toolsets ?? ["default"]).map((name) => name.toLowerCase())) {
    const isDefault = (listing: Listing): boolean =>
      DEFAULT_TOOLSETS.includes(listing.toolset) || added.includes(listing);
    const isNamed = ({ toolset, tool }: Listing): boolean =>
      [toolset, tool.name].some((name) => name.toLowerCase() === wanted);
    const found = wanted === "all" ? all : all.filter(wanted === "default" ? isDefault : isNamed);
    if (found.length === 0 && wanted !== "default" && wanted !== "all") {
      const remedy = `Use tool names, or: default, all, ${[...new Set(all.map(({ toolset }) => toolset))].join(", ")}.`;
      throw new PurserError(
        "INVALID_SETTING",
        `PURSER_TOOLSETS names "${cleanText(wanted, 30)}", which does not exist.`,
        remedy,
      );
    }
    for (const listing of found) chosen.add(listing);
  }
  const isOn = (listing: Listing): boolean => switches[listing.tool.name] ?? chosen.has(listing);
  return all.filter((listing) => isOn(listing) && !(settings.readOnly && listing.writes));
}

/** Whether a tool that is off by default has been turned on, in any way. */
export function isChosen({ toolsets, home }: Settings, { toolset, name }: { toolset: string; name: string }): boolean {
  if (toolsets) return toolsets.some((wanted) => ["all", toolset, name].includes(wanted.toLowerCase()));
  return readSwitches(home)[name] ?? readEnabledTools(home).includes(name);
}

export const ENABLE_TOOLSET = "enable_toolset";

/** What a model would not guess from a toolset's name. Every word is in the default catalogue. */
const HINTS: Record<string, string> = {
  discovery: "search, news",
  "token-admin": "authorities, rent",
  transactions: "simulate, sign",
  books: "statements, profit, holders",
  orders: "scheduled, limit, alerts",
  "web-payments": "x402, links",
};

/** The listings, with `enable_toolset` naming the toolsets of the tools that are off. */
export function namingToolsets(listings: Listing[], off: Listing[]): Listing[] {
  const names = [...new Set(off.map(({ toolset }) => toolset))];
  if (names.length === 0) return listings;
  const named = names.map((name) => (Object.hasOwn(HINTS, name) ? `${name} (${HINTS[name]})` : name)).join(", ");
  return listings.map((listing) =>
    listing.tool.name === ENABLE_TOOLSET
      ? { ...listing, tool: { ...listing.tool, description: `${listing.tool.description} Off now: ${named}.` } }
      : listing,
  );
}
