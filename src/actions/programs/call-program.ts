import { parseJsonWithBigInts, stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { SYSTEM_PROGRAM } from "../../core/programs.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { buildCall } from "../../tools/idl/build-call.ts";
import { getIdl } from "../../tools/idl/load-idl.ts";
import { nameKey } from "../../tools/idl/model.ts";
import { defineWrite } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import { addressWarnings, getInstruction, idlFileField, programField } from "./idl-fields.ts";

const LONGEST_JSON = 8000;
const UNPROVEN = "The names in this call come from an IDL, which proves nothing about what the program does.";

type Values = Record<string, unknown>;

function parseObject(text: string): Values {
  try {
    return z.record(z.string(), z.unknown()).parse(parseJsonWithBigInts(text));
  } catch {
    throw new PurserError("INVALID_INPUT", "This is not a JSON object.", 'Write it as {"name": value}.');
  }
}

/** A host that sends an object in place of its text has already rounded any large number in it. */
const asText = (value: unknown): unknown =>
  typeof value !== "object"
    ? value
    : JSON.stringify(value, (_name, item: unknown) => {
        if (typeof item !== "number" || Math.abs(item) <= Number.MAX_SAFE_INTEGER) return item;
        throw new PurserError("INVALID_INPUT", "A number is too large to have arrived exactly.", "Put it in quotes.");
      });

const jsonObject = (description: string): z.ZodType<Values | undefined> =>
  z.preprocess(asText, z.string().max(LONGEST_JSON).transform(parseObject).optional()).optional().describe(description);

/** Equal whatever the order and spelling of names, and whether or not numbers are quoted. */
function canonical(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(canonical);
  if (typeof value !== "object" || value === null) return String(value);
  const entries = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(entries.map(([name, item]) => [nameKey(name), canonical(item)]).sort());
}

export const callProgram = defineWrite({
  name: "call_program",
  title: "Call a program by its IDL",
  description:
    "Calls one instruction of any program, built from its IDL; see describe_program. The owner is asked unless they trust the program, and the limits apply. Prefer a tool made for the job.",
  toolset: "programs",
  input: {
    program: programField(),
    instruction: z.string().max(100).describe("Its name"),
    accounts: jsonObject(
      'JSON by name: an address, "wallet", or "new" for a fresh signer. Leave out automatic ones, and signers that are this wallet',
    ),
    args: jsonObject("JSON by name. Amounts are base units, and bytes are hex"),
    idlFile: idlFileField(),
  },
  output: {
    program: z.string(),
    instruction: z.string(),
    accounts: z.array(z.object({ name: z.string(), address: z.string() })),
  },
  untrusted: ["instruction", "name"],
  examples: [
    {
      request: "Call this program's transfer with 5000000 lamports.",
      input: {
        program: SYSTEM_PROGRAM,
        instruction: "transfer",
        accounts: `{"to":"${EXAMPLE.recipient}"}`,
        args: '{"lamports":"5000000"}',
        idlFile: "system.json",
      },
    },
  ],
  identity: async ({ program, instruction, accounts = {}, args = {} }) => ({
    program,
    instruction: nameKey(instruction.trim()),
    accounts: canonical(accounts),
    args: canonical(args),
  }),
  async plan({ program, instruction, accounts = {}, args = {}, idlFile }, context) {
    const { chain, settings, operationId: seed } = context;
    const [wallet, { idl }] = await Promise.all([context.wallet(), getIdl(chain, settings.filesDir, program, idlFile)]);
    const described = getInstruction(idl, instruction);
    const built = buildCall(idl, described, { program, wallet, accounts, args, seed });
    const given =
      Object.keys(args).length > 0 ? ` with ${quoteStranger(stringifyJsonWithBigInts(args), LONGEST_JSON)}` : "";
    // What an unknown program does with an account shows in no effect, so the owner is told of each.
    const more = built.instruction.keys
      .map(({ pubkey }) => pubkey.toBase58())
      .filter((key) => key !== program && !built.accounts.some(({ address }) => address === key));
    const named = [...built.accounts.map(({ name, address }) => `${quoteStranger(name)} ${address}`), ...more];
    const on = named.length > 0 ? ` Its accounts: ${named.join(", ")}.` : "";
    return {
      summary: `Call ${quoteStranger(described.name)} of program ${program}${given}.${on}`,
      steps: [{ instructions: [built.instruction], signers: built.signers, intent: {}, isUnverified: true }],
      details: { program, instruction: described.name, accounts: built.accounts },
      warnings: [UNPROVEN, ...addressWarnings(idl, program)],
    };
  },
});
