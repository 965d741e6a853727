import type { ProgramError, Protocol } from "../../chain/protocol.ts";
import { ASSOCIATED_TOKEN_PROGRAM, TOKEN_2022_PROGRAM, TOKEN_PROGRAM } from "../../core/programs.ts";
import { decodeAccount } from "./decode-account.ts";
import { decodeInstruction } from "./decode-instruction.ts";
import { describeAccount } from "./describe-account.ts";

const ERRORS: Record<number, ProgramError> = {
  1: { reason: "there are not enough tokens", lacksFunds: true },
  3: { reason: "a token account is of another mint" },
  4: { reason: "the signer is not the owner or authority" },
  5: { reason: "the token's supply is fixed" },
  11: { reason: "the account still holds tokens" },
  14: { reason: "the amount overflows the supply" },
  17: { reason: "a token account is frozen" },
};

export const token: Protocol = {
  name: "Token",
  programs: [TOKEN_PROGRAM, TOKEN_2022_PROGRAM, ASSOCIATED_TOKEN_PROGRAM],
  programNames: { [TOKEN_2022_PROGRAM]: "Token-2022", [ASSOCIATED_TOKEN_PROGRAM]: "Associated Token Account" },
  decodeInstruction,
  decodeAccount,
  describeAccount,
  errors: { [TOKEN_PROGRAM]: ERRORS, [TOKEN_2022_PROGRAM]: ERRORS },
};
