import * as fs from "node:fs";
import { dirname } from "node:path";
import { PurserError } from "../../core/errors.ts";

function replaceExisting(path: string, text: string): string {
  // Through a link, such as one into a repository of dotfiles, and not over it.
  const target = fs.realpathSync(path);
  fs.accessSync(target, fs.constants.W_OK);
  const stamp = new Date().toISOString().replace(/[-:.]/g, "");
  const backup = `${path}.${stamp}.bak`;
  fs.writeFileSync(backup, fs.readFileSync(target), { flag: "wx", mode: 0o600, flush: true });
  // A running host must never see half a file.
  const draft = `${target}.${stamp}.tmp`;
  try {
    fs.writeFileSync(draft, text, { mode: fs.statSync(target).mode, flush: true });
    fs.renameSync(draft, target);
  } finally {
    fs.rmSync(draft, { force: true });
  }
  return backup;
}

/** Writes the file, and returns the path of its backup if there was one to keep. */
export function replaceFile(path: string, text: string): string | undefined {
  try {
    if (fs.existsSync(path)) return replaceExisting(path, text);
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.writeFileSync(path, text, { mode: 0o600 });
    return undefined;
  } catch (error) {
    const problem = `${path} cannot be written (${(error as NodeJS.ErrnoException).code}).`;
    throw new PurserError("INVALID_SETTING", problem, "Check its permissions, or add the entry that --print shows.");
  }
}
