const MOST_RANGES = 20;
const MOST_RANGES_TO_COPY = 200;

/** Line numbers as short text, such as `2-21, 40`. */
export function lineRanges(lines: readonly number[], mostRanges: number = MOST_RANGES): string {
  const ranges: [first: number, last: number][] = [];
  for (const line of lines.toSorted((a, b) => a - b)) {
    const open = ranges.at(-1);
    if (open && line <= open[1] + 1) open[1] = line;
    else ranges.push([line, line]);
  }
  const shown = ranges.slice(0, mostRanges).map(([first, last]) => (first === last ? first : `${first}-${last}`));
  const firstHidden = ranges[mostRanges]?.[0] ?? Number.POSITIVE_INFINITY;
  const hidden = lines.filter((line) => line >= firstHidden).length;
  return shown.join(", ") + (hidden > 0 ? ` and ${hidden} more` : "");
}

/** `line 4` or `lines 4-6, 9`, for a sentence. */
export function namedLines(rows: readonly { line: number }[]): string {
  const lines = rows.map(({ line }) => line);
  return `${lines.length === 1 ? "line" : "lines"} ${lineRanges(lines, 8)}`;
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** `C` or `C12` is 2. */
export const columnOfLetters = (reference: string): number =>
  [...reference.toUpperCase().replace(/\d/g, "")].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;

/** The argument that leaves these lines out, for a remedy. */
export function leaveOut(rows: readonly { line: number }[]): string {
  const ranges = lineRanges(
    rows.map(({ line }) => line),
    MOST_RANGES_TO_COPY,
  ).replaceAll(", ", ",");
  const [shown, more] = ranges.split(" and ");
  return `leave ${rows.length === 1 ? "it" : "them"} out with skipLines "${shown}"${more ? ` and ${more}` : ""}`;
}
