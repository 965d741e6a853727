import { createHash } from "node:crypto";
import { base58 } from "@scure/base";
import { getAccounts } from "../../chain/accounts.ts";
import { deriveAddress } from "../../chain/derive-address.ts";
import { decodeWhole } from "../../chain/layouts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { isSignedBy } from "../../core/ed25519.ts";
import { TOKEN_PROGRAM, SYSTEM_PROGRAM as ZEROS } from "../../core/programs.ts";
import { SNS_HEADER, SNS_NFT_RECORD, SNS_RECORD_V1, SNS_RECORD_V2 } from "./layouts.ts";
import { dataOf, nftHolder, unverified, walletOwner } from "./owners.ts";

export const NAME_PROGRAM = "namesLPneVptA9Z5rqUDD9tMTWEJwofgaYwp8cawRkX";
const TOKENIZER_PROGRAM = "nftD3vbNkNqfj2Sd3HZwbpw4BxxKWr4AjGb9X38JeZk";
const ROOT = "58PwtjSDuFHuUkYjH9BYnnQKHfwo9reZhC2zMJv9JPkx";
const RECORD_V2_CLASS = "2pMnqHvei2N5oDcVGCRdZx48gqti199wr5CsyTTafsbo";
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
  const record = decodeWhole(SNS_RECORD_V2, data);
  const isSigned =
    record?.stalenessValidation === SIGNED_ON_SOLANA && record.associationValidation === SIGNED_ON_SOLANA;
  if (!isSigned || record.contentBytes !== 32) throw unverified(name, "its payment record is malformed or unsigned");
  if (record.writtenBy !== owner) return undefined;
  if (record.signedBy !== record.target) throw unverified(name, "the wallet in its payment record has not signed it");
  return record.target;
}

/** Undefined unless the name's present owner signed the record. */
function recordV1(address: string, data: Buffer, owner: string): string | undefined {
  const record = decodeWhole(SNS_RECORD_V1, data);
  if (!record) return undefined;
  const signed = Buffer.concat([base58.decode(record.target), base58.decode(address)]).toString("hex");
  return isSignedBy(owner, Buffer.from(signed), Uint8Array.from(record.signature)) ? record.target : undefined;
}

/** The NFT's holder, else a verified payment record, else the owner. Undefined if the name is not registered. */
export async function resolveSns(chain: Chain, label: string): Promise<string | undefined> {
  const [name, domain] = [`${label}.sns`, snsAddress(label)];
  const ofTokenizer = (seed: string): string => deriveAddress(TOKENIZER_PROGRAM, [seed, base58.decode(domain)]);
  const [v1Address, v2Address] = [nameAccount("\x01SOL", domain), nameAccount("\x02SOL", domain, RECORD_V2_CLASS)];
  const [nft, ...records] = await getAccounts(chain, [ofTokenizer("nft_record"), domain, v1Address, v2Address]);
  const [registry, v1, v2] = records.map((account) => dataOf(account, NAME_PROGRAM));
  const owner = registry && decodeWhole(SNS_HEADER, registry)?.owner;
  if (!owner) return undefined;
  const tokenized = dataOf(nft, TOKENIZER_PROGRAM);
  if (tokenized && decodeWhole(SNS_NFT_RECORD, tokenized)?.state === ACTIVE_NFT)
    return nftHolder(chain, name, ofTokenizer("tokenized_name"), TOKEN_PROGRAM);
  if (owner === ZEROS) throw unverified(name, "it has no owner");
  return (v2 && recordV2(name, v2, owner)) ?? (v1 && recordV1(v1Address, v1, owner)) ?? walletOwner(name, owner);
}
