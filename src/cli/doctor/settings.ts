import { existsSync } from "node:fs";
import { wordNearMiss } from "../../core/near-miss.ts";
import { type Configuration, type Environment, loadConfiguration } from "../../core/settings.ts";
import { openPurser, type Purser } from "../../mcp/purser.ts";
import { type Add, fail, ok, warn } from "./finding.ts";

export function checkSettings(env: Environment, dotenv: string | undefined, add: Add): Configuration {
  const configuration = loadConfiguration({ env, dotenv });
  const { home, filesDir, nearMiss } = configuration.settings;
  const [first, shadowed] = configuration.dotenvFiles ?? [];
  add(ok(`The home folder is ${home}. ${first ? `Settings are in ${first}` : "It has no .env"}.`));
  if (nearMiss) {
    const [cause, remedy] = wordNearMiss(nearMiss);
    add(fail(`${cause}.`, remedy));
  }
  if (shadowed) add(warn(`There is also ${shadowed}, and only one .env is read.`, "Merge the two."));
  if (filesDir && !existsSync(filesDir))
    add(warn("The folder in PURSER_FILES_DIR does not exist.", "Create it, or unset PURSER_FILES_DIR."));
  return configuration;
}

/** Loads the plugins, and checks PURSER_TOOLSETS. */
export async function checkTools(configuration: Configuration, add: Add): Promise<Purser> {
  const purser = await openPurser(configuration);
  add(ok(`${purser.listings.length} of ${purser.allListings.length} tools are on.`));
  return purser;
}
