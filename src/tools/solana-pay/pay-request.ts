import { TOKEN_2022_PROGRAM_ID, TOKEN_PROGRAM_ID } from "@solana/spl-token";
import { PublicKey, SystemProgram, type TransactionInstruction } from "@solana/web3.js";
import { type Amount, parseAmount } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import type { PaymentRequest } from "./link.ts";

const TRANSFER_PROGRAMS = [SystemProgram.programId, TOKEN_PROGRAM_ID, TOKEN_2022_PROGRAM_ID];

function disagree(problem: string): never {
  const remedy = "Ask which is meant. Give the link's terms, or its bare address to pay on other terms.";
  throw new PurserError("INVALID_INPUT", problem, remedy);
}

/** A stranger's link never changes what a call pays: the two must say the same. */
export function assertAgrees(
  request: PaymentRequest,
  call: { amount: Amount; token: string; memo?: string },
  mostMemoBytes: number,
): void {
  const namesToken = request.token !== SOL || request.amount !== undefined || request.references.length > 0;
  if (namesToken && request.token !== call.token)
    disagree(`The link asks for ${request.token}, and this call pays ${call.token}.`);
  const asked = request.amount && parseAmount(request.amount, { allowZero: true }).text;
  if (asked && asked !== call.amount.text)
    disagree(`The link asks for an amount of ${asked}, and this call pays ${call.amount.text}.`);
  if (Buffer.byteLength(request.memo ?? "") > mostMemoBytes)
    disagree(`The link's memo is over ${mostMemoBytes} bytes.`);
  if (request.memo && call.memo && request.memo !== call.memo) disagree("The link asks for another memo.");
}

/** Adds the references by which the recipient finds the payment. */
export function addReferences(instructions: TransactionInstruction[], { references }: PaymentRequest): void {
  const keys = references.map((key) => ({ pubkey: new PublicKey(key), isSigner: false, isWritable: false }));
  for (const instruction of instructions)
    if (TRANSFER_PROGRAMS.some((program) => program.equals(instruction.programId))) instruction.keys.push(...keys);
}
