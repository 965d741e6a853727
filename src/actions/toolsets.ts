import { PurserError } from "../core/errors.ts";
import type { Settings } from "../core/settings.ts";
import { cleanText } from "../core/untrusted.ts";
import type { Listing } from "./schemas.ts";
import type { Switches } from "./tool-switches.ts";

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
