import { redact } from "./secrets.ts";

const INVISIBLE = /[\p{Cf}\p{Co}\p{Cs}\p{Default_Ignorable_Code_Point}\u2800]/gu;
const BREAKS = /[\p{Cc}\s]+/gu;

/** Makes a stranger's text one short, visible line that cannot close the marks put around it. */
export function cleanText(text: string, maxLength = 64): string {
  // Redacted first: once cut short, a secret would no longer be recognised.
  const visible = redact(text)
    .slice(0, maxLength * 20)
    .replace(INVISIBLE, "");
  const characters = [...visible.replace(BREAKS, " ").replace(/[«»]/g, '"').trim()];
  return characters.length > maxLength ? `${characters.slice(0, maxLength - 1).join("")}…` : characters.join("");
}

/** For a stranger's text inside one of our sentences. The server's instructions explain the marks. */
export function quoteStranger(text: string, maxLength?: number): string {
  return `«${cleanText(text, maxLength)}»`;
}

/** A whole sentence of ours or a plugin's as one line, with nothing that could steer a terminal or reorder a page. */
export function visibleLine(text: string): string {
  return text.replace(INVISIBLE, "").replace(BREAKS, " ");
}
