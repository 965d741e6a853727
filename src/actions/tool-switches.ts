import { existsSync } from "node:fs";
import { join } from "node:path";
import { PurserError } from "../core/errors.ts";
import { readTextFile } from "../core/text-file.ts";

/** The owner's departures from the default, by tool name. */
export type Switches = Record<string, boolean>;

export const SWITCHES_VERSION = 1;

export const switchesPath = (home: string): string => join(home, "tools.json");

function parse(path: string): { version?: unknown; tools?: object } | undefined {
  try {
    return JSON.parse(readTextFile(path));
  } catch {
    return undefined;
  }
}

/** A broken file is an error: passing over it would turn on what the owner turned off. No schema, for a quick start. */
export function readSwitches(home: string): Switches {
  const path = switchesPath(home);
  if (!existsSync(path)) return {};
  const { version, tools } = parse(path) ?? {};
  const isSwitches = tools?.constructor === Object && Object.values(tools).every((on) => typeof on === "boolean");
  if (version === SWITCHES_VERSION && isSwitches) return tools as Switches;
  const problem = `${path} is not JSON of the form {"version": ${SWITCHES_VERSION}, "tools": {"swap": false}}.`;
  throw new PurserError("INVALID_SETTING", problem, "Save the Tools page of purser console, or delete the file.");
}
