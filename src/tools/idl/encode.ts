import { base58, hex } from "@scure/base";
import { isAddress } from "../../core/address.ts";
import { PurserError } from "../../core/errors.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { Reader } from "./decode.ts";
import { budget, findNamed, type Idl, type Length, type NumberType, type Type } from "./model.ts";
import { codecOf, rangeOf } from "./numbers.ts";

const MOST_STEPS = 50_000;
const U8: NumberType = { kind: "number", format: "u8", isBigEndian: false };

export function misfit(path: string, problem: string): never {
  throw new PurserError(
    "INVALID_INPUT",
    `${quoteStranger(path, 120)} ${problem}.`,
    "describe_program shows what the instruction takes.",
  );
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** What was given for each of `slots`. A name that fits none is refused, since it may be a misspelt optional one. */
export function byName<T extends { name: string }>(slots: readonly T[], given: unknown, path: string): Map<T, unknown> {
  if (!isRecord(given)) misfit(path, "must be an object");
  const found = new Map<T, unknown>();
  for (const [name, value] of Object.entries(given)) {
    const slot = findNamed(slots, name) ?? misfit(`${path}.${name}`, "is not in the IDL");
    if (found.has(slot)) misfit(`${path}.${name}`, "is given twice");
    found.set(slot, value);
  }
  return found;
}

function numberBytes(type: NumberType, value: unknown, path: string): number[] {
  const text = ["string", "number", "bigint"].includes(typeof value) ? String(value).trim() : "";
  if (type.format.startsWith("f"))
    return text && Number.isFinite(Number(text))
      ? [...codecOf(type).encode(Number(text))]
      : misfit(path, "must be a number");
  const [least, most] = rangeOf(type);
  // A number with a point or an exponent has been through a double.
  const isExact = /^-?\d{1,40}$/.test(text) && (typeof value !== "number" || Number.isSafeInteger(value));
  if (!isExact || BigInt(text) < least || BigInt(text) > most)
    misfit(path, `must be a whole number from ${least} to ${most}, in digits`);
  return [...codecOf(type).encode(most < 2n ** 32n ? Number(text) : BigInt(text))];
}

function lengthBytes(length: Length, given: number, path: string): number[] {
  if (typeof length === "object") return numberBytes(length, given, `${path} (its length)`);
  return length === "rest" || length === given ? [] : misfit(path, `must have a length of ${length}, not ${given}`);
}

function bytesOf(value: unknown, path: string): number[] {
  if (Array.isArray(value)) return value.flatMap((byte) => numberBytes(U8, byte, path));
  const digits = typeof value === "string" && /^(?:0x)?((?:[\da-f]{2})*)$/i.exec(value)?.[1];
  return typeof digits === "string"
    ? [...hex.decode(digits.toLowerCase())]
    : misfit(path, "must be hex text or a list of bytes");
}

/** Nothing is rounded, cut or filled in: a value that does not fit its type is refused by its path. */
export function encode(idl: Idl, root: Type, given: unknown, rootPath: string, spend = budget(MOST_STEPS)): Uint8Array {
  function zeros(size: number): number[] {
    spend(size);
    return new Array<number>(size).fill(0);
  }

  function write(type: Type | undefined, value: unknown, path: string): number[] {
    spend(typeof value === "string" ? 1 + value.length : 1);
    if (value === undefined && type?.kind !== "option" && type?.kind !== "link") misfit(path, "is missing");
    const list = (): unknown[] => (Array.isArray(value) ? value : misfit(path, "must be a list"));
    switch (type?.kind) {
      case "number":
        return numberBytes(type, value, path);
      case "address":
        return typeof value === "string" && isAddress(value)
          ? [...base58.decode(value)]
          : misfit(path, "must be an address");
      case "bool":
        return typeof value === "boolean"
          ? numberBytes(type.size, Number(value), path)
          : misfit(path, "must be true or false");
      case "text": {
        const bytes = typeof value === "string" ? [...Buffer.from(value)] : misfit(path, "must be text");
        if (typeof type.length === "number" && bytes.length < type.length)
          return [...bytes, ...zeros(type.length - bytes.length)];
        return [...lengthBytes(type.length, bytes.length, path), ...bytes];
      }
      case "bytes": {
        const bytes = bytesOf(value, path);
        return [...lengthBytes(type.length, bytes.length, path), ...bytes];
      }
      case "list":
        return [
          ...lengthBytes(type.length, list().length, path),
          ...list().flatMap((item, index) => write(type.item, item, `${path}[${index}]`)),
        ];
      case "option": {
        const isSome = value !== undefined && value !== null;
        const prefix = type.prefix ? numberBytes(type.prefix, Number(isSome), path) : [];
        if (isSome) return [...prefix, ...write(type.item, value, path)];
        return [...prefix, ...zeros(type.isPadded ? new Reader(idl, new Uint8Array(), spend).sizeOf(type.item) : 0)];
      }
      case "struct": {
        const values = byName(
          type.fields.filter(({ isHidden }) => !isHidden),
          value,
          path,
        );
        return type.fields.flatMap((field) =>
          write(field.type, values.has(field) ? values.get(field) : field.fallback, `${path}.${field.name}`),
        );
      }
      case "tuple":
        lengthBytes(type.items.length, list().length, path);
        return type.items.flatMap((item, index) => write(item, list()[index], `${path}[${index}]`));
      case "enum": {
        const [entry, second] = byName(type.variants, typeof value === "string" ? { [value]: undefined } : value, path);
        if (!entry || second) misfit(path, "must name one variant");
        const [{ name, tag, type: inner }, data] = entry;
        if (!inner && Object.keys(data ?? {}).length > 0) misfit(`${path}.${name}`, "takes no fields");
        return [...numberBytes(type.size, tag, path), ...(inner ? write(inner, data, `${path}.${name}`) : [])];
      }
      case "link":
        return write(idl.types.get(type.name), value, path);
      default:
        return misfit(path, "has a type that Purser cannot write");
    }
  }

  try {
    return Uint8Array.from(write(root, given, rootPath));
  } catch (error) {
    if (error instanceof RangeError) misfit(rootPath, "is too large or too complex");
    throw error;
  }
}
