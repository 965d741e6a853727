import { createInterface } from "node:readline";
import { PurserError } from "../../core/errors.ts";
import { decodeText } from "../../core/text-file.ts";

/** A pasted phrase may have several lines, and those left unread would go to the shell. */
const PASTE_MS = 150;
const MOST_BYTES = 8192;

/** With no output, readline echoes nothing. */
function readHidden(prompt: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, terminal: true, historySize: 0 });
  process.stderr.write(prompt);
  return new Promise((resolve, reject) => {
    const lines: string[] = [];
    let pasting: NodeJS.Timeout | undefined;
    terminal.on("line", (line) => {
      lines.push(line);
      clearTimeout(pasting);
      pasting = setTimeout(() => {
        resolve([...lines, terminal.line].join("\n"));
        terminal.close();
      }, PASTE_MS);
    });
    terminal.once("close", () => {
      process.stderr.write("\n");
      reject(new PurserError("CANCELLED", "No key was given.", "Nothing was saved."));
    });
  });
}

async function readPiped(): Promise<string> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of process.stdin) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MOST_BYTES)
      throw new PurserError("INVALID_INPUT", "The input is too long to be a key.", "Give one key or one phrase.");
  }
  return decodeText(bytes);
}

export const readSecret = (prompt: string): Promise<string> => (process.stdin.isTTY ? readHidden(prompt) : readPiped());
