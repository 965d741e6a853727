import { type Address, getNullableCodec, getStructCodec } from "@solana/kit";
import { type AccountMeta, PublicKey, TransactionInstruction } from "@solana/web3.js";
import { joinParts, type Part, payer, read, write } from "../../../chain/anchor.ts";
import { SYSTEM_PROGRAM } from "../../../core/programs.ts";
import { TEXT } from "../borsh.ts";
import { CORE_PROGRAM, type CoreAsset, type CoreItem, UPDATE_AUTHORITY } from "./layouts.ts";

/** The first byte of an instruction. */
export const TAGS = {
  create: 0,
  createCollection: 1,
  burn: 12,
  transfer: 14,
  update: 15,
  updateCollection: 16,
  createV2: 20,
  createCollectionV2: 21,
  updateV2: 30,
} as const;

const NONE = [0];
const IN_ACCOUNT = [0];
/** A list that is there and empty, as Metaplex's client sends it. */
const NO_PLUGINS = [1, 0, 0, 0, 0];
/** The program's own address stands for an account that is left out. The payer is then the authority and the owner. */
const [ABSENT, SYSTEM] = [read(CORE_PROGRAM), read(SYSTEM_PROGRAM)];

export const LABEL = getStructCodec([
  ["name", TEXT],
  ["uri", TEXT],
]);
export const EDITS = getStructCodec([
  ["name", getNullableCodec(TEXT)],
  ["uri", getNullableCodec(TEXT)],
]);

function call(tag: number, keys: AccountMeta[], ...parts: Part[]): TransactionInstruction {
  return new TransactionInstruction({
    programId: new PublicKey(CORE_PROGRAM),
    keys,
    data: joinParts([[tag], ...parts]),
  });
}

const ifAny = (role: typeof read, address: string | undefined): AccountMeta => (address ? role(address) : ABSENT);

export interface NewItem {
  wallet: string;
  /** It signs too. */
  address: string;
  name: string;
  uri: string;
  collection?: string;
}

export function createAsset({ wallet, address, collection, ...label }: NewItem): TransactionInstruction {
  const keys = [payer(address), ifAny(write, collection), ABSENT, payer(wallet), ABSENT, ABSENT, SYSTEM, ABSENT];
  return call(TAGS.create, keys, IN_ACCOUNT, LABEL.encode(label), NO_PLUGINS);
}

export function createCollection({ wallet, address, ...label }: NewItem): TransactionInstruction {
  return call(TAGS.createCollection, [payer(address), ABSENT, payer(wallet), SYSTEM], LABEL.encode(label), NO_PLUGINS);
}

type Place = Pick<CoreAsset, "address" | "collection">;

export function transferAsset(wallet: string, { address, collection }: Place, to: string): TransactionInstruction {
  const keys = [write(address), ifAny(read, collection), payer(wallet), ABSENT, read(to), ABSENT, ABSENT];
  return call(TAGS.transfer, keys, NONE);
}

export function burnAsset(wallet: string, { address, collection }: Place): TransactionInstruction {
  return call(TAGS.burn, [write(address), ifAny(write, collection), payer(wallet), ABSENT, ABSENT, ABSENT], NONE);
}

/** What is left out stays. An `heir` of null gives the update authority up. */
export function updateItem(
  wallet: string,
  item: Place & Pick<CoreItem, "kind">,
  { name, uri, heir }: { name?: string; uri?: string; heir?: string | null },
): TransactionInstruction {
  const edits = EDITS.encode({ name: name ?? null, uri: uri ?? null });
  if (item.kind === "collection") {
    const next = ifAny(read, heir === null ? SYSTEM_PROGRAM : heir);
    return call(TAGS.updateCollection, [write(item.address), payer(wallet), ABSENT, next, SYSTEM, ABSENT], edits);
  }
  const next = UPDATE_AUTHORITY.encode(heir ? { __kind: "Address", address: heir as Address } : { __kind: "None" });
  const keys = [write(item.address), ifAny(read, item.collection), payer(wallet), ABSENT, SYSTEM, ABSENT];
  return call(TAGS.update, keys, edits, ...(heir === undefined ? [NONE] : [[1], next]));
}
