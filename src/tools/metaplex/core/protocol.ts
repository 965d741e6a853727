import type { Account } from "../../../chain/accounts.ts";
import type { AccountDescription } from "../../../chain/decoded-account.ts";
import type { Position, Protocol } from "../../../chain/protocol.ts";
import type { Chain } from "../../../chain/rpc/connection.ts";
import { isStub } from "../rent.ts";
import { coreNftOf, getCoreAssets, readCoreItem, wordOthers } from "./assets.ts";
import { authoritiesOf, controlOf, decodeAccount, isFrozen } from "./control.ts";
import { decodeInstruction } from "./decode-instruction.ts";
import { CORE_PROGRAM } from "./layouts.ts";

async function describeAccount(account: Account, chain: Chain): Promise<AccountDescription | undefined> {
  if (isStub(account)) return { kind: "core-asset", summary: "A Core NFT that was burnt.", state: "burnt" };
  const item = await readCoreItem(chain, account);
  if (!item) return undefined;
  const { name, uri } = coreNftOf(item);
  const shown = { name, uri: uri || undefined, authorities: authoritiesOf(item) };
  if (item.kind === "collection")
    return {
      ...shown,
      kind: "core-collection",
      summary: `A Core collection of ${item.members}. Never send funds to it.`,
    };
  const [member, others] = [item.collection ? `, in collection ${item.collection}` : "", wordOthers(item)];
  const summary = `A Core NFT held by ${item.owner}${member}${others ? `; ${others}` : ""}. Never send funds to it.`;
  return { ...shown, kind: "core-asset", summary, state: isFrozen(item) ? "frozen" : undefined };
}

async function positions(chain: Chain, owner: string): Promise<Position[]> {
  return (await getCoreAssets(chain, owner)).map((asset) => {
    const { lock, sharedWith } = controlOf(asset);
    return {
      kind: "nft",
      address: asset.address,
      holdings: [{ token: asset.address, units: 1n }],
      isLocked: !!lock,
      notCounted: sharedWith.length > 0 ? wordOthers(asset) : undefined,
    };
  });
}

const SEE = "inspect_address shows who has a say in it.";

export const core: Protocol = {
  name: "Metaplex Core",
  programs: [CORE_PROGRAM],
  decodeInstruction,
  decodeAccount,
  describeAccount,
  errors: {
    [CORE_PROGRAM]: {
      6: { reason: "the account is not a Core NFT, or was burnt" },
      9: { reason: "the signer may not do this, or one of the NFT's plugins forbids it", remedy: SEE },
      10: { reason: "the NFT is frozen", remedy: SEE },
      15: { reason: "the NFT already has that plugin" },
      19: { reason: "the NFT is not in that collection" },
      25: { reason: "the NFT's collection was left out" },
      26: { reason: "the signer is not the NFT's owner, delegate or update authority", remedy: SEE },
      34: {
        reason: "one of the NFT's plugins needs an account of its own, such as an oracle",
        remedy: "Use its creator's app, and pass the transaction to send_transaction.",
      },
      42: { reason: "the collection still has members" },
      47: { reason: "an NFT cannot be moved into a collection that has permanent delegates" },
    },
  },
  positions,
};
