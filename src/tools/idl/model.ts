// An IDL of any dialect, as Purser keeps it. Its names are plain words, and all else in it is a stranger's claim.

export interface NumberType {
  kind: "number";
  format: string;
  isBigEndian: boolean;
}

/** A prefix that gives it, a fixed count, or all that is left. */
export type Length = NumberType | number | "rest";

export interface Field {
  name: string;
  type: Type;
  /** As a caller would write it. */
  fallback?: unknown;
  /** It always has its fallback, as a discriminator does. */
  isHidden?: boolean;
}

export type Type =
  | NumberType
  | { kind: "address" }
  | { kind: "bool"; size: NumberType }
  | { kind: "text" | "bytes"; length: Length }
  | { kind: "list"; item: Type; length: Length }
  /** With no prefix, none is zeros where it is padded, and otherwise nothing at all. */
  | { kind: "option"; item: Type; prefix?: NumberType; isPadded: boolean }
  | { kind: "struct"; fields: Field[] }
  | { kind: "tuple"; items: Type[] }
  | { kind: "enum"; size: NumberType; variants: { name: string; tag: number; type?: Type }[] }
  | { kind: "link"; name: string }
  | { kind: "unsupported" };

/** Where an address, or a seed of one, comes from. */
export type Source =
  | { from: "value"; value: unknown }
  | { from: "account" | "argument"; name: string }
  | { from: "wallet" | "program" }
  | { from: "seeds"; seeds: { type: Type; source?: Source }[]; program?: Source };

export interface AccountSlot {
  name: string;
  isWritable: boolean;
  isSigner: boolean | "either";
  isOptional: boolean;
  source?: Source;
}

/** Data of one kind, and how to tell it from the others. */
export interface Layout {
  name: string;
  fields: Field[];
  marks: ({ size: number } | { offset: number; type: Type; value: unknown })[];
}

export interface IdlInstruction extends Layout {
  accounts: AccountSlot[];
  /** An optional account that is left out has no place; otherwise the program stands in for it. */
  omitsOptional: boolean;
  docs: string;
}

export interface Idl {
  name: string;
  /** The program that it says it describes. */
  address?: string;
  instructions: IdlInstruction[];
  accounts: Layout[];
  types: Map<string, Type>;
  errors: Map<number, { name: string; message: string }>;
}

/** Equal for `max_amount` and `maxAmount`, since the dialects spell names differently. */
export const nameKey = (name: string): string => name.replaceAll("_", "").toLowerCase();

export const findNamed = <T extends { name: string }>(items: readonly T[], name: string): T | undefined =>
  items.find((item) => item.name === name) ?? items.find((item) => nameKey(item.name) === nameKey(name));

/** Counts work, since a small IDL can describe an endless amount. The function throws once `steps` are used up. */
export function budget(steps: number): (cost?: number) => void {
  let left = steps;
  return (cost = 1) => {
    left -= cost;
    if (left < 0) throw new RangeError("too complex");
  };
}
