import { base58 } from "@scure/base";
import {
  type CompiledTransactionMessage,
  getCompiledTransactionMessageDecoder,
  getCompiledTransactionMessageEncoder,
} from "@solana/transaction-messages";
import { getTransactionDecoder, getTransactionEncoder } from "@solana/transactions";
import { PurserError } from "../../core/errors.ts";

const MOST_BYTES = { legacy: 1232, 0: 1232, 1: 4096 } as const;
const MOST_KEYS = { legacy: 256, 0: 256, 1: 64 } as const;

export interface Instruction {
  program: string;
  accounts: string[];
  /** Empty, like `accounts`, where a node has replaced them with its own reading. */
  data: Buffer;
}

/** A transaction of any version and encoding, with every index replaced by its address. */
export interface PlainTransaction {
  /** The first pays the fee. */
  signers: string[];
  /** In the order of the balances: the message's own, then the loaded writable, then the loaded read-only. */
  keys: string[];
  instructions: Instruction[];
  /** What programs called in turn. Only a node that ran the transaction knows these. */
  inner: Instruction[];
}

/** An instruction as nodes give it: by index, by address, or already parsed. */
export interface RpcInstruction {
  programIdIndex?: number | bigint;
  programId?: string;
  accounts?: readonly (number | bigint | string)[];
  /** Base58 from a node; bytes from the wire. */
  data?: string | Buffer;
}

/** A message before its lookup tables are read. */
export interface Message {
  signerCount: number;
  ownKeys: readonly string[];
  instructions: readonly RpcInstruction[];
}

export interface WireTransaction extends Message {
  version: "legacy" | 0 | 1;
  /** Or a durable nonce. */
  blockhash: string;
  ownWritable: string[];
  /** One for each signer; null where it has not signed. */
  signatures: (string | null)[];
  lookups: readonly {
    lookupTableAddress: string;
    writableIndexes: readonly number[];
    readonlyIndexes: readonly number[];
  }[];
}

interface JsonMessage {
  accountKeys: readonly (string | { pubkey: string })[];
  instructions: readonly RpcInstruction[];
}

export type RpcTransaction = readonly [string, "base64"] | { signatures: readonly string[]; message: JsonMessage };

/** What running a transaction adds to it. A landed transaction's `meta` and a simulation both have this shape. */
export interface Execution {
  loadedAddresses?: { writable: readonly string[]; readonly: readonly string[] } | null;
  innerInstructions?: readonly { instructions: readonly RpcInstruction[] }[] | null;
}

function malformed(cause: string): PurserError {
  const remedy = "Give the whole serialized transaction, with its signature slots, as base64.";
  return new PurserError("INVALID_INPUT", `This is not a valid transaction: ${cause}.`, remedy);
}

function instructionsOf(message: CompiledTransactionMessage): RpcInstruction[] {
  if (message.version !== 1) {
    return message.instructions.map(({ programAddressIndex, accountIndices, data }) => ({
      programIdIndex: programAddressIndex,
      accounts: accountIndices,
      data: Buffer.from(data ?? []),
    }));
  }
  return message.instructionPayloads.map(({ instructionAccountIndices, instructionData }, index) => ({
    programIdIndex: message.instructionHeaders[index]?.programAccountIndex,
    accounts: instructionAccountIndices,
    data: Buffer.from(instructionData),
  }));
}

/** Signers come first, and within signers and the rest, the writable before the read-only. */
function writableIn({ header, staticAccounts }: CompiledTransactionMessage): string[] {
  const { numSignerAccounts: signers, numReadonlySignerAccounts, numReadonlyNonSignerAccounts } = header;
  const end = staticAccounts.length - numReadonlyNonSignerAccounts;
  return [...staticAccounts.slice(0, signers - numReadonlySignerAccounts), ...staticAccounts.slice(signers, end)];
}

/** The decoders forgive missing and spare bytes, so only bytes that encode back to themselves are taken. */
function parse(bytes: Uint8Array): {
  message: CompiledTransactionMessage & { lifetimeToken: string };
  signatures: (string | null)[];
} {
  try {
    const transaction = getTransactionDecoder().decode(bytes);
    const message = getCompiledTransactionMessageDecoder().decode(transaction.messageBytes);
    const messageBytes = getCompiledTransactionMessageEncoder().encode(message) as typeof transaction.messageBytes;
    if (Buffer.from(getTransactionEncoder().encode({ ...transaction, messageBytes })).equals(bytes)) {
      const signatures = Object.values(transaction.signatures).map(
        (signature) => signature && base58.encode(signature),
      );
      return { message, signatures };
    }
  } catch {
    // Worded below, like bytes that decode to something else.
  }
  throw malformed("its bytes are cut short, run on, or are not of version legacy, 0 or 1");
}

