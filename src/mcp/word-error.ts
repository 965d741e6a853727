import type { CallToolResult } from "@modelcontextprotocol/server";
import { messageOf, PurserError } from "../core/errors.ts";
import { redact } from "../core/secrets.ts";
import { cleanText } from "../core/untrusted.ts";

/** `CODE: what is wrong. What to do.` */
export function wordError(error: unknown): string {
  if (error instanceof PurserError) return redact(`${error.code}: ${error.message} ${error.remedy}`);
  return `INTERNAL: ${cleanText(messageOf(error), 300)}. Try again, and report it if it persists.`;
}

export function errorResult(text: string): CallToolResult {
  return { content: [{ type: "text", text }], isError: true };
}
