import * as client from "@solana-program/system";
import { SystemInstruction } from "@solana-program/system";
import { type DecodedInstruction, decodedTransfer, type Scene } from "../../chain/decoded-instruction.ts";
import type { Instruction } from "../../chain/history/decode-transaction.ts";
import { fieldsOf, toKitInstruction } from "../../chain/layouts.ts";
import { SOL, WRAPPED_SOL } from "../../core/known-tokens.ts";
import { SYSTEM_PROGRAM, TOKEN_PROGRAMS } from "../../core/programs.ts";

interface Creation {
  payer: string;
  newAccount: string;
  lamports: bigint;
  programAddress: string;
}

function creation({ payer, newAccount, lamports, programAddress }: Creation, scene: Scene): DecodedInstruction {
  const isForTokens = TOKEN_PROGRAMS.includes(programAddress);
  const name = isForTokens || programAddress === SYSTEM_PROGRAM ? undefined : scene.protocols.of(programAddress)?.name;
  const object = `${scene.words.phrase(lamports, SOL)} into new ${name ? `${name.toLowerCase()} ` : ""}account ${newAccount}`;
  return { kind: isForTokens ? "setup" : "move", actor: payer, verb: "put", object };
}

function assignment(actor: string, account: string, program: string): DecodedInstruction {
  const object = `control of ${account === actor ? "itself" : account} to program ${program}`;
  return { kind: "handover", actor, verb: "give", object };
}

export function decodeInstruction(instruction: Instruction, scene: Scene): DecodedInstruction | undefined {
  const given = toKitInstruction(instruction);
  switch (client.identifySystemInstruction(given)) {
    case SystemInstruction.TransferSol: {
      const { source, destination, amount } = fieldsOf(client.parseTransferSolInstruction(given));
      const holding = scene.holdings.get(destination);
      if (holding?.mint === WRAPPED_SOL && holding.owner === source)
        return { kind: "move", actor: source, verb: "wrap", object: scene.words.phrase(amount, SOL) };
      return decodedTransfer({ from: source, to: destination, token: SOL, units: amount }, scene);
    }
    case SystemInstruction.TransferSolWithSeed: {
      const { source, baseAccount, destination, amount } = fieldsOf(client.parseTransferSolWithSeedInstruction(given));
      const transfer = { from: source, to: destination, token: SOL, units: amount };
      return { ...decodedTransfer(transfer, scene, baseAccount), spendsFrom: source };
    }
    case SystemInstruction.CreateAccount:
      return creation(fieldsOf(client.parseCreateAccountInstruction(given)), scene);
    case SystemInstruction.CreateAccountWithSeed: {
      const fields = fieldsOf(client.parseCreateAccountWithSeedInstruction(given));
      return creation({ ...fields, lamports: fields.amount }, scene);
    }
    case SystemInstruction.Assign: {
      const { account, programAddress } = fieldsOf(client.parseAssignInstruction(given));
      return assignment(account, account, programAddress);
    }
    case SystemInstruction.AssignWithSeed: {
      const { base, account, programAddress } = fieldsOf(client.parseAssignWithSeedInstruction(given));
      return assignment(base, account, programAddress);
    }
    case SystemInstruction.AllocateWithSeed: {
      const { base, newAccount, programAddress } = fieldsOf(client.parseAllocateWithSeedInstruction(given));
      return assignment(base, newAccount, programAddress);
    }
    case SystemInstruction.AuthorizeNonceAccount: {
      const fields = fieldsOf(client.parseAuthorizeNonceAccountInstruction(given));
      const object = `nonce account ${fields.nonceAccount} to ${fields.newNonceAuthority}`;
      return { kind: "handover", actor: fields.nonceAuthority, verb: "give", object };
    }
    case SystemInstruction.AdvanceNonceAccount: {
      const { nonceAccount, nonceAuthority } = fieldsOf(client.parseAdvanceNonceAccountInstruction(given));
      return { kind: "setup", actor: nonceAuthority, verb: "advance", object: `nonce account ${nonceAccount}` };
    }
    case SystemInstruction.Allocate: {
      const { newAccount } = fieldsOf(client.parseAllocateInstruction(given));
      return { kind: "move", actor: scene.payer, verb: "allocate", object: `space in ${newAccount}` };
    }
    default:
      return undefined;
  }
}
