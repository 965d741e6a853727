import { existsSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "node:zlib";
import {
  addDecoderSizePrefix,
  getBytesDecoder,
  getStructDecoder,
  getU8Decoder,
  getU32Decoder,
  padLeftDecoder,
  padRightDecoder,
} from "@solana/kit";
import { PublicKey } from "@solana/web3.js";
import { type Account, getAccounts } from "../../chain/accounts.ts";
import { deriveAddress } from "../../chain/derive-address.ts";
import { decodeWhole } from "../../chain/layouts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { PurserError } from "../../core/errors.ts";
import { decodeText } from "../../core/text-file.ts";
import { readListFile } from "../payouts/list-file.ts";
import type { Idl } from "./model.ts";
import { parseIdl } from "./parse-idl.ts";

const METADATA_PROGRAM = "ProgM6JCCvbYkfKqJYHePx4xxSUSqJp7rh8Lyv7nk7S";
const MOST_BYTES = 4 * 1024 * 1024;
const AS_FILE = "Put the IDL in PURSER_FILES_DIR, and give its name as idlFile.";

const [u8, u32] = [getU8Decoder(), getU32Decoder()];
/** After the tag and the authority. */
const anchorLayout = padLeftDecoder(addDecoderSizePrefix(getBytesDecoder(), u32), 40);
const metadataLayout = getStructDecoder([
  // The program, the authority, two flags, the seed and the encoding follow the tag.
  ["tag", padRightDecoder(u8, 83)],
  ["compression", padRightDecoder(u8, 1)],
  ["source", u8],
  ["data", addDecoderSizePrefix(getBytesDecoder(), padRightDecoder(u32, 5))],
]);
const [METADATA_TAG, DIRECT] = [2, 0];

export interface LoadedIdl {
  idl: Idl;
  source: "file" | "program-metadata" | "anchor";
}

const tooLarge = (): PurserError =>
  new PurserError("INVALID_INPUT", "The IDL is larger than 4 MB.", "Give a smaller one as idlFile.");

function inflate(bytes: Uint8Array): Uint8Array {
  try {
    return unzipSync(bytes, { maxOutputLength: MOST_BYTES });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE") throw tooLarge();
    throw new PurserError("INVALID_INPUT", "The IDL on chain is damaged.", AS_FILE);
  }
}

/** One that only points to a URL or to another account is passed over: nothing is fetched on a stranger's word. */
function fromMetadata(account: Account | null | undefined): Uint8Array | undefined {
  const stored = account?.owner === METADATA_PROGRAM ? decodeWhole(metadataLayout, account.data) : undefined;
  if (stored?.tag !== METADATA_TAG || stored.source !== DIRECT) return undefined;
  return stored.compression ? inflate(stored.data as Uint8Array) : (stored.data as Uint8Array);
}

async function parsed(bytes: Uint8Array, source: LoadedIdl["source"]): Promise<LoadedIdl> {
  if (bytes.length > MOST_BYTES) throw tooLarge();
  return { idl: await parseIdl(decodeText(bytes)), source };
}

/** From the file that is named, or else `<program>.json` in the folder, or else the chain. */
export async function findIdl(
  chain: Chain,
  folder: string | undefined,
  program: string,
  file?: string,
): Promise<LoadedIdl | undefined> {
  const name = file ?? (folder && existsSync(join(folder, `${program}.json`)) ? `${program}.json` : undefined);
  if (name)
    return parsed(readListFile(folder, name, "Have the owner set it to the folder that holds the IDL."), "file");
  const key = new PublicKey(program);
  const anchorKey = await PublicKey.createWithSeed(new PublicKey(deriveAddress(program, [])), "anchor:idl", key);
  const canonical = deriveAddress(METADATA_PROGRAM, [key, "idl".padEnd(16, "\0")]);
  const [metadata, anchor] = await getAccounts(chain, [canonical, anchorKey.toBase58()]);
  const published = fromMetadata(metadata);
  if (published) return parsed(published, "program-metadata");
  const deflated = anchor?.owner === program ? decodeWhole(anchorLayout, anchor.data) : undefined;
  return deflated?.length ? parsed(inflate(deflated as Uint8Array), "anchor") : undefined;
}

export async function getIdl(
  chain: Chain,
  folder: string | undefined,
  program: string,
  file?: string,
): Promise<LoadedIdl> {
  const found = await findIdl(chain, folder, program, file);
  if (found) return found;
  throw new PurserError("NOT_FOUND", `Program ${program} keeps no IDL on this network.`, AS_FILE);
}
