import { z } from "zod";
import { SYSTEM_PROGRAM } from "../../core/programs.ts";
import { cleanText } from "../../core/untrusted.ts";
import { wordFields } from "../../tools/idl/display.ts";
import { getIdl } from "../../tools/idl/load-idl.ts";
import type { AccountSlot, Idl, IdlInstruction } from "../../tools/idl/model.ts";
import { defineRead } from "../define.ts";
import { addressWarnings, getInstruction, idlFileField, programField } from "./idl-fields.ts";

const [MOST_CHARACTERS, MOST_NAMES] = [5000, 150];
const row = z.object({
  name: z.string(),
  accounts: z.string().optional(),
  args: z.string().optional(),
  docs: z.string().optional(),
});

function wordSlot({ name, isWritable, isSigner, isOptional, source }: AccountSlot): string {
  const traits = [
    isWritable && "writable",
    isSigner && "signer",
    isOptional ? "optional" : source && "automatic",
  ].filter(Boolean);
  return traits.length > 0 ? `${name} (${traits.join(" ")})` : name;
}

const rowOf = (idl: Idl, { name, accounts, fields }: IdlInstruction): z.infer<typeof row> => ({
  name,
  accounts: cleanText(accounts.map(wordSlot).join(", "), MOST_CHARACTERS / 2),
  args: cleanText(wordFields(idl, fields, 200), MOST_CHARACTERS / 2),
});

/** In full while there is room, and after that by name. */
function listed(idl: Idl): z.infer<typeof row>[] {
  let room = MOST_CHARACTERS;
  return idl.instructions.slice(0, MOST_NAMES).map((instruction) => {
    const whole = room > 0 ? rowOf(idl, instruction) : undefined;
    room -= JSON.stringify(whole ?? "").length;
    return whole && room >= 0 ? whole : { name: instruction.name };
  });
}

export const describeProgram = defineRead({
  name: "describe_program",
  title: "List a program's instructions",
  description:
    "A program's instructions, with their accounts and arguments, from its IDL. Use it before call_program. An IDL is a stranger's claim, and proves nothing about what the program does.",
  toolset: "programs",
  input: {
    program: programField(),
    idlFile: idlFileField(),
    instruction: z.string().max(100).optional().describe("Only this one, in full"),
  },
  output: {
    program: z.string(),
    name: z.string(),
    source: z.enum(["file", "program-metadata", "anchor"]),
    instructions: z.array(row),
    totalInstructions: z.number(),
    warnings: z.array(z.string()),
    note: z.string().optional(),
  },
  untrusted: ["name", "accounts", "args", "docs"],
  examples: [{ request: "What can this program do?", input: { program: SYSTEM_PROGRAM, idlFile: "system.json" } }],
  async run({ program, idlFile, instruction }, { chain, settings }) {
    const { idl, source } = await getIdl(chain, settings.filesDir, program, idlFile);
    const one = instruction === undefined ? undefined : getInstruction(idl, instruction);
    const instructions = one ? [{ ...rowOf(idl, one), docs: one.docs || undefined }] : listed(idl);
    return {
      program,
      name: idl.name,
      source,
      instructions,
      totalInstructions: idl.instructions.length,
      warnings: addressWarnings(idl, program),
      note: instructions.some(({ args }) => !args) ? "Give instruction to see any one in full." : undefined,
    };
  },
});
