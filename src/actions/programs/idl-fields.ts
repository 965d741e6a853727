import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { findNamed, type Idl, type IdlInstruction } from "../../tools/idl/model.ts";
import * as fields from "../fields.ts";

export const programField = (): z.ZodType<string> => fields.plainAddress("The program's address");

export const idlFileField = (): z.ZodType<string | undefined> =>
  z.string().max(500).optional().describe("An Anchor or Codama IDL in PURSER_FILES_DIR. Default: the one on chain");

export function getInstruction({ instructions }: Idl, name: string): IdlInstruction {
  const found = findNamed(instructions, name.trim());
  if (found) return found;
  throw new PurserError(
    "NOT_FOUND",
    `The IDL has no instruction ${quoteStranger(name)}.`,
    "describe_program lists them.",
  );
}

/** A program may be deployed at several addresses, so this only warns. */
export const addressWarnings = ({ address }: Idl, program: string): string[] =>
  address && address !== program ? [`The IDL says that it describes another program, ${address}.`] : [];
