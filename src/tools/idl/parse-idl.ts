import { z } from "zod";
import { isAddress } from "../../core/address.ts";
import { PurserError } from "../../core/errors.ts";
import { ASSOCIATED_TOKEN_PROGRAM, SYSTEM_PROGRAM } from "../../core/programs.ts";
import { cleanText } from "../../core/untrusted.ts";
import { child, children, constantOf, count, fieldOf, type Node, nameOf, typeOf } from "./codama-types.ts";
import { type AccountSlot, budget, type Field, type Idl, type Layout, type Source } from "./model.ts";

const MOST_STEPS = 3_000_000;
/** Short, because seeds go through base58, whose time grows with the square of their length. */
const byteList = z.array(z.int().min(0).max(255)).max(256);
/** Old Anchor IDLs give no addresses. These names mean one thing everywhere; `tokenProgram` does not. */
const USUAL_ACCOUNTS = new Map([
  ["systemProgram", SYSTEM_PROGRAM],
  ["associatedTokenProgram", ASSOCIATED_TOKEN_PROGRAM],
  ["rent", "SysvarRent111111111111111111111111111111111"],
  ["clock", "SysvarC1ock11111111111111111111111111111111"],
]);

type Spend = ReturnType<typeof budget>;

function sourceOf(node: Node | undefined, pdas: Node[]): Source | undefined {
  switch (node?.kind) {
    case "accountValueNode":
      return { from: "account", name: nameOf(node) };
    case "argumentValueNode":
      return { from: "argument", name: nameOf(node) };
    case "payerValueNode":
    case "identityValueNode":
      return { from: "wallet" };
    case "programIdValueNode":
      return { from: "program" };
    case "pdaValueNode": {
      const named = child(node, "pda");
      const pda = named.kind === "pdaNode" ? named : pdas.find(({ name }) => name === named.name);
      if (!pda) return undefined;
      const seeds = children(pda, "seeds").map((seed) => {
        const holder = seed.value ? seed : children(node, "seeds").find(({ name }) => name === seed.name);
        return { type: typeOf(child(seed, "type")), source: holder && sourceOf(child(holder, "value"), pdas) };
      });
      const fixed: Source | undefined = pda.programId ? { from: "value", value: pda.programId } : undefined;
      return { from: "seeds", seeds, program: sourceOf(child(node, "programId"), pdas) ?? fixed };
    }
    default: {
      const value = constantOf(node);
      return value === undefined ? undefined : { from: "value", value };
    }
  }
}

/** Anchor adds `eventAuthority` and `program` to an instruction that emits events, and does not say what they are. */
function usualSource(name: string, previous: Node | undefined): Source | undefined {
  if (name === "program" && previous?.name === "eventAuthority") return { from: "program" };
  if (name === "eventAuthority") {
    const source: Source = { from: "value", value: "__event_authority" };
    return { from: "seeds", seeds: [{ type: { kind: "text", length: "rest" }, source }] };
  }
  const value = USUAL_ACCOUNTS.get(name);
  return value ? { from: "value", value } : undefined;
}

function slotOf(node: Node, previous: Node | undefined, pdas: Node[]): AccountSlot {
  const name = nameOf(node);
  return {
    name,
    isWritable: !!node.isWritable,
    isSigner: node.isSigner === "either" ? "either" : !!node.isSigner,
    isOptional: !!node.isOptional,
    source: sourceOf(child(node, "defaultValue"), pdas) ?? usualSource(name, previous),
  };
}

function layoutOf(node: Node, fields: Field[]): Layout {
  const marks = children(node, "discriminators").map((mark): Layout["marks"][number] => {
    if (mark.kind === "sizeDiscriminatorNode") return { size: count(mark.size) };
    const [offset, constant] = [count(mark.offset ?? 0), child(mark, "constant")];
    if (constant) return { offset, type: typeOf(child(constant, "type")), value: constantOf(child(constant, "value")) };
    const field = fields.find(({ name }) => name === mark.name);
    return { offset, type: field?.type ?? { kind: "unsupported" }, value: field?.fallback };
  });
  return { name: nameOf(node), fields, marks };
}

function idlOf(program: Node): Idl {
  const pdas = children(program, "pdas");
  const address = String(program.publicKey);
  return {
    name: nameOf(program),
    address: isAddress(address) ? address : undefined,
    instructions: children(program, "instructions").map((node) => ({
      ...layoutOf(node, children(node, "arguments").map(fieldOf)),
      accounts: children(node, "accounts").map((account, at, all) => slotOf(account, all[at - 1], pdas)),
      omitsOptional: node.optionalAccountStrategy === "omitted",
      docs: cleanText([node.docs ?? []].flat().join(" "), 300),
    })),
    accounts: children(program, "accounts").map((node) =>
      layoutOf(node, children(child(node, "data"), "fields").map(fieldOf)),
    ),
    types: new Map(children(program, "definedTypes").map((node) => [nameOf(node), typeOf(child(node, "type"))])),
    errors: new Map(
      children(program, "errors").map((node) => [
        Number(node.code),
        { name: nameOf(node), message: cleanText(String(node.message), 160) },
      ]),
    ),
  };
}

/** Every read of the result is counted, because the converter expands generic types without a limit. */
function parseCounted(text: string, spend: Spend): Node {
  const counting: ProxyHandler<object> = {
    get(target, key) {
      const value: unknown = Reflect.get(target, key);
      spend(typeof value === "string" ? 1 + value.length / 16 : 1);
      return value;
    },
  };
  return JSON.parse(text, (key, value: unknown) => {
    // The converter turns whatever is not a byte into one, and a wrong tag calls another instruction.
    if (Array.isArray(value) && (key === "discriminator" || key === "value")) byteList.parse(value);
    return typeof value === "object" && value !== null ? new Proxy(value, counting) : value;
  });
}

/** Reads an IDL of Codama's, or of Anchor's from before or after 0.30. */
export async function parseIdl(text: string): Promise<Idl> {
  const { rootNodeFromAnchorWithoutDefaultVisitor: fromAnchor } = await import("@codama/nodes-from-anchor");
  try {
    const json = parseCounted(text, budget(MOST_STEPS));
    if (json.kind === "rootNode") return idlOf(child(json, "program"));
    if (!Array.isArray(json.instructions)) throw new TypeError("no instructions");
    const { program } = fromAnchor(json as unknown as Parameters<typeof fromAnchor>[0]);
    return idlOf(program as unknown as Node);
  } catch (error) {
    const fault =
      error instanceof SyntaxError
        ? "is not JSON"
        : error instanceof RangeError
          ? "is too complex"
          : "is not in a form that Purser knows";
    throw new PurserError("INVALID_INPUT", `The IDL ${fault}.`, "Give an Anchor or Codama IDL as idlFile.", {
      cause: error,
    });
  }
}
