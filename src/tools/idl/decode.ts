import { base58, hex } from "@scure/base";
import { cleanText } from "../../core/untrusted.ts";
import { budget, type Idl, type Length, type NumberType, type Type } from "./model.ts";
import { codecOf } from "./numbers.ts";

const MOST_STEPS = 100_000;
const MOST_SHOWN = { items: 16, bytes: 64, characters: 200 };
const ZEROS = new Uint8Array(10_240);

/** Reads values for display. Numbers of 64 bits or more are text, and bytes are hex. It throws where they do not fit. */
export class Reader {
  offset = 0;
  private readonly idl: Idl;
  private readonly data: Uint8Array;
  private readonly spend: (cost?: number) => void;

  constructor(idl: Idl, data: Uint8Array, spend = budget(MOST_STEPS)) {
    this.idl = idl;
    this.data = data;
    this.spend = spend;
  }

  /** The bytes that a type of fixed size takes. */
  sizeOf(type: Type): number {
    const reader = new Reader(this.idl, ZEROS, this.spend);
    reader.read(type);
    return reader.offset;
  }

  read(type: Type | undefined): unknown {
    this.spend();
    switch (type?.kind) {
      case "number": {
        const value = this.number(type);
        return typeof value === "bigint" ? String(value) : value;
      }
      case "address":
        return base58.encode(this.take(32));
      case "bool":
        return Number(this.number(type.size)) !== 0;
      case "text":
        return cleanText(new TextDecoder().decode(this.run(type.length).subarray(0, 4096)), MOST_SHOWN.characters);
      case "bytes": {
        const bytes = this.run(type.length);
        return hex.encode(bytes.subarray(0, MOST_SHOWN.bytes)) + (bytes.length > MOST_SHOWN.bytes ? "…" : "");
      }
      case "list": {
        const [items, length]: [unknown[], number | undefined] = [[], this.length(type.length)];
        while (length === undefined ? this.offset < this.data.length : items.length < length)
          items.push(this.read(type.item));
        const more = items.length - MOST_SHOWN.items;
        return more > 0 ? [...items.slice(0, MOST_SHOWN.items), `and ${more} more`] : items;
      }
      case "option":
        return this.option(type);
      case "struct":
        return Object.fromEntries(
          type.fields.flatMap(({ name, type: inner, isHidden }) => {
            const value = this.read(inner);
            return isHidden ? [] : [[name, value]];
          }),
        );
      case "tuple":
        return type.items.map((item) => this.read(item));
      case "enum": {
        const tag = Number(this.number(type.size));
        this.spend(type.variants.length / 64);
        const variant = type.variants.find((one) => one.tag === tag);
        if (!variant) throw new RangeError("no such variant");
        return variant.type ? { [variant.name]: this.read(variant.type) } : variant.name;
      }
      case "link":
        return this.read(this.idl.types.get(type.name));
      default:
        throw new RangeError("unsupported type");
    }
  }

  private option({ item, prefix, isPadded }: Extract<Type, { kind: "option" }>): unknown {
    const padding = isPadded ? this.sizeOf(item) : 0;
    const next = this.data.subarray(this.offset, this.offset + (isPadded ? padding : 1));
    const isSome = prefix ? Number(this.number(prefix)) !== 0 : isPadded ? next.some(Boolean) : next.length > 0;
    if (isSome) return this.read(item);
    this.take(padding);
    return null;
  }

  private number(type: NumberType): number | bigint {
    const [value, end] = codecOf(type).read(this.data, this.offset);
    this.take(end - this.offset);
    return value;
  }

  private length(length: Length): number | undefined {
    return length === "rest" ? undefined : typeof length === "number" ? length : Number(this.number(length));
  }

  private run(length: Length): Uint8Array {
    return this.take(this.length(length) ?? this.data.length - this.offset);
  }

  private take(size: number): Uint8Array {
    if (!(size >= 0 && this.offset + size <= this.data.length)) throw new RangeError("the data ends early");
    this.offset += size;
    return this.data.subarray(this.offset - size, this.offset);
  }
}
