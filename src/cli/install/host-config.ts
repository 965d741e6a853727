import { readFileSync } from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { PurserError } from "../../core/errors.ts";
import { decodeText } from "../../core/text-file.ts";
import { broken, type ConfigFormat, placeIn } from "./config-format.ts";
import { dotenvArguments, dotenvOf, type Entry, WALLET_VARIABLES } from "./entry.ts";
import { type EntryShape, USUAL_SHAPE, type WrittenEntry } from "./entry-shapes.ts";
import type { Host } from "./hosts.ts";
import { firstSyntaxError, jsonFormat } from "./json-format.ts";
import { tomlFormat, tomlTable } from "./toml-format.ts";

const ENTRY_NAME = "purser";

export function configWithOnly({ section, syntax, shape = USUAL_SHAPE }: Host, entry: Entry): string {
  if (syntax === "toml") return tomlTable([section, ENTRY_NAME], shape.write(entry)).trimEnd();
  return JSON.stringify({ [section]: { [ENTRY_NAME]: shape.write(entry) } }, null, 2);
}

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
  readonly host: Host;
  readonly path: string;
  readonly text: string;
  /** Set if the file starts with a byte-order mark, which `text` lacks and a strict JSON parser refuses. */
  readonly markedEncoding: string | undefined;
  readonly entry: WrittenEntry | undefined;
  private readonly format: ConfigFormat;
  private readonly shape: EntryShape;
  /** Where Purser's entry is, or will be. */
  private readonly keys: string[];

  constructor(host: Host, path: string) {
    this.host = host;
    this.path = path;
    const bytes = readIfPresent(path);
    this.text = decodeText(bytes);
    this.markedEncoding = getBOMEncoding(bytes) ?? undefined;
    // Writing it back would replace these bytes for good.
    const undecoded = this.text.indexOf("\uFFFD");
    if (undecoded >= 0)
      broken(placeIn(path, this.text, undecoded), "a character is not UTF-8", "Save the file as UTF-8");
    this.format = (host.syntax === "toml" ? tomlFormat : jsonFormat)(path, this.text);
    this.shape = host.shape ?? USUAL_SHAPE;
    this.keys = this.findKeys();
    this.entry = this.readEntry();
  }

  /** Why the host may refuse a file that we can read. */
  syntaxDoubt(): string | undefined {
    const { syntax, title } = this.host;
    if (syntax === "jsonc" || syntax === "toml") return undefined;
    const error = firstSyntaxError(this.text, { disallowComments: syntax === "json" });
    const doubt =
      syntax === "json"
        ? `a comment or a trailing comma, and ${title} expects plain JSON`
        : `a trailing comma, which ${title} does not read`;
    return error && `${placeIn(this.path, this.text, error.offset)} has ${doubt}.`;
  }

  /** The text with this entry. One that is there gets the new paths, and keeps its env and everything else. */
  withEntry(entry: Entry): string {
    const { format, keys, shape } = this;
    if (!this.entry) return format.set(this.text, keys, shape.write(entry));
    const kept = dotenvOf(entry.args) ? [] : dotenvArguments(dotenvOf(this.entry.args));
    const wanted = { ...entry, args: [...entry.args, ...kept], env: this.entry.env ?? entry.env };
    const written = format.read(keys)?.value;
    const updated = Object.entries(shape.write(wanted))
      .filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(written?.[name]))
      .reduce((text, [name, value]) => format.set(text, [...keys, name], value), this.text);
    return WALLET_VARIABLES.filter((name) => entry.env?.[name] && entry.env[name] !== wanted.env?.[name]).reduce(
      (text, name) => format.set(text, [...keys, shape.envKey, name], entry.env?.[name]),
      updated,
    );
  }

  withoutEntry(): string {
    return this.entry ? this.format.remove(this.text, this.keys) : this.text;
  }

  private findKeys(): string[] {
    const { section, subsection } = this.host;
    const servers = this.format.read([section])?.value ?? {};
    const inner = subsection && !(ENTRY_NAME in servers) && this.format.read([section, subsection])?.value;
    // A server that happens to have that name has a type.
    return inner && typeof inner.type !== "string" ? [section, subsection, ENTRY_NAME] : [section, ENTRY_NAME];
  }

  private readEntry(): WrittenEntry | undefined {
    const found = this.format.read(this.keys);
    if (!found) return undefined;
    const { data, error } = this.shape.schema.safeParse(found.value);
    if (!data) broken(found.place, `"${error.issues[0]?.path.join(".")}" has the wrong type`, "Correct it");
    if (data.url || data.httpUrl)
      broken(found.place, `"${ENTRY_NAME}" is a remote server`, "Rename or remove that entry");
    return data;
  }
}
