type Row = Record<string, unknown>;

const isRow = (value: unknown): value is Row => typeof value === "object" && value !== null && !Array.isArray(value);

function inline(value: unknown, name: string, untrusted: readonly string[]): string {
  if (value === null || value === undefined) return "-";
  if (Array.isArray(value))
    return value.map((item) => inline(item, name, untrusted)).join(value.some(isRow) ? "; " : ", ") || "none";
  if (isRow(value)) {
    const present = Object.entries(value).filter(([, item]) => item !== undefined);
    return present.map(([key, item]) => `${key} ${inline(item, key, untrusted)}`).join(", ");
  }
  return untrusted.includes(name) ? `«${value}»` : String(value);
}

/** Column names once, then a line a row: about half the tokens of JSON. */
function table(name: string, rows: Row[], untrusted: readonly string[]): string {
  const filled = new Set<string>();
  for (const row of rows) for (const key of Object.keys(row)) if (row[key] !== undefined) filled.add(key);
  const columns = [...filled];
  const lines = rows.map((row) => columns.map((key) => inline(row[key], key, untrusted)).join("|"));
  return [`${name} (${columns.join("|")}):`, ...lines].join("\n");
}

/** The whole of a result as compact text. Fields named in `untrusted` are put in «marks». */
export function renderResult(result: Row, untrusted: readonly string[] = []): string {
  const lines = Object.entries(result).flatMap(([name, value]) => {
    if (value === undefined) return [];
    if (!Array.isArray(value) || value.length === 0) return `${name}: ${inline(value, name, untrusted)}`;
    if (value.every(isRow)) return table(name, value, untrusted);
    return [`${name}:`, ...value.map((item) => `- ${inline(item, name, untrusted)}`)];
  });
  // The notice about strangers' text is wasted where there is none.
  const hasMarks = lines.some((line) => line.includes("«"));
  return lines.filter((line) => hasMarks || !line.startsWith("untrusted: ")).join("\n");
}

/** The paths, such as `transactions[].memo`, of the fields that are strangers' text or quote some in «marks». */
export function untrustedFieldsOf(result: Row, untrusted: readonly string[] = []): string[] {
  const paths = new Set<string>();
  function visit(value: unknown, name: string, path: string): void {
    if (value === null || value === undefined) return;
    if (Array.isArray(value)) for (const item of value) visit(item, name, isRow(item) ? `${path}[]` : path);
    else if (isRow(value)) for (const key of Object.keys(value)) visit(value[key], key, path ? `${path}.${key}` : key);
    else if (untrusted.includes(name) || (typeof value === "string" && value.includes("«"))) paths.add(path);
  }
  visit(result, "", "");
  return [...paths];
}

/** What a model reads of a tool's result. */
export function textOf({ content }: { content: { type: string; text?: string }[] }): string {
  return content.flatMap(({ text }) => text ?? []).join("\n");
}
