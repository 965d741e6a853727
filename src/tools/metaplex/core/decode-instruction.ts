import type { DecodedInstruction } from "../../../chain/decoded-instruction.ts";
import type { Instruction } from "../../../chain/history/decode-transaction.ts";
import { EDITS, LABEL, TAGS } from "./instructions.ts";
import { CORE_PROGRAM } from "./layouts.ts";

/** Adding, removing, updating, delegating and revoking a plugin. Each one's twin for a collection has the next tag. */
const PLUGIN_TAGS = [2, 4, 6, 8, 10];

/** A plugin can claim that the signer vouches for the asset, which no account of the signer's would show. */
function hasNoPlugins(data: Uint8Array, labelAt: number, lists: number): boolean {
  const rest = Buffer.from(data.subarray(LABEL.read(data, labelAt)[1])).toString("hex");
  return new RegExp(`^(?:00|0100000000){${lists}}$`).test(rest);
}

function act(
  kind: DecodedInstruction["kind"],
  actor: string | undefined,
  verb: string,
  object: string,
): DecodedInstruction | undefined {
  return actor ? { kind, actor, verb, object } : undefined;
}

/** `execute`, which calls any program in the asset's name, stays unknown. */
export function decodeInstruction({ accounts, data }: Instruction): DecodedInstruction | undefined {
  const [item, second, third, fourth, fifth] = accounts.map((one) => (one === CORE_PROGRAM ? undefined : one));
  const [tag = -1] = data;
  const [nft, collection] = [`Core NFT ${item}`, `Core collection ${item}`];
  // The authority follows the payer, who stands in for it where it is left out.
  const [overAsset, overCollection] = [fourth ?? third, third ?? second];
  switch (tag) {
    case TAGS.create:
    case TAGS.createV2: {
      if (data[1] !== 0 || !hasNoPlugins(data, 2, tag === TAGS.create ? 1 : 2)) return undefined;
      const actor = third ?? fourth;
      const owner = (fifth ?? fourth) === actor ? "" : ` for ${fifth ?? fourth}`;
      if (!second) return act("move", actor, "create", nft + owner);
      // Adding a member uses the collection's authority, as minting uses a mint's.
      const joining = act("governance", actor, "create", `${nft}${owner} in collection ${second}`);
      return joining && { ...joining, subject: second };
    }
    case TAGS.createCollection:
    case TAGS.createCollectionV2:
      if (!hasNoPlugins(data, 1, tag === TAGS.createCollection ? 1 : 2)) return undefined;
      return act("move", third, "create", collection);
    case TAGS.transfer:
      return fifth ? act("move", overAsset, "send", `${nft} to ${fifth}`) : undefined;
    case TAGS.burn:
      return act("move", overAsset, "burn", nft);
    case TAGS.update:
    case TAGS.updateV2:
      return data[EDITS.read(data, 1)[1]] === 0
        ? act("governance", overAsset, "edit", nft)
        : act("handover", overAsset, "change", `the update authority of ${nft}`);
    case TAGS.updateCollection:
      return fourth
        ? act("handover", overCollection, "change", `the update authority of ${collection} to ${fourth}`)
        : act("governance", overCollection, "edit", collection);
  }
  if (PLUGIN_TAGS.includes(tag)) return act("governance", overAsset, "change", `a plugin of ${nft}`);
  if (PLUGIN_TAGS.includes(tag - 1)) return act("governance", overCollection, "change", `a plugin of ${collection}`);
  return undefined;
}
