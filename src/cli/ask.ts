import { createInterface } from "node:readline";

/** Long enough to read what was typed or pasted before the question appeared. */
const TYPE_AHEAD_MS = 150;

/** Gives undefined when the input ends. A line that came before the question is dropped. */
export function askExactly(question: string): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, terminal: false });
  return new Promise((resolve) => {
    const asking = setTimeout(() => {
      process.stdout.write(question);
      terminal.once("line", (line) => {
        resolve(line.trim());
        terminal.close();
      });
    }, TYPE_AHEAD_MS);
    terminal.once("close", () => {
      clearTimeout(asking);
      resolve(undefined);
    });
  });
}

export const ask = async (question: string): Promise<string | undefined> => (await askExactly(question))?.toLowerCase();
