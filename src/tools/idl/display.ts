import { cleanText } from "../../core/untrusted.ts";
import { Reader } from "./decode.ts";
import { encode } from "./encode.ts";
import { budget, type Field, type Idl, type Layout, type Length, type Type } from "./model.ts";

/** The layout that some data has by the IDL, and its fields as JSON, cut to `length`. Undefined if none fits. */
export function readBy<T extends Layout>(
  idl: Idl,
  layouts: T[],
  data: Buffer,
  length: number,
): { layout: T; fields: string } | undefined {
  const spend = budget(50_000);
  const fits = (mark: Layout["marks"][number]): boolean => {
    if ("size" in mark) return data.length === mark.size;
    const bytes = encode(idl, mark.type, mark.value, "discriminator", spend);
    return data.subarray(mark.offset, mark.offset + bytes.length).equals(bytes);
  };
  try {
    const layout = layouts.find(({ marks }) => (marks.length > 0 ? marks.every(fits) : layouts.length === 1));
    const value = layout && new Reader(idl, data).read({ kind: "struct", fields: layout.fields });
    return layout && { layout, fields: cleanText(JSON.stringify(value), length) };
  } catch {
    return undefined;
  }
}

/** Fields as `{name: type}`, with the types that they refer to spelt out as far as `steps` go. */
export function wordFields(idl: Idl, all: Field[], steps: number): string {
  let left = steps;
  const fixed = (length: Length): string => (typeof length === "number" ? `(${length})` : "");
  function word(type: Type, within: string[]): string {
    if (left-- <= 0) return "…";
    const inner = (part: Type): string => word(part, within);
    switch (type.kind) {
      case "number":
        return type.format;
      case "text":
      case "bytes":
        return `${type.kind}${fixed(type.length)}`;
      case "list":
        return `[${inner(type.item)}]${fixed(type.length)}`;
      case "option":
        return `${inner(type.item)}?`;
      case "struct":
        return `{${type.fields
          .slice(0, steps)
          .flatMap(({ name, type: part, isHidden }) => (isHidden ? [] : `${name}: ${inner(part)}`))
          .join(", ")}}`;
      case "tuple":
        return `[${type.items.slice(0, steps).map(inner).join(", ")}]`;
      case "enum":
        return `(${type.variants
          .slice(0, steps)
          .map(({ name, type: part }) => (part ? `{${name}: ${inner(part)}}` : `"${name}"`))
          .join(" or ")})`;
      case "link": {
        const target = idl.types.get(type.name);
        return target && !within.includes(type.name) ? word(target, [...within, type.name]) : type.name;
      }
      default:
        return type.kind;
    }
  }
  return word({ kind: "struct", fields: all }, []);
}
