import { getU64Encoder } from "@solana/kit";
import { type AccountMeta, PublicKey, SYSVAR_INSTRUCTIONS_PUBKEY, TransactionInstruction } from "@solana/web3.js";
import { joinParts, type Part, payer, read, signer, write } from "../../chain/anchor.ts";
import { ASSOCIATED_TOKEN_PROGRAM, SYSTEM_PROGRAM } from "../../core/programs.ts";
import { associatedAddress, type TokenAccount } from "../token/token-accounts.ts";
import { type MetadataAccount, UPDATE_ARGUMENTS, WRITABLE_FIELDS } from "./metadata-layout.ts";
import { METAPLEX_PROGRAM, metaplexAddress } from "./token-metadata.ts";

/** The first byte of an instruction of Token Metadata. */
export const TAGS = { updateAccount: 15, createAccount: 33, burn: 41, transfer: 49, update: 50 } as const;

const RULES_PROGRAM = "auth9SigNpDKz4sJJ1DfCTuZrZNSAgh9sFD3rboVmgg";
const [NONE, V1, MUTABLE, ONE] = [[0], [0], [1], getU64Encoder().encode(1)];
/** The program's own address stands for an account that is left out. */
const ABSENT = read(METAPLEX_PROGRAM);
const SYSTEM = [read(SYSTEM_PROGRAM), read(SYSVAR_INSTRUCTIONS_PUBKEY.toBase58())];

function call(tag: number, keys: AccountMeta[], ...parts: Part[]): TransactionInstruction {
  const data = joinParts([[tag], ...parts]);
  return new TransactionInstruction({ programId: new PublicKey(METAPLEX_PROGRAM), keys, data });
}

export const editionAddress = (mint: string): string => metaplexAddress(mint, "edition");
const recordAddress = (mint: string, account: string): string =>
  metaplexAddress(mint, "token_record", new PublicKey(account));

const rulesOf = ({ rules }: MetadataAccount): AccountMeta[] =>
  rules?.ruleSet ? [read(RULES_PROGRAM), read(rules.ruleSet)] : [ABSENT, ABSENT];

export interface Label {
  name: string;
  symbol: string;
  uri: string;
}

/** The older instruction, because `Create` wants the mint's signature and a seeded mint has no key. */
export function createMetadata(wallet: string, mint: string, label: Label): TransactionInstruction {
  const keys = [
    write(metaplexAddress(mint)),
    read(mint),
    signer(wallet),
    payer(wallet),
    signer(wallet),
    read(SYSTEM_PROGRAM),
  ];
  const fields = WRITABLE_FIELDS.encode({ ...label, royaltyBps: 0, creators: null });
  return call(TAGS.createAccount, keys, fields, NONE, NONE, MUTABLE, NONE);
}

/** Royalties and creators are written back as they are. An `heir` of null locks the metadata for ever. */
export function updateMetaplexMetadata(
  wallet: string,
  metadata: MetadataAccount,
  { edits, heir, hasEdition }: { edits?: Partial<Label>; heir?: string | null; hasEdition: boolean },
): TransactionInstruction {
  const { mint } = metadata;
  const edition = hasEdition ? read(editionAddress(mint)) : ABSENT;
  const keys = [signer(wallet), ABSENT, ABSENT, read(mint), write(metaplexAddress(mint)), edition, payer(wallet)];
  const changes = UPDATE_ARGUMENTS.encode({
    heir: (heir ?? null) as MetadataAccount["mint"] | null,
    fields: edits ? { ...metadata, ...edits } : null,
    primarySaleHappened: null,
    mutable: heir === null ? false : null,
  });
  // The collection, its details, the uses, the rule set and the rules' own data.
  const untouched = [NONE, NONE, NONE, NONE, NONE];
  return call(TAGS.update, [...keys, ...SYSTEM, ABSENT, ABSENT], V1, changes, ...untouched);
}

type Held = Pick<TokenAccount, "address" | "owner" | "mint" | "program">;

/** It opens the recipient's associated account if need be. */
export function transferProgrammable(held: Held, metadata: MetadataAccount, to: string): TransactionInstruction {
  const { address, owner, mint, program } = held;
  const destination = associatedAddress(to, mint, program);
  const keys = [
    ...[write(address), read(owner), write(destination), read(to)],
    ...[read(mint), write(metaplexAddress(mint)), read(editionAddress(mint))],
    ...[address, destination].map((account) => write(recordAddress(mint, account))),
    ...[signer(owner), payer(owner), ...SYSTEM, read(program), read(ASSOCIATED_TOKEN_PROGRAM), ...rulesOf(metadata)],
  ];
  return call(TAGS.transfer, keys, V1, ONE, NONE);
}

export function burnProgrammable(
  { address, owner, mint, program }: Held,
  { collection }: MetadataAccount,
): TransactionInstruction {
  const keys = [
    ...[payer(owner), collection?.verified ? write(metaplexAddress(collection.address)) : ABSENT],
    ...[metaplexAddress(mint), editionAddress(mint), mint, address].map(write),
    // These four are the original's, where a print is burnt.
    ...[ABSENT, ABSENT, ABSENT, ABSENT],
    ...[write(recordAddress(mint, address)), ...SYSTEM, read(program)],
  ];
  return call(TAGS.burn, keys, V1, ONE);
}
