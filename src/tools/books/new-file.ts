import { lstatSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { PurserError } from "../../core/errors.ts";
import { isInside, withoutLinks } from "../payouts/list-file.ts";

const exists = (): PurserError =>
  new PurserError("INVALID_INPUT", "A file of that name exists, and is never replaced.", "Give another name.");

/** Checked before long work, so that none is wasted. */
export function assertNew(path: string): void {
  if (lstatSync(path, { throwIfNoEntry: false })) throw exists();
}

/** The path for a new file in the one folder that tools may write to. */
export function placeNewFile(folder: string | undefined, name: string, ending: string): string {
  const root = folder && withoutLinks(folder);
  if (!folder || !root) {
    const problem = `No file is written, because PURSER_FILES_DIR ${folder ? "names no folder" : "is not set"}.`;
    const remedy = "Leave file out, or have the owner set it to a folder for such files.";
    throw new PurserError(folder ? "INVALID_SETTING" : "FORBIDDEN", problem, remedy);
  }
  const asked = resolve(root, name);
  // On Windows a colon would name a hidden stream of another file.
  if (!asked.toLowerCase().endsWith(ending) || /[\p{Cc}:]/u.test(basename(asked)) || Buffer.byteLength(name) > 250)
    throw new PurserError(
      "INVALID_INPUT",
      "That is no name for this file.",
      `Give a plain one that ends in ${ending}.`,
    );
  const mayBeInside = isInside(root, dirname(asked)) || isInside(folder, dirname(asked));
  const parent = mayBeInside ? withoutLinks(`${dirname(asked)}/`) : undefined;
  if (!mayBeInside || (parent && !isInside(root, parent)))
    throw new PurserError("FORBIDDEN", "The file would be outside PURSER_FILES_DIR.", "Give a bare file name.");
  if (!parent || !lstatSync(parent).isDirectory())
    throw new PurserError("NOT_FOUND", "PURSER_FILES_DIR has no such folder.", "Give a bare file name.");
  const path = join(parent, basename(asked));
  assertNew(path);
  return path;
}

/** Never over another file, nor through a link. */
export function writeNewFile(path: string, content: string | Uint8Array): void {
  try {
    writeFileSync(path, content, { flag: "wx" });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "EEXIST") throw exists();
    const remedy = "Check that its folder exists, can be written to and has room.";
    throw new PurserError("INVALID_INPUT", `The file cannot be written (${code}).`, remedy);
  }
}
