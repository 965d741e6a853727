import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { SYSTEM_PROGRAM as NOBODY } from "../../core/programs.ts";
import type { Step } from "../../spend/plan.ts";
import { assertFits, getOwnMetadata } from "../../tools/metaplex/classic-token.ts";
import { refundOf } from "../../tools/metaplex/core/control.ts";
import { assertMayUpdate, rentOfEdits } from "../../tools/metaplex/core/handling.ts";
import { updateItem } from "../../tools/metaplex/core/instructions.ts";
import type { CoreItem } from "../../tools/metaplex/core/layouts.ts";
import { type Label, updateMetaplexMetadata } from "../../tools/metaplex/instructions.ts";
import type { AuthorityKind } from "../../tools/token/admin/set-authority.ts";

/** Metadata that the wallet may change, wherever it is kept. */
export interface Editable {
  old: Label;
  edit(edits: Partial<Label>): Promise<{ step: Step; rent: bigint }>;
}

export async function editableMetaplex(chain: Chain, wallet: string, mint: string): Promise<Editable> {
  const { address, metadata, hasEdition } = await getOwnMetadata(chain, wallet, mint);
  return {
    old: metadata,
    async edit(edits) {
      assertFits(edits);
      const instructions = [updateMetaplexMetadata(wallet, metadata, { edits, hasEdition })];
      return { step: { instructions, intent: { governs: [address] } }, rent: 0n };
    },
  };
}

export async function editableCore(chain: Chain, wallet: string, item: CoreItem): Promise<Editable> {
  assertMayUpdate(wallet, item);
  return {
    old: { name: item.name, symbol: "", uri: item.uri },
    async edit(edits) {
      if (edits.symbol) throw new PurserError("INVALID_INPUT", "A Core NFT has no symbol.", "Leave symbol out.");
      const rent = await rentOfEdits(chain, item, edits);
      // Its holder can burn it, and so collect the added rent.
      const recipients = item.kind === "asset" && rent > 0n ? [item.owner] : [];
      const intent = { spends: { [SOL]: rent }, recipients, governs: [item.address] };
      return { step: { instructions: [updateItem(wallet, item, edits)], intent }, rent };
    },
  };
}

export async function handOverMetaplex(chain: Chain, wallet: string, mint: string, heir: string | null): Promise<Step> {
  const { address, metadata, hasEdition } = await getOwnMetadata(chain, wallet, mint);
  const instructions = [updateMetaplexMetadata(wallet, metadata, { heir, hasEdition })];
  return { instructions, intent: { authorities: [address] } };
}

/** Core has one authority: over the text, and for a collection also over who joins it. */
export function handOverCore(wallet: string, item: CoreItem, kind: AuthorityKind, heir: string | null): Step {
  const { address, account } = item;
  if (kind !== "metadata" && (kind !== "collection" || item.kind === "asset"))
    throw new PurserError(
      "INVALID_INPUT",
      `A Core ${item.kind} has only an update authority.`,
      "Use authority: metadata.",
    );
  if (item.kind === "asset" && item.collection) {
    const problem = `The update authority of ${address} is that of its collection.`;
    throw new PurserError("INVALID_INPUT", problem, `Give ${item.collection} as token, to change it for every member.`);
  }
  assertMayUpdate(wallet, item);
  // A collection's rent is its authority's, who can close it once it is empty.
  const rent = item.kind === "collection" && { spends: { [SOL]: refundOf(account) }, recipients: [heir ?? NOBODY] };
  return { instructions: [updateItem(wallet, item, { heir })], intent: { ...rent, authorities: [address] } };
}
