import { join } from "node:path";
import { PACKAGE_ROOT } from "../core/package.ts";
import type { Configuration } from "../core/settings.ts";

const IS_WINDOWS = process.platform === "win32";

/** For a POSIX shell, or on Windows for PowerShell. */
function quote(word: string): string {
  if (IS_WINDOWS) return `'${word.replaceAll("'", "''")}'`;
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A `purser` command that needs nothing on the path, and finds this server's journal. */
export function commandLine({ settings, dotenvFiles = [] }: Configuration, ...words: string[]): string {
  const dotenv = dotenvFiles.slice(0, 1).flatMap((file) => ["--dotenv", file]);
  const command = [process.execPath, join(PACKAGE_ROOT, "dist", "server.js"), ...dotenv, ...words].map(quote).join(" ");
  const home = quote(settings.home);
  return IS_WINDOWS ? `$env:PURSER_HOME=${home}; & ${command}` : `PURSER_HOME=${home} ${command}`;
}
