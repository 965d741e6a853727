import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";

/** A running server sees the old file or the new, never a part. */
export function saveFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(path, text);
}

export const asFileText = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