/** The checks that a validator makes before it runs anything. */
function faultOf(wire: WireTransaction, { header }: CompiledTransactionMessage, size: number): string | undefined {
  const { version, ownKeys, signerCount, lookups, instructions } = wire;
  const loaded = lookups.map((lookup) => lookup.writableIndexes.length + lookup.readonlyIndexes.length);
  const keyCount = loaded.reduce((total, count) => total + count, ownKeys.length);
  if (size > MOST_BYTES[version]) return `it has ${size} bytes, and its version allows ${MOST_BYTES[version]}`;
  if (header.numReadonlySignerAccounts >= signerCount) return "it has no fee payer";
  if (signerCount + header.numReadonlyNonSignerAccounts > ownKeys.length) return "its header counts too many accounts";
  if (new Set(ownKeys).size < ownKeys.length) return "it lists an account twice";
  if (loaded.includes(0)) return "it names a lookup table that it does not use";
  if (keyCount > MOST_KEYS[version]) return `it has more than ${MOST_KEYS[version]} accounts`;
  const isAstray = ({ programIdIndex = 0, accounts = [] }: RpcInstruction): boolean =>
    programIdIndex === 0 || programIdIndex >= ownKeys.length || accounts.some((index) => Number(index) >= keyCount);
  return instructions.some(isAstray) ? "an instruction points to a program or account that is not listed" : undefined;
}

/** Decodes wire bytes of version legacy, 0 or 1. Anything malformed is `INVALID_INPUT`. */
export function decodeWire(bytes: Uint8Array): WireTransaction {
  if (bytes.length > MOST_BYTES[1]) throw malformed(`it has ${bytes.length} bytes, and no version allows over 4096`);
  const { message, signatures } = parse(bytes);
  const wire = {
    version: message.version,
    signatures,
    signerCount: message.header.numSignerAccounts,
    blockhash: message.lifetimeToken,
    ownKeys: message.staticAccounts,
    ownWritable: writableIn(message),
    lookups: (message.version === 0 && message.addressTableLookups) || [],
    instructions: instructionsOf(message),
  };
  const fault = faultOf(wire, message, bytes.length);
  if (fault) throw malformed(fault);
  return wire;
}

/** The `transaction` of a node's reply, in the `base64` or a JSON form. */
export function decodeRpcTransaction(transaction: RpcTransaction): Message {
  if (!("message" in transaction)) return decodeWire(Buffer.from(transaction[0], "base64"));
  const { accountKeys, instructions } = transaction.message;
  const ownKeys = accountKeys.map((key) => (typeof key === "string" ? key : key.pubkey));
  return { signerCount: transaction.signatures.length, ownKeys, instructions };
}

export function toPlain(message: Message, { loadedAddresses, innerInstructions }: Execution = {}): PlainTransaction {
  // The parsed form lists loaded addresses among its own, and no transaction has a key twice.
  const keys = [
    ...new Set([...message.ownKeys, ...(loadedAddresses?.writable ?? []), ...(loadedAddresses?.readonly ?? [])]),
  ];
  const addressOf = (key: number | bigint | string | undefined): string => {
    const address = typeof key === "string" ? key : keys[Number(key)];
    if (address) return address;
    const problem = "The node did not give the addresses that this transaction loads from lookup tables.";
    throw new PurserError("UPSTREAM_UNAVAILABLE", problem, "Set RPC_URL to another node.");
  };
  const resolve = ({ programId, programIdIndex, accounts = [], data = "" }: RpcInstruction): Instruction => ({
    program: addressOf(programId ?? programIdIndex),
    accounts: accounts.map(addressOf),
    // Base58 is slow, and most programs' data is never read.
    get data(): Buffer {
      return typeof data === "string" ? Buffer.from(base58.decode(data)) : data;
    },
  });
  return {
    signers: keys.slice(0, message.signerCount),
    keys,
    instructions: message.instructions.map(resolve),
    inner: (innerInstructions ?? []).flatMap(({ instructions }) => instructions.map(resolve)),
  };
}
