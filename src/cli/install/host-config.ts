import { readFileSync } from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import {
  applyEdits,
  getNodeValue,
  modify,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { PurserError } from "../../core/errors.ts";
import { decodeText } from "../../core/text-file.ts";
import { dotenvArguments, dotenvOf, type Entry, entrySchema, WALLET_VARIABLES, type WrittenEntry } from "./entry.ts";
import type { Host } from "./hosts.ts";

const ENTRY_NAME = "purser";

export const configWithOnly = (host: Host, entry: Entry): string =>
  JSON.stringify({ [host.section]: { [ENTRY_NAME]: entry } }, null, 2);

function readIfPresent(path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return Buffer.alloc(0);
    throw new PurserError("INVALID_SETTING", `${path} cannot be read (${code}).`, "Check its path and permissions.");
  }
}

/** A host's config file. It is edited as text, so that all but Purser's entry stays as it was typed. */
export class HostConfig {
  readonly path: string;
  readonly text: string;
  /** Set if the file starts with a byte-order mark, which `text` lacks and a strict JSON parser refuses. */
  readonly markedEncoding: string | undefined;
  readonly entry: WrittenEntry | undefined;
  private readonly host: Host;

  constructor(host: Host, path: string) {
    this.host = host;
    this.path = path;
    const bytes = readIfPresent(path);
    this.text = decodeText(bytes);
    this.markedEncoding = getBOMEncoding(bytes) ?? undefined;
    const node = this.member(this.member(this.parse(), host.section), ENTRY_NAME);
    this.entry = node && this.readEntry(node);
  }

  /** Why the host may refuse a file that we can read. */
  syntaxDoubt(): string | undefined {
    const [error] = this.host.lenient ? [] : this.syntaxErrors({ disallowComments: true });
    if (!error) return undefined;
    return `${this.place(error.offset)} has a comment or a trailing comma, and ${this.host.title} expects plain JSON.`;
  }

  /** The text with this entry. One that is there gets the new paths, and keeps its env and everything else. */
  withEntry(entry: Entry): string {
    const path = [this.host.section, ENTRY_NAME];
    if (!this.entry) return this.edit(this.text.trim() ? this.text : "{}\n", path, entry);
    const kept = dotenvOf(entry.args) ? [] : dotenvArguments(dotenvOf(this.entry.args));
    const wanted = { ...entry, args: [...entry.args, ...kept], env: this.entry.env ?? entry.env };
    const updated = Object.entries(wanted)
      .filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(this.entry?.[name as keyof Entry]))
      .reduce((text, [name, value]) => this.edit(text, [...path, name], value), this.text);
    return WALLET_VARIABLES.filter((name) => entry.env?.[name] && entry.env[name] !== wanted.env?.[name]).reduce(
      (text, name) => this.edit(text, [...path, "env", name], entry.env?.[name]),
      updated,
    );
  }

  private edit(text: string, path: string[], value: unknown): string {
    const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
    // In first place: added last, it would come between the member before it and that member's comment.
    return applyEdits(text, modify(text, path, value, { formattingOptions, getInsertionIndex: () => 0 }));
  }

  private syntaxErrors(options: { disallowComments?: boolean; allowTrailingComma?: boolean }): ParseError[] {
    const errors: ParseError[] = [];
    parseTree(this.text, errors, { ...options, allowEmptyContent: true });
    return errors;
  }

  private parse(): Node | undefined {
    // Writing it back would replace these bytes for good.
    const undecoded = this.text.indexOf("\uFFFD");
    if (undecoded >= 0) this.broken(undecoded, "a character is not UTF-8", "Save the file as UTF-8");
    const [error] = this.syntaxErrors({ allowTrailingComma: true });
    if (error) {
      const remedy = "Look there for a missing comma or bracket, a curly quote or a single backslash";
      this.broken(error.offset, `not valid JSON (${printParseErrorCode(error.error)})`, remedy);
    }
    const root = parseTree(this.text);
    if (root && root.type !== "object") this.broken(root.offset, "the file is not an object", "Put it in { }");
    return root;
  }

  private member(parent: Node | undefined, name: string): Node | undefined {
    const [first, second] = parent?.children?.filter(({ children }) => children?.[0]?.value === name) ?? [];
    // We would edit the first, and the host would read the last.
    if (second) this.broken(second.offset, `"${name}" is given twice`, "Merge the two");
    const value = first?.children?.[1];
    if (value && value.type !== "object") this.broken(value.offset, `"${name}" is not an object`, "Make it { }");
    return value;
  }

  private readEntry(node: Node): WrittenEntry {
    const { data, error } = entrySchema.safeParse(getNodeValue(node));
    if (!data) this.broken(node.offset, `"${error.issues[0]?.path.join(".")}" has the wrong type`, "Correct it");
    if (data.url) this.broken(node.offset, `"${ENTRY_NAME}" is a remote server`, "Rename or remove that entry");
    return data;
  }

  private place(offset: number): string {
    const lines = this.text.slice(0, offset).split(/\r\n?|\n/);
    return `${this.path}, line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
  }

  /** Names the place and never quotes it: these files hold other servers' keys. */
  private broken(offset: number, problem: string, remedy: string): never {
    const next = `${remedy}, then run this again. The file was not changed.`;
    throw new PurserError("INVALID_SETTING", `${this.place(offset)}: ${problem}.`, next);
  }
}
