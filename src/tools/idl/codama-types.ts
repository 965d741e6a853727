import { base58, base64, hex, utf8 } from "@scure/base";
import { z } from "zod";
import type { Field, Length, NumberType, Type } from "./model.ts";

/** A Codama node, unchecked. A part that is missing throws when it is read, and the IDL is then refused. */
export type Node = { kind: string } & Record<string, unknown>;

const CODERS = { base16: hex, base58, base64, utf8 };
const LONGEST_CONSTANT = 512;

export const child = (node: Node, key: string): Node => node[key] as Node;
export const children = (node: Node, key: string): Node[] => (node[key] ?? []) as Node[];
export const count = (value: unknown): number => z.int().nonnegative().parse(value);
export const nameOf = (node: Node): string => String(node.name).slice(0, 64).replace(/\W/g, "");

function numberOf(node: Node): NumberType {
  const format = z
    .string()
    .regex(/^([ui](8|16|32|64|128)|f32|f64|shortU16)$/)
    .parse(node.format);
  return { kind: "number", format, isBigEndian: node.endian === "be" };
}

function lengthOf(node: Node): Length {
  if (node.kind === "fixedCountNode") return count(node.value);
  return node.kind === "prefixedCountNode" ? numberOf(child(node, "prefix")) : "rest";
}

/** As a caller would write it, or undefined for one that is worked out some other way. */
export function constantOf(node: Node | undefined): unknown {
  switch (node?.kind) {
    case "numberValueNode":
    case "booleanValueNode":
    case "stringValueNode":
    case "publicKeyValueNode":
      return node.number ?? node.boolean ?? node.string ?? node.publicKey;
    case "bytesValueNode":
      return hex.encode(
        CODERS[node.encoding as keyof typeof CODERS].decode(z.string().max(LONGEST_CONSTANT).parse(node.data)),
      );
    case "noneValueNode":
      return null;
    case "someValueNode":
      return constantOf(child(node, "value"));
    case "enumValueNode":
      return node.value ? undefined : node.variant;
    case "arrayValueNode":
      return children(node, "items").map(constantOf);
    default:
      return undefined;
  }
}

export function fieldOf(node: Node): Field {
  const fallback = constantOf(child(node, "defaultValue"));
  const isHidden = node.defaultValueStrategy === "omitted" && fallback !== undefined;
  return { name: nameOf(node), type: typeOf(child(node, "type")), fallback, isHidden };
}

function sized(node: Node, length: Length): Type {
  const inner = typeOf(child(node, "type"));
  return inner.kind === "text" || inner.kind === "bytes" ? { ...inner, length } : { kind: "unsupported" };
}

export function typeOf(node: Node): Type {
  const part = (key: string): Type => typeOf(child(node, key));
  switch (node.kind) {
    case "numberTypeNode":
      return numberOf(node);
    case "amountTypeNode":
    case "solAmountTypeNode":
    case "dateTimeTypeNode":
      return part("number");
    case "publicKeyTypeNode":
      return { kind: "address" };
    case "booleanTypeNode":
      return { kind: "bool", size: numberOf(child(node, "size")) };
    case "stringTypeNode":
      return node.encoding === "utf8" ? { kind: "text", length: "rest" } : { kind: "unsupported" };
    case "bytesTypeNode":
      return { kind: "bytes", length: "rest" };
    case "fixedSizeTypeNode":
      return sized(node, count(node.size));
    case "sizePrefixTypeNode":
      return sized(node, numberOf(child(node, "prefix")));
    case "arrayTypeNode":
    case "setTypeNode": {
      const [item, length] = [part("item"), lengthOf(child(node, "count"))];
      return item.kind === "number" && item.format === "u8"
        ? { kind: "bytes", length }
        : { kind: "list", item, length };
    }
    case "mapTypeNode":
      return {
        kind: "list",
        item: { kind: "tuple", items: [part("key"), part("value")] },
        length: lengthOf(child(node, "count")),
      };
    case "optionTypeNode":
      return { kind: "option", item: part("item"), prefix: numberOf(child(node, "prefix")), isPadded: !!node.fixed };
    case "zeroableOptionTypeNode":
      return node.zeroValue ? { kind: "unsupported" } : { kind: "option", item: part("item"), isPadded: true };
    case "remainderOptionTypeNode":
      return { kind: "option", item: part("item"), isPadded: false };
    case "structTypeNode":
      return { kind: "struct", fields: children(node, "fields").map(fieldOf) };
    case "tupleTypeNode":
      return { kind: "tuple", items: children(node, "items").map(typeOf) };
    case "enumTypeNode": {
      const variants = children(node, "variants").map((variant, index) => {
        const data = child(variant, "struct") ?? child(variant, "tuple");
        return { name: nameOf(variant), tag: count(variant.discriminator ?? index), type: data && typeOf(data) };
      });
      return { kind: "enum", size: numberOf(child(node, "size")), variants };
    }
    case "definedTypeLinkNode":
      return { kind: "link", name: nameOf(node) };
    default:
      return { kind: "unsupported" };
  }
}
