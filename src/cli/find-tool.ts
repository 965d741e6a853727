import type { Listing } from "../actions/schemas.ts";
import { PurserError } from "../core/errors.ts";
import { cleanText } from "../core/untrusted.ts";

const letters = (name: string): string => name.toLowerCase().replace(/[^a-z0-9]/g, "");

/** A near miss is suggested and never run, since a tool may pay. */
export function findTool(listings: Listing[], name: string): Listing {
  const found = listings.find(({ tool }) => tool.name === name);
  if (found) return found;
  const typed = letters(name);
  const near = listings.map(({ tool }) => tool.name).filter((known) => typed && letters(known).includes(typed));
  const guess = near.length > 0 ? `Did you mean ${near.slice(0, 4).join(" or ")}? ` : "";
  throw new PurserError("NOT_FOUND", `There is no tool "${cleanText(name, 30)}".`, `${guess}Run purser tools --all.`);
}
