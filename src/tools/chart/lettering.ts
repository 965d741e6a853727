import fontUrl from "@fontsource/inter/files/inter-latin-500-normal.woff?inline";
import { type Glyph, type PathCommand, parse } from "opentype.js/dist/opentype.mjs";

type Point = { x: number; y: number };
type Edge = [from: Point, to: Point];

export const TEXT_SIZE = 15;
/** Scan lines in a pixel, and straight pieces in a curve. */
const STEPS = 6;

const font = parse(Uint8Array.from(Buffer.from(fontUrl.slice(fontUrl.indexOf(",") + 1), "base64")).buffer);

/** A character outside the font is drawn as a question mark. */
const glyphsOf = (text: string): Glyph[] =>
  [...text].map((character) => font.charToGlyph(font.charToGlyphIndex(character) > 0 ? character : "?"));
const advanceOf = ({ advanceWidth = 0 }: Glyph, size: number): number => (advanceWidth * size) / font.unitsPerEm;

export const capitalHeight = (size: number): number =>
  (font.charToGlyph("H").getMetrics().yMax * size) / font.unitsPerEm;

export const textWidth = (text: string, size: number = TEXT_SIZE): number =>
  glyphsOf(text).reduce((width, glyph) => width + advanceOf(glyph, size), 0);

const between = (a: Point, b: Point, share: number): Point => ({
  x: a.x + (b.x - a.x) * share,
  y: a.y + (b.y - a.y) * share,
});

/** TrueType outlines have only lines and quadratic curves. */
function edgesOf(commands: PathCommand[]): Edge[] {
  const contours: Point[][] = [];
  for (const command of commands) {
    const points = contours.at(-1) ?? [];
    const from = points.at(-1);
    if (command.type === "M") contours.push([command]);
    else if (command.type === "L") points.push(command);
    else if (command.type === "Q" && from) {
      const control = { x: command.x1, y: command.y1 };
      for (let step = 1; step <= STEPS; step++) {
        const share = step / STEPS;
        points.push(between(between(from, control, share), between(control, command, share), share));
      }
    }
  }
  return contours.flatMap((points) => points.map((point, index): Edge => [points.at(index - 1) ?? point, point]));
}

/** The stretches of a scan line that are inside the outline, by the non-zero winding rule. */
function* spansAt(y: number, edges: Edge[]): Generator<[left: number, right: number]> {
  const crossings = edges
    .filter(([from, to]) => from.y <= y !== to.y <= y)
    .map(([from, to]) => ({ x: between(from, to, (y - from.y) / (to.y - from.y)).x, turn: Math.sign(to.y - from.y) }))
    .sort((a, b) => a.x - b.x);
  let [winding, left] = [0, 0];
  for (const { x, turn } of crossings) {
    if (winding === 0) left = x;
    winding += turn;
    if (winding === 0) yield [left, x];
  }
}

/** Each pixel that a line of text touches, from the start of its baseline, with the share of it that is covered. */
export function* pixelsOf(text: string, size: number): Generator<[x: number, y: number, cover: number]> {
  let pen = 0;
  for (const glyph of glyphsOf(text)) {
    const edges = edgesOf(glyph.getPath(pen, 0, size).commands);
    pen += advanceOf(glyph, size);
    for (let row = -size; row < size / 2; row++) {
      const covers = new Map<number, number>();
      for (let step = 0.5; step < STEPS; step++)
        for (const [left, right] of spansAt(row + step / STEPS, edges))
          for (let x = Math.floor(left); x < right; x++)
            covers.set(x, (covers.get(x) ?? 0) + (Math.min(right, x + 1) - Math.max(left, x)) / STEPS);
      for (const [x, cover] of covers) yield [x, row, cover];
    }
  }
}
