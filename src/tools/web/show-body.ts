import { cleanText } from "../../core/untrusted.ts";
import type { WebReply } from "./fetch-public.ts";

const MOST_CHARACTERS = 20_000;

/** A stranger's text is shown as one line, so that no part of it can pass for a field of the result. */
export const markLines = (text: string): string => text.replace(/\r\n?|\n/g, " ⏎ ");

export type ShownReply = {
  httpStatus: number;
  contentType?: string;
  body?: string;
  /** Present when `body` is only the beginning, or is left out for not being text. */
  truncated?: boolean;
};

export function showReply({ status: httpStatus, text, header }: WebReply): ShownReply {
  const type = header("content-type");
  const contentType = type && cleanText(type, 80);
  if (text.includes("\0")) return { httpStatus, contentType, truncated: true };
  const lines = type?.includes("json") ? text : markLines(text.trim());
  const body = cleanText(lines, MOST_CHARACTERS);
  // `cleanText` reads at most 20 times what it keeps.
  const isCut = lines.length > MOST_CHARACTERS * 20 || (lines.length > MOST_CHARACTERS && body.endsWith("…"));
  return { httpStatus, contentType, body, truncated: isCut || undefined };
}
