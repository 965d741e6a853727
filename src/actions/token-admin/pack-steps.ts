import type { TransactionInstruction } from "@solana/web3.js";
import { fitsInTransaction } from "../../spend/compile.ts";
import type { Step } from "../../spend/plan.ts";

/** Work on the wallet's own accounts, in as few transactions as it fits. Each part is one item of its step. */
export function packSteps<Part extends { item: string }>(
  wallet: string,
  parts: readonly Part[],
  build: (parts: Part[]) => TransactionInstruction[],
): Step[] {
  const groups: Part[][] = [];
  for (const part of parts) {
    const last = groups.at(-1);
    if (last && fitsInTransaction({ instructions: build([...last, part]) }, wallet)) last.push(part);
    else groups.push([part]);
  }
  return groups.map((group) => ({ instructions: build(group), intent: {}, items: group.map(({ item }) => item) }));
}
