import type { CallToolResult } from "@modelcontextprotocol/server";
import { messageOf, PurserError } from "../core/errors.ts";
import { redact } from "../core/secrets.ts";
import { cleanText } from "../core/untrusted.ts";

/** `CODE: what is wrong. What to do.` */
export function wordError(error: unknown): string {
  if (error instanceof PurserError) return redact(`${error.code}: ${error.message} ${error.remedy}`);
  return `INTERNAL: ${cleanText(messageOf(error), 300)}. Try again, and report it if it persists.`;
}

/** The code is also in `_meta`, so that a host need not read it out of the text. */
export function errorResult(error: unknown, lastWord?: string): CallToolResult {
  const text = lastWord ? `${wordError(error)} ${lastWord}` : wordError(error);
  const code = error instanceof PurserError ? error.code : "INTERNAL";
  return { content: [{ type: "text", text }], isError: true, _meta: { "purser/code": code } };
}
