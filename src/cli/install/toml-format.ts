import { parse, patch } from "@decimalturn/toml-patch";
import { broken, type ConfigFormat } from "./config-format.ts";

type Table = Record<string, unknown>;

const isTable = (value: unknown): value is Table => Object.prototype.toString.call(value) === "[object Object]";

/** JSON's strings, and lists of them, are also TOML's. Every name here is a bare key. */
export function tomlTable(keys: string[], table: Table): string {
  const entries = Object.entries(table);
  const lines = entries.flatMap(([name, value]) => (isTable(value) ? [] : `${name} = ${JSON.stringify(value)}\n`));
  const inner = entries.flatMap(([name, value]) => (isTable(value) ? tomlTable([...keys, name], value) : []));
  return [`[${keys.join(".")}]\n${lines.join("")}`, ...inner].join("\n");
}

/** The document with one value set, or with none there. */
function changed(text: string, keys: string[], value: unknown): Table {
  const root: Table = parse(text);
  let table = root;
  for (const key of keys.slice(0, -1)) {
    table[key] ??= {};
    table = table[key] as Table;
  }
  const last = keys.at(-1) as string;
  if (value === undefined) delete table[last];
  else table[last] = value;
  // The library would write a heading for a table that is now empty.
  if (keys.length > 1 && Object.keys(table).length === 0) return changed(text, keys.slice(0, -1), undefined);
  return root;
}

/** As people and Codex write a new table. */
function appended(text: string, keys: string[], table: Table): string {
  const gap = text.trim() === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  return text + (gap + tomlTable(keys, table)).replaceAll("\n", text.includes("\r\n") ? "\r\n" : "\n");
}

/** Without the table and those inside it. The comments at their ends stay, since they are about what follows. */
function withoutTable(text: string, keys: string[]): string {
  const header = new RegExp(`^[ \\t]*\\[\\s*${keys.map((key) => `["']?${key}["']?`).join("\\s*\\.\\s*")}\\s*[.\\]]`);
  const remarks = (table: string): string => {
    const lines = table.split(/(?<=\n)/);
    const rest = lines.slice(lines.findLastIndex((line) => /^\s*[^\s#]/.test(line)) + 1);
    return rest.join("").replace(/^\s*\n/, "");
  };
  const tables = text.split(/(?<=\n)(?=[ \t]*\[)/);
  const kept = tables.map((table) => (header.test(table) ? remarks(table) : table));
  return kept.at(-1) === "" ? kept.join("").replace(/(\r?\n)\s*$/, "$1") : kept.join("");
}

/** Text without the order of keys or empty tables, neither of which means anything. */
const meaningOf = (value: unknown, at = ""): string[] =>
  isTable(value)
    ? Object.entries(value)
        .flatMap(([name, inner]) => meaningOf(inner, `${at}.${JSON.stringify(name)}`))
        .sort()
    : [`${at}=${JSON.stringify(value, (_name, item) => (typeof item === "bigint" ? String(item) : item))}`];

function means(text: string, wanted: Table): boolean {
  try {
    return meaningOf(parse(text)).join("\n") === meaningOf(wanted).join("\n");
  } catch {
    return false;
  }
}

export function tomlFormat(path: string, source: string): ConfigFormat {
  let root: Table;
  try {
    root = parse(source);
  } catch (error) {
    const { line, column = 0 } = error as { line?: number; column?: number };
    const remedy = "Look there for a name given twice, a missing or curly quote, or a single backslash";
    broken(line ? `${path}, line ${line}, column ${column + 1}` : path, "not valid TOML", remedy);
  }

  function set(text: string, keys: string[], value: unknown): string {
    const wanted = changed(text, keys, value);
    // The library edits any layout, but moves a new table to the top and takes a neighbour's comment with an old one.
    const plain = value === undefined ? withoutTable(text, keys) : isTable(value) && appended(text, keys, value);
    if (plain !== false && means(plain, wanted)) return plain;
    const patched = patch(text, wanted);
    if (means(patched, wanted)) return patched;
    broken(path, "its layout cannot be edited safely", "Remove Purser's entry in an editor");
  }
  return {
    read(keys) {
      let table = root;
      for (const key of keys) {
        const inner = table[key];
        if (inner === undefined) return undefined;
        if (!isTable(inner)) broken(path, `"${key}" is not a table`, "Put it in single brackets");
        table = inner;
      }
      return { value: table, place: `${path}, [${keys.join(".")}]` };
    },
    set,
    remove: (text, keys) => set(text, keys, undefined),
  };
}
