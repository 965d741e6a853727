import { type Node, type ParseError, parseTree } from "jsonc-parser";
import { invalid } from "../bad-rows.ts";
import { resemblesRecipient } from "../cells.ts";
import {
  LONGEST_CELL,
  MOST_COLUMNS,
  MOST_RECORDS,
  type Row,
  type Table,
  tooManyColumns,
  tooManyRows,
} from "../table.ts";
import { withoutExponent } from "./stored-number.ts";

/** The parser keeps an object for each value. */
const MOST_VALUES = 300_000;
const MOST_DEPTH = 5;
const SHAPES = 'Write it as {"<address>": 1.5} or as [{"address": "<address>", "amount": 1.5}].';

/** A value with its key, if it has one. */
type Field = [name: string | undefined, value: Node];

interface Entry {
  offset: number;
  fields: Field[];
}

const isNested = ({ type }: Node): boolean => type === "object" || type === "array";

function fieldsOf(node: Node): Field[] {
  if (!isNested(node)) return [[undefined, node]];
  return (node.children ?? []).map((child) =>
    node.type === "object" ? [child.children?.[0]?.value, child.children?.[1] ?? child] : [undefined, child],
  );
}

/**
 * The items of an array or of a map by recipient. A wrapper's name for its one list is added to `titles`, and what it
 * says beside the list goes into every entry.
 */
function entriesOf(node: Node, titles: Row[], shared: Field[] = []): Entry[] {
  const [children = [], fields] = [node.children, fieldsOf(node)];
  if (children.length >= MOST_RECORDS) tooManyRows();
  if (children.length * shared.length > MOST_VALUES) tooLarge();
  if (node.type === "array") return children.map((item) => ({ ...item, fields: [...fieldsOf(item), ...shared] }));
  if (fields.some(([key = ""]) => resemblesRecipient(key))) {
    return children.map(({ offset, children: [key, value] = [] }) => {
      const own: Field[] = value?.type === "object" ? fieldsOf(value) : value ? [["amount", value]] : [];
      return { offset, fields: [...(key ? [["address", key] satisfies Field] : []), ...own, ...shared] };
    });
  }
  const [list, ...others] = fields.filter(([, value]) => isNested(value));
  if (!list) return [{ offset: node.offset, fields: [...fields, ...shared] }];
  if (others.length > 0) invalid("The JSON has several lists or objects side by side.", SHAPES);
  const beside = [...shared, ...fields.filter((field) => field !== list)];
  if (beside.length > MOST_COLUMNS || titles.length > MOST_DEPTH) tooLarge();
  titles.push({ line: 0, cells: [list[0] ?? ""] });
  return entriesOf(list[1], titles, beside);
}

/** Each entry's line, or its place in the list where entries share a line. */
function linesOf(entries: Entry[], text: string): number[] {
  let [line, from] = [1, 0];
  const lines = entries.map(({ offset }) => {
    line += text.slice(from, offset).split("\n").length - 1;
    from = offset;
    return line;
  });
  return new Set(lines).size === lines.length ? lines : lines.map((_, index) => index + 1);
}

function tooLarge(): never {
  invalid("The JSON is too large or too deep for a list.", SHAPES);
}

function parse(text: string): Node {
  if (text.split(/[,[{]/, MOST_VALUES).length === MOST_VALUES) tooLarge();
  const errors: ParseError[] = [];
  let root: Node | undefined;
  try {
    root = parseTree(text, errors, { allowTrailingComma: true });
  } catch {
    // Brackets within brackets overflowed the stack.
    tooLarge();
  }
  if (root && errors.length === 0) return root;
  const line = text.slice(0, errors[0]?.offset).split("\n").length;
  return invalid(`The list starts as JSON, and is not valid JSON at line ${line}.`, SHAPES);
}

/** Numbers are cut from the text, since `JSON.parse` would round them. */
export function readJson(written: string): Table {
  // JSON Lines: one object a line.
  const text = /^\s*\{.*\}[ \t]*\n\s*\{/.test(written) ? `[${written.replace(/\}(?=[ \t]*\n\s*\{)/g, "},")}]` : written;
  const titles: Row[] = [];
  const entries = entriesOf(parse(text), titles);
  const lines = linesOf(entries, text);
  const headings: string[] = [];
  const columns = new Map<string, number>();

  function cellOf({ type, value, offset, length }: Node): string {
    if (type === "string") return value.slice(0, LONGEST_CELL).trim();
    return type === "null" ? "" : withoutExponent(text.slice(offset, offset + Math.min(length, LONGEST_CELL)));
  }

  const rows = entries.map(({ fields }, index): Row => {
    const [cells, numbers]: [string[], number[]] = [[], []];
    for (const [place, [name, value]] of fields.entries()) {
      const key = name === undefined ? `place ${place}` : `name ${name}`;
      if (!columns.has(key)) columns.set(key, headings.push(name ?? "") - 1);
      if (headings.length > MOST_COLUMNS) tooManyColumns();
      const column = columns.get(key) ?? 0;
      if (column in cells) invalid(`The entry on line ${lines[index]} has one field twice.`, "Keep only one.");
      cells[column] = cellOf(value);
      if (value.type === "number") numbers.push(column);
    }
    return { line: lines[index] ?? 0, cells: Array.from(cells, (cell) => cell ?? ""), numbers };
  });
  const [first, second] = entries;
  const beside = first?.fields.filter((field) => second?.fields.includes(field)) ?? [];
  const shared = beside.flatMap(([name]) => columns.get(`name ${name}`) ?? []);
  return { rows, titles, shared, header: headings.some(Boolean) ? { line: 0, cells: headings } : undefined };
}
