import { buffer } from "node:stream/consumers";
import { Parser } from "saxen";
import { type Entry, fromBufferPromise } from "yauzl";
import { decodeText } from "../../../core/text-file.ts";
import { invalid } from "../bad-rows.ts";

const MOST_UNPACKED_MEGABYTES = 40;

/** Names come without their namespace prefix, and values with their entities decoded. */
export interface XmlHooks {
  open?(name: string, attribute: (name: string) => string | undefined): void;
  close?(name: string): void;
  text?(text: string): void;
}

/** Runs the hooks over one XML part of a workbook. A part that is absent runs none. */
export type ReadPart = (path: string | undefined, hooks: XmlHooks) => Promise<void>;

const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

function parseXml(xml: string, { open, close, text }: XmlHooks): void {
  const parser = new Parser();
  parser.on("openTag", (name, attributes, decode) =>
    open?.(localName(name), (wanted) => {
      const all = attributes();
      const value = all[wanted] ?? Object.entries(all).find(([key]) => localName(key) === wanted)?.[1];
      return value && decode(value);
    }),
  );
  parser.on("closeTag", (name) => close?.(localName(name)));
  parser.on("text", (written, decode) => text?.(decode(written)));
  parser.on("cdata", (written) => text?.(written));
  parser.write(xml).end();
}

/** The cap goes by the sizes that the archive states, and yauzl stops at the first byte past a stated size. */
export async function openParts(bytes: Buffer): Promise<ReadPart> {
  const zip = await fromBufferPromise(bytes);
  const entries = new Map<string, Entry>();
  for await (const entry of zip.eachEntry()) entries.set(entry.fileName.toLowerCase(), entry);
  let unpacked = 0;
  return async (path, hooks) => {
    const entry = entries.get(path?.toLowerCase() ?? "");
    if (!entry) return;
    unpacked += entry.uncompressedSize;
    if (unpacked > MOST_UNPACKED_MEGABYTES * 1024 * 1024) {
      const problem = `The workbook unpacks to more than ${MOST_UNPACKED_MEGABYTES} MB.`;
      invalid(problem, "Name the one sheet to read with sheet, or copy the list into a workbook of its own.");
    }
    parseXml(decodeText(await buffer(await zip.openReadStreamPromise(entry))), hooks);
  };
}
