import { readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { PurserError } from "../../core/errors.ts";

const MOST_MEGABYTES = 8;
const AS_TEXT = "Pass the list's text as csv, or have the owner set it to the folder that holds the list.";

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

export function withoutLinks(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Says the same of every path outside the folder, whether or not a file is there. */
function locate(folder: string | undefined, name: string, withoutFolder: string): string {
  const root = folder && withoutLinks(folder);
  if (!folder || !root) {
    const problem = `No file is read, because PURSER_FILES_DIR ${folder ? "names no folder" : "is not set"}.`;
    throw new PurserError(folder ? "INVALID_SETTING" : "FORBIDDEN", problem, withoutFolder);
  }
  const asked = resolve(root, name);
  const mayBeInside = isInside(root, asked) || isInside(folder, asked);
  const path = mayBeInside ? withoutLinks(asked) : undefined;
  if (!mayBeInside || (path && !isInside(root, path))) {
    const remedy = "Have the owner move it there, and give its name within that folder.";
    throw new PurserError("FORBIDDEN", "The file is outside PURSER_FILES_DIR.", remedy);
  }
  if (!path || !statSync(path).isFile())
    throw new PurserError("NOT_FOUND", "PURSER_FILES_DIR has no such file.", "Check its name and its ending.");
  return path;
}

/** The bytes of a list in the one folder that tools may read. */
export function readListFile(folder: string | undefined, name: string, withoutFolder = AS_TEXT): Buffer {
  const path = locate(folder, name, withoutFolder);
  if (statSync(path).size > MOST_MEGABYTES * 1024 * 1024) {
    const remedy = "Split it, or remove the columns that are not needed.";
    throw new PurserError("INVALID_INPUT", `The file is larger than ${MOST_MEGABYTES} MB.`, remedy);
  }
  try {
    return readFileSync(path);
  } catch (error) {
    const problem = `The file cannot be read (${(error as NodeJS.ErrnoException).code}).`;
    throw new PurserError("INVALID_INPUT", problem, "Check its permissions, and close it in other programs.");
  }
}
