import { readFileSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** Text that a person saved: UTF-8, or whatever its byte-order mark says. */
export const decodeText = (bytes: Uint8Array): string => legacyHookDecode(bytes, "utf-8");

export function readTextFile(path: string): string {
  return decodeText(readFileSync(path));
}
