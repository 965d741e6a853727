import { createHash } from "node:crypto";
import { isAside } from "../../chain/history/programs.ts";
import type { Reason } from "../policy/reasons.ts";
import type { Foreign } from "./read-foreign.ts";

/** Leaves out the blockhash, the fee and the memos, which a server may change with each request. */
function digestOf({ plain, unsigned }: Foreign): string {
  const access = (account: string): unknown => [
    account,
    plain.signers.includes(account),
    unsigned.writable.includes(account),
  ];
  const calls = plain.instructions
    .filter((instruction) => !isAside(instruction))
    .map(({ program, accounts, data }) => [program, accounts.map(access), data.toString("base64")]);
  return createHash("sha256").update(JSON.stringify(calls)).digest("hex");
}

/**
 * A server builds its transaction again after a "yes". No terms bound what a risk does, and its words fit many
 * transactions, so with other instructions it is another reason.
 */
export function bindRisks(risks: Reason[], foreign: Foreign): Reason[] {
  const instructions = digestOf(foreign);
  return risks.map((risk) => ({ ...risk, instructions }));
}
