import type { Invocation } from "./command.ts";
import { HostConfig } from "./install/host-config.ts";
import { configPathOf, findHost } from "./install/hosts.ts";
import { replaceFile } from "./install/replace-file.ts";

export async function run(_invocation: Invocation, hostName: string, options: { config?: string }): Promise<void> {
  const host = findHost(hostName);
  const path = configPathOf(host, options.config);
  const config = new HostConfig(host, path);
  if (!config.entry) return console.log(`Purser is not in ${path}. Nothing was changed.`);
  const backup = replaceFile(path, config.withoutEntry());
  console.log(`Removed Purser from ${path}\nThe earlier file is kept as ${backup}`);
  if (config.entry.env?.SOLANA_PRIVATE_KEY)
    console.log("Note: The entry had SOLANA_PRIVATE_KEY, and that backup may be its only copy.");
  console.log(`Quit ${host.title} and start it again. Your wallets, limits and journal stay in Purser's home folder.`);
}
