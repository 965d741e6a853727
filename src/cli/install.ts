import { basename } from "node:path";
import type { Invocation } from "./command.ts";
import { newEntry, SERVER_PATH, shellOnlySettings } from "./install/entry.ts";
import { configWithOnly, HostConfig } from "./install/host-config.ts";
import { configPathOf, findHost, type Host } from "./install/hosts.ts";
import { replaceFile } from "./install/replace-file.ts";

function notes(config: HostConfig, dotenv: string | undefined): string[] {
  const unseen = shellOnlySettings(dotenv);
  return [
    config.syntaxDoubt(),
    config.markedEncoding && "The file had a byte-order mark, which some hosts cannot read. It is now plain UTF-8.",
    config.entry?.env?.SOLANA_PRIVATE_KEY
      ? "The entry already had SOLANA_PRIVATE_KEY, so the file and any backup hold it. It is safer in .env, and safest in a wallet: see purser wallet import."
      : undefined,
    unseen.length > 0 ? `The host will not see this shell's ${unseen.join(", ")}. Settings belong in .env.` : undefined,
  ].filter((note) => note !== undefined);
}

export function installIn(invocation: Invocation, host: Host, path: string): void {
  const [config, entry] = [new HostConfig(host, path), newEntry(invocation, host)];
  const remarks = notes(config, invocation.dotenv);
  const text = config.withEntry(entry);
  if (text === config.text && !config.markedEncoding) console.log(`Purser is already in ${path}. Nothing was changed.`);
  else {
    const backup = replaceFile(path, text);
    console.log(`${config.entry ? "Updated Purser in" : "Added Purser to"} ${path}`);
    if (backup) console.log(`The earlier file is kept as ${backup}`);
  }
  if (entry.env?.PURSER_WALLET)
    remarks.push(`The entry serves this shell's PURSER_WALLET, ${entry.env.PURSER_WALLET}.`);
  for (const remark of remarks) console.log(`Note: ${remark}`);
}

/** A clone puts no command on the path, yet every remedy and request for approval names one. */
export function printCommandHint(): void {
  if (basename(process.argv[1] ?? "") !== "purser")
    console.log(`purser stands for node "${SERVER_PATH}", until you run npm link in the clone.`);
}

export async function run(
  invocation: Invocation,
  hostName: string,
  options: { print?: boolean; config?: string },
): Promise<void> {
  const host = findHost(hostName);
  const path = configPathOf(host, options.config);
  if (options.print) {
    // Never the merged file, which holds other servers' keys.
    console.log(configWithOnly(host, newEntry(invocation, host)));
    console.error(`Merge this into ${path}. Nothing was written.`);
    return;
  }
  installIn(invocation, host, path);
  const check = `purser doctor ${host.name}${options.config ? ", with the same --config" : ""}`;
  console.log(`Quit ${host.title} and start it again. To check the set-up, run ${check}.`);
  printCommandHint();
}
