import { existsSync } from "node:fs";
import { join } from "node:path";
import { readTextFile } from "../core/text-file.ts";

/** Tools that `enable_toolset` has turned on, as the home folder's file and the journal's records both hold them. */
export interface EnabledTools {
  version: 1;
  tools: string[];
}

/** The journal's collection. It has what the owner approved, and what replicas must share. */
export const ENABLED_TOOLS = "enabled-tools";

/** Not in tools.json, where a server's write could undo the owner's. A start reads it, and needs no journal. */
export const enabledToolsPath = (home: string): string => join(home, "enabled-tools.json");

export function toolsIn(stored: unknown): string[] {
  const { version, tools } = (stored ?? {}) as Partial<EnabledTools>;
  return version === 1 && Array.isArray(tools) ? tools.filter((name) => typeof name === "string") : [];
}

/** A broken file is passed over, which turns nothing on. */
export function readEnabledTools(home: string): string[] {
  const path = enabledToolsPath(home);
  if (!existsSync(path)) return [];
  try {
    return toolsIn(JSON.parse(readTextFile(path)));
  } catch {
    return [];
  }
}
