import { readFileSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** Reads a file that a person saved: UTF-8, or whatever its byte-order mark says. */
export function readTextFile(path: string): string {
  return legacyHookDecode(readFileSync(path), "utf-8");
}
