import { createHash } from "node:crypto";
import { base58 } from "@scure/base";
import { getAccounts } from "../../chain/accounts.ts";
import { addressAt, deriveAddress } from "../../chain/derive-address.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { isSignedBy } from "../../core/ed25519.ts";
import { TOKEN_PROGRAM, SYSTEM_PROGRAM as ZEROS } from "../../core/programs.ts";
import { dataOf, nftHolder, unverified, walletOwner } from "./owners.ts";

export const NAME_PROGRAM = "namesLPneVptA9Z5rqUDD9tMTWEJwofgaYwp8cawRkX";
const TOKENIZER_PROGRAM = "nftD3vbNkNqfj2Sd3HZwbpw4BxxKWr4AjGb9X38JeZk";
const ROOT = "58PwtjSDuFHuUkYjH9BYnnQKHfwo9reZhC2zMJv9JPkx";
const RECORD_V2_CLASS = "2pMnqHvei2N5oDcVGCRdZx48gqti199wr5CsyTTafsbo";
/** Parent, owner and class. */
const HEADER_SIZE = 96;
const ACTIVE_NFT = 2;
const SIGNED_ON_SOLANA = 1;

function nameAccount(label: string, parent: string, nameClass: string = ZEROS): string {
  const hash = createHash("sha256").update(`SPL Name Service${label}`).digest();
  return deriveAddress(NAME_PROGRAM, [hash, base58.decode(nameClass), base58.decode(parent)]);
}

/** `label` is the name without its suffix: `bonfida` or `dex.bonfida`. */
export function snsAddress(label: string): string {
  const [domain = "", subdomain] = label.split(".").reverse();
  const account = nameAccount(domain, ROOT);
  return subdomain ? nameAccount(`\0${subdomain}`, account) : account;
}

/** Undefined when an earlier owner of the name wrote the record. */
function recordV2(name: string, data: Buffer, owner: string): string | undefined {
  const body = data.subarray(HEADER_SIZE);
  const isSigned = (offset: number): boolean => body.readUInt16LE(offset) === SIGNED_ON_SOLANA;
  if (body.length < 104 || !isSigned(0) || !isSigned(2) || body.readUInt32LE(4) !== 32)
    throw unverified(name, "its payment record is malformed or unsigned");
  if (addressAt(body, 8) !== owner) return undefined;
  const target = addressAt(body, 72);
  if (addressAt(body, 40) !== target) throw unverified(name, "the wallet in its payment record has not signed it");
  return target;
}

/** Undefined unless the name's present owner signed the record. */
function recordV1(address: string, data: Buffer, owner: string): string | undefined {
  const body = data.subarray(HEADER_SIZE);
  if (body.length < 96) return undefined;
  const signed = Buffer.concat([body.subarray(0, 32), base58.decode(address)]).toString("hex");
  return isSignedBy(owner, Buffer.from(signed), body.subarray(32, 96)) ? addressAt(body, 0) : undefined;
}

/** The NFT's holder, else a verified payment record, else the owner. Undefined if the name is not registered. */
export async function resolveSns(chain: Chain, label: string): Promise<string | undefined> {
  const [name, domain] = [`${label}.sns`, snsAddress(label)];
  const ofTokenizer = (seed: string): string => deriveAddress(TOKENIZER_PROGRAM, [seed, base58.decode(domain)]);
  const [v1Address, v2Address] = [nameAccount("\x01SOL", domain), nameAccount("\x02SOL", domain, RECORD_V2_CLASS)];
  const [nft, ...records] = await getAccounts(chain, [ofTokenizer("nft_record"), domain, v1Address, v2Address]);
  const [registry, v1, v2] = records.map((account) => dataOf(account, NAME_PROGRAM));
  if (!registry || registry.length < HEADER_SIZE) return undefined;
  if (dataOf(nft, TOKENIZER_PROGRAM)?.[0] === ACTIVE_NFT)
    return nftHolder(chain, name, ofTokenizer("tokenized_name"), TOKEN_PROGRAM);
  const owner = addressAt(registry, 32);
  if (owner === ZEROS) throw unverified(name, "it has no owner");
  return (v2 && recordV2(name, v2, owner)) ?? (v1 && recordV1(v1Address, v1, owner)) ?? walletOwner(name, owner);
}
