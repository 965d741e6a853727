import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { parse } from "dotenv";
import { saveFile } from "../../core/save-file.ts";
import { readTextFile } from "../../core/text-file.ts";
import { broken } from "../install/config-format.ts";

/** By variable. An empty value unsets it. */
export type SettingChanges = Record<string, string>;

function withVariable(text: string, name: string, value: string): string {
  const eol = text.includes("\r\n") ? "\r\n" : "\n";
  const line = `${name}=${/[\s#"`]/.test(value) ? `'${value}'` : value}`;
  const start = `^[ \\t]*(?:export[ \\t]+)?${name}[ \\t]*[=:]`;
  const blank = new RegExp(`${start}[ \\t]*$`, "m");
  // An old value stays as a comment, since an endpoint's URL may be the only copy of its key.
  const unset = text.replace(new RegExp(`${start}.*$`, "gm"), (old) => (blank.test(old) ? old : `# ${old}`));
  if (!value) return unset;
  if (blank.test(unset)) return unset.replace(new RegExp(blank, "gm"), () => line);
  return `${unset}${/[^\r\n]$/.test(unset) ? eol : ""}${line}${eol}`;
}

export const readDotenvText = (path: string): string => (existsSync(path) ? readTextFile(path) : "");

/** The file's text with these changes, or undefined if it has them already. */
export function dotenvWith(path: string, changes: SettingChanges): string | undefined {
  const text = readDotenvText(path);
  const before = parse(text);
  const needed = Object.entries(changes).filter(([name, value]) => (before[name] ?? "") !== value);
  if (needed.length === 0) return undefined;
  if (text.includes("\uFFFD")) broken(path, "a character is not UTF-8", "Save the file as UTF-8");
  const edited = needed.reduce((sofar, [name, value]) => withVariable(sofar, name, value), text);
  const filled = (variables: SettingChanges): SettingChanges =>
    Object.fromEntries(Object.entries(variables).filter(([, value]) => value));
  if (!isDeepStrictEqual(filled(parse(edited)), filled({ ...before, ...changes })))
    broken(path, "it cannot be edited safely", `Set ${needed.map(([name]) => name).join(" and ")} in an editor`);
  return edited;
}

/** A new file is private, and an old one keeps its permissions. No backup is left, which would be a copy of its keys. */
export function saveDotenv(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, "", { flag: "a", mode: 0o600 });
  saveFile(path, text);
}
