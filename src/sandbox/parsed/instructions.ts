import { base58 } from "@scure/base";
import { ASSOCIATED_TOKEN_PROGRAM, MEMO_PROGRAMS, SYSTEM_PROGRAM, TOKEN_PROGRAMS } from "../../core/programs.ts";
import { uiTokenAmount } from "../tokens.ts";

/** An instruction's name, its accounts' names, and a reader of the bytes after its tag, which throws on too few. */
type Form = [type: string, accounts: string[], fields?: (data: Buffer) => object];

function addressAt(data: Buffer, offset: number): string {
  if (data.length < offset + 32) throw new RangeError("too short for an address");
  return base58.encode(data.subarray(offset, offset + 32));
}

const amount = (data: Buffer): object => ({ amount: String(data.readBigUInt64LE()) });
const checked = (data: Buffer): object => ({ tokenAmount: uiTokenAmount(data.readBigUInt64LE(), data.readUInt8(8)) });
const owner = (data: Buffer): object => ({ owner: addressAt(data, 0) });
const newMint = (data: Buffer): object => ({
  decimals: data.readUInt8(),
  mintAuthority: addressAt(data, 1),
  freezeAuthority: data.readUInt8(33) ? addressAt(data, 34) : undefined,
});
const newAccount = (data: Buffer): object => ({
  lamports: data.readBigUInt64LE(),
  space: data.readBigUInt64LE(8),
  owner: addressAt(data, 16),
});

/** The Associated Token Account program asks about this one extension, and no other is named here. */
function extensionTypes(data: Buffer): object {
  if (data.toString("hex") !== "0700") throw new RangeError("another extension");
  return { extensionTypes: ["immutableOwner"] };
}

const SYSTEM: Record<number, Form> = {
  0: ["createAccount", ["source", "newAccount"], newAccount],
  1: ["assign", ["account"], owner],
  2: ["transfer", ["source", "destination"], (data) => ({ lamports: data.readBigUInt64LE() })],
  8: ["allocate", ["account"], (data) => ({ space: data.readBigUInt64LE() })],
};
/** The last account of each of these signs, and may be a multisig whose signers follow it. */
const SIGNED_TOKEN: Record<number, Form> = {
  3: ["transfer", ["source", "destination", "authority"], amount],
  4: ["approve", ["source", "delegate", "owner"], amount],
  5: ["revoke", ["source", "owner"]],
  7: ["mintTo", ["mint", "account", "mintAuthority"], amount],
  8: ["burn", ["account", "mint", "authority"], amount],
  9: ["closeAccount", ["account", "destination", "owner"]],
  10: ["freezeAccount", ["account", "mint", "freezeAuthority"]],
  11: ["thawAccount", ["account", "mint", "freezeAuthority"]],
  12: ["transferChecked", ["source", "mint", "destination", "authority"], checked],
  13: ["approveChecked", ["source", "mint", "delegate", "owner"], checked],
  14: ["mintToChecked", ["mint", "account", "mintAuthority"], checked],
  15: ["burnChecked", ["account", "mint", "authority"], checked],
};
const TOKEN: Record<number, Form> = {
  0: ["initializeMint", ["mint", "rentSysvar"], newMint],
  1: ["initializeAccount", ["account", "mint", "owner", "rentSysvar"]],
  17: ["syncNative", ["account"]],
  18: ["initializeAccount3", ["account", "mint"], owner],
  20: ["initializeMint2", ["mint"], newMint],
  21: ["getAccountDataSize", ["mint"], extensionTypes],
  22: ["initializeImmutableOwner", ["account"]],
};
const OPENING = ["source", "account", "wallet", "mint", "systemProgram", "tokenProgram"];
const ASSOCIATED: Record<number, Form> = { 0: ["create", OPENING], 1: ["createIdempotent", OPENING] };

function fill(form: Form | undefined, accounts: string[], data: Buffer, isSigned = false): object | undefined {
  if (!form || accounts.length < form[1].length) return undefined;
  const [type, names, fields] = form;
  const signers = isSigned ? accounts.slice(names.length) : [];
  const named = names.map((name, index) => {
    const isMultisig = signers.length > 0 && index === names.length - 1;
    return [isMultisig ? `multisig${name.charAt(0).toUpperCase()}${name.slice(1)}` : name, accounts[index]];
  });
  return { type, info: { ...Object.fromEntries(named), ...fields?.(data), ...(signers.length > 0 && { signers }) } };
}

function parse(programId: string, accounts: string[], data: Buffer): [program: string, parsed: unknown] | undefined {
  const [tag = 0, rest] = [data[0], data.subarray(1)];
  if (programId === SYSTEM_PROGRAM) return ["system", fill(SYSTEM[data.readUInt32LE()], accounts, data.subarray(4))];
  if (programId === ASSOCIATED_TOKEN_PROGRAM)
    return ["spl-associated-token-account", fill(ASSOCIATED[tag], accounts, rest)];
  if (MEMO_PROGRAMS.includes(programId)) return ["spl-memo", new TextDecoder("utf-8", { fatal: true }).decode(data)];
  if (!TOKEN_PROGRAMS.includes(programId)) return undefined;
  return ["spl-token", fill(SIGNED_TOKEN[tag], accounts, rest, true) ?? fill(TOKEN[tag], accounts, rest)];
}

/** An instruction in the `jsonParsed` form. One that is not understood keeps its accounts and base58 data. */
export function parseInstruction(programId: string, accounts: string[], data: string): object {
  try {
    const [program, parsed] = parse(programId, accounts, Buffer.from(base58.decode(data))) ?? [];
    if (parsed !== undefined) return { program, programId, parsed };
  } catch {
    // A failed transaction lands with whatever bytes it had.
  }
  return { programId, accounts, data };
}
