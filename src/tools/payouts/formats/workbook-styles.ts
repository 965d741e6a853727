import type { ReadPart } from "./workbook-parts.ts";

/** What a cell's format adds to the meaning of its value. */
export interface Style {
  isStruck: boolean;
  isDate: boolean;
  /** A currency sign, a per cent sign or a ticker that is shown beside the number. */
  unit?: string;
}

/** Formats that a workbook gives only by number (ECMA-376, 18.8.30). */
function builtInFormat(id: number): string {
  const isIn = (first: number, last: number): boolean => id >= first && id <= last;
  if (isIn(14, 22) || isIn(27, 36) || isIn(45, 47) || isIn(50, 58)) return "yyyy";
  if (isIn(5, 8) || id === 42 || id === 44) return "$0";
  return isIn(9, 10) ? "0%" : "0";
}

function meaningOf(format: string): Omit<Style, "isStruck"> {
  const positive = format.split(";")[0] ?? "";
  const literals = /"([^"]*)"|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|\\(.)|[_*]./g;
  const shown = positive.replace(literals, "$1$2$3").replace(/general/i, "");
  return {
    isDate: /[ymdhs]/i.test(positive.replace(literals, "")),
    unit: /\p{Sc}|%|[A-Z][A-Za-z]{1,7}/u.exec(shown)?.[0],
  };
}

/** By the number that cells give as `s`. */
export async function readStyles(readPart: ReadPart, path: string | undefined): Promise<Style[]> {
  const [formats, struckFonts, styles]: [Map<number, string>, boolean[], Style[]] = [new Map(), [], []];
  let section = "";
  await readPart(path, {
    open(name, attribute) {
      if (["numFmts", "fonts", "cellStyleXfs", "cellXfs", "dxfs"].includes(name)) section = name;
      const formatId = (): number => Number(attribute("numFmtId") ?? 0);
      if (section === "numFmts" && name === "numFmt")
        formats.set(formatId(), attribute("formatCode")?.slice(0, 255) ?? "");
      if (section === "fonts" && name === "font") struckFonts.push(false);
      if (section === "fonts" && name === "strike")
        struckFonts[struckFonts.length - 1] = !/^(?:0|false)$/.test(attribute("val") ?? "");
      if (section === "cellXfs" && name === "xf") {
        const isStruck = struckFonts[Number(attribute("fontId"))] ?? false;
        styles.push({ isStruck, ...meaningOf(formats.get(formatId()) ?? builtInFormat(formatId())) });
      }
    },
  });
  return styles;
}
