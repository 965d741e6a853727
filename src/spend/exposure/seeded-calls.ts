import { type Execution, type RpcInstruction, toPlain } from "../../chain/history/decode-transaction.ts";
import { STAKE_PROGRAM, SYSTEM_PROGRAM, VOTE_PROGRAM } from "../../core/programs.ts";

/** The instructions in which a base key signs for an existing address made from it and a seed, by tag and name. */
const SIGNED_BY_BASE: Record<string, Record<number, string>> = {
  [SYSTEM_PROGRAM]: { 9: "allocateWithSeed", 10: "assignWithSeed", 11: "transferWithSeed" },
  [STAKE_PROGRAM]: { 8: "authorizeWithSeed", 11: "authorizeCheckedWithSeed" },
  [VOTE_PROGRAM]: { 10: "authorizeWithSeed", 11: "authorizeCheckedWithSeed" },
};

type InnerCall = RpcInstruction & { parsed?: { type?: string; info?: object } };

/** Nothing in a seeded account says whose it is, so the wallet's power over one shows only when it is used. */
export function usesSeededAccount(wallet: string, keys: string[], innerInstructions: unknown): boolean {
  const lists = (innerInstructions ?? []) as NonNullable<Execution["innerInstructions"]>;
  const calls: InnerCall[] = lists.flatMap(({ instructions }) => instructions);
  return toPlain({ signerCount: 1, ownKeys: keys, instructions: calls }).instructions.some((call, index) => {
    const seeded = SIGNED_BY_BASE[call.program];
    const { type, info = {} } = calls[index]?.parsed ?? {};
    if (!seeded) return false;
    if (type) return Object.values(seeded).includes(type) && Object.values(info).includes(wallet);
    return (call.data[0] ?? 0) in seeded && call.accounts.includes(wallet);
  });
}
