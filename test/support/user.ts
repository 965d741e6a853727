import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempFolder } from "./purser.ts";

/** The environment of a new user, so that no real host's config is ever read or written. */
export function newUser() {
  const folder = tempFolder();
  return { HOME: folder, USERPROFILE: folder, APPDATA: join(folder, "Roaming"), LOCALAPPDATA: join(folder, "Local") };
}

export function writeDeep(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** Variables as the text of a .env file. */
export const dotenvText = (variables) =>
  Object.entries(variables)
    .map(([name, value]) => `${name}=${value}\n`)
    .join("");
