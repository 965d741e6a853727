import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempFolder, testEnv } from "./purser.ts";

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

/** A new user whose `.env` has only what keeps the server on this machine. `shell` is all of their environment. */
export function userWithHome(settings = {}) {
  const { PURSER_HOME: home, PURSER_TOOLSETS: _all, ...variables } = testEnv(settings);
  const dotenv = writeDeep(join(home, ".env"), dotenvText(variables));
  return { home, dotenv, shell: { ...newUser(), PURSER_HOME: home } };
}
