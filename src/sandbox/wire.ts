import { base58 } from "@scure/base";
import {
  getCompiledTransactionMessageDecoder,
  getCompiledTransactionMessageEncoder,
} from "@solana/transaction-messages";
import { INVALID_PARAMS, RpcFailure } from "./failure.ts";
import { type AnyMessage, CONFIG_BITS, readVersion1, type Version1 } from "./version-1.ts";

const MAX_BYTES = { classic: 1232, version1: 4096 };
const VERSION_1_PREFIX = 0x81;
const VERSION_1_MOST = { signatures: 12, accounts: 64, instructions: 64 };
const HEAP = { step: 1024, least: 32 * 1024, most: 256 * 1024 };
const KNOWN_CONFIG_BITS = 0b11111;
const SIGNATURE_BYTES = 64;
const MAX_ACCOUNT_KEYS = 256;

type Classic = Extract<AnyMessage, { version: "legacy" | 0 }>;
/** Every version has its instructions in the older shape. */
export type Message = Classic | (Version1 & Pick<Classic, "instructions">);
export type Lookup = NonNullable<Extract<Message, { version: 0 }>["addressTableLookups"]>[number];

/** Only `decodeTransaction` makes one, so its bytes are safe to hand to LiteSVM. */
export interface Transaction {
  wire: Buffer;
  messageBytes: Buffer;
  signatures: Buffer;
  message: Message;
}

let codec:
  | {
      decoder: ReturnType<typeof getCompiledTransactionMessageDecoder>;
      encoder: ReturnType<typeof getCompiledTransactionMessageEncoder>;
    }
  | undefined;

function messageCodec(): NonNullable<typeof codec> {
  codec ??= { decoder: getCompiledTransactionMessageDecoder(), encoder: getCompiledTransactionMessageEncoder() };
  return codec;
}

function encodeMessage(message: AnyMessage): Buffer {
  return Buffer.from(messageCodec().encoder.encode(message) as Uint8Array);
}

export function lookupsOf(message: Message): readonly Lookup[] {
  return (message.version === 0 && message.addressTableLookups) || [];
}

/** A version 1 message's compute budget, as `getTransaction` gives it. */
export function configOf({ configMask, configValues }: Version1): Record<string, number | bigint | null> {
  const values = configValues.map(({ value }) => value);
  return Object.fromEntries(
    Object.entries(CONFIG_BITS).map(([name, bits]) => [name, configMask & bits ? (values.shift() ?? null) : null]),
  );
}

function withInstructions(message: Version1): Message {
  const instructions = message.instructionPayloads.map(({ instructionAccountIndices, instructionData }, index) => ({
    programAddressIndex: message.instructionHeaders[index]?.programAccountIndex ?? 0,
    accountIndices: instructionAccountIndices,
    data: instructionData,
  }));
  return { ...message, instructions };
}

/** Encoding again shows up what the decoder forgives: missing or trailing bytes, and padded lengths. */
function readMessage(bytes: Buffer): Message | undefined {
  try {
    if (bytes[0] === VERSION_1_PREFIX) return withInstructions(readVersion1(bytes));
    const message = messageCodec().decoder.decode(bytes);
    return message.version !== 1 && encodeMessage(message).equals(bytes) ? message : undefined;
  } catch {
    return undefined;
  }
}

function isSoundVersion1(message: Version1): boolean {
  const { header, staticAccounts, numInstructions, configMask } = message;
  const heap = Number(configOf(message).heapSize ?? HEAP.least);
  return (
    header.numSignerAccounts <= VERSION_1_MOST.signatures &&
    staticAccounts.length <= VERSION_1_MOST.accounts &&
    numInstructions <= VERSION_1_MOST.instructions &&
    new Set(staticAccounts).size === staticAccounts.length &&
    configMask <= KNOWN_CONFIG_BITS &&
    heap % HEAP.step === 0 &&
    heap >= HEAP.least &&
    heap <= HEAP.most
  );
}

/** The checks that Agave calls sanitising. */
function isSound(message: Message, signatureCount: number): boolean {
  const { header, staticAccounts, instructions } = message;
  const lookupSizes = lookupsOf(message).map((lookup) => lookup.writableIndexes.length + lookup.readonlyIndexes.length);
  const keyCount = lookupSizes.reduce((sum, size) => sum + size, staticAccounts.length);
  return (
    (message.version !== 1 || isSoundVersion1(message)) &&
    header.numSignerAccounts === signatureCount &&
    header.numReadonlySignerAccounts < header.numSignerAccounts &&
    header.numSignerAccounts + header.numReadonlyNonSignerAccounts <= staticAccounts.length &&
    keyCount <= MAX_ACCOUNT_KEYS &&
    !lookupSizes.includes(0) &&
    instructions.every(
      ({ programAddressIndex: program, accountIndices = [] }) =>
        program > 0 && program < staticAccounts.length && accountIndices.every((index) => index < keyCount),
    )
  );
}

/** Version 1 has its signatures last, and counts them in the first byte of its header. */
function split(wire: Buffer, isVersion1: boolean): Pick<Transaction, "messageBytes" | "signatures"> {
  const length = (wire[isVersion1 ? 1 : 0] ?? 0) * SIGNATURE_BYTES;
  if (!isVersion1) return { signatures: wire.subarray(1, 1 + length), messageBytes: wire.subarray(1 + length) };
  const end = Math.max(0, wire.length - length);
  return { messageBytes: wire.subarray(0, end), signatures: wire.subarray(end) };
}

/** LiteSVM aborts the whole process on bytes that it cannot read, so nothing reaches it unchecked. */
export function decodeTransaction(wire: Buffer): Transaction {
  const isVersion1 = wire[0] === VERSION_1_PREFIX;
  const most = isVersion1 ? MAX_BYTES.version1 : MAX_BYTES.classic;
  if (wire.length > most) {
    const problem = `decoded transaction too large: ${wire.length} bytes (max: ${most} bytes)`;
    throw new RpcFailure(INVALID_PARAMS, problem);
  }
  const { messageBytes, signatures } = split(wire, isVersion1);
  const message = readMessage(messageBytes);
  if (!message || (message.version === 1) !== isVersion1)
    throw new RpcFailure(INVALID_PARAMS, "failed to deserialize a legacy, version 0 or version 1 transaction");
  if (!isSound(message, signatures.length / SIGNATURE_BYTES)) {
    const problem = "invalid transaction: Transaction failed to sanitize accounts offsets correctly";
    throw new RpcFailure(INVALID_PARAMS, problem);
  }
  return { wire, messageBytes, signatures, message };
}

/** A transaction of this message, whose signatures are blank unless the first is given. */
export function transactionOf(messageBytes: Buffer, firstSignature?: Buffer): Transaction {
  const count = readMessage(messageBytes)?.header.numSignerAccounts ?? 0;
  const signatures = Buffer.alloc(count * SIGNATURE_BYTES);
  firstSignature?.copy(signatures);
  const isVersion1 = messageBytes[0] === VERSION_1_PREFIX;
  return decodeTransaction(
    Buffer.concat(isVersion1 ? [messageBytes, signatures] : [Buffer.of(count), signatures, messageBytes]),
  );
}

export function signatureOf({ signatures }: Transaction, index = 0): string {
  const start = index * SIGNATURE_BYTES;
  return base58.encode(signatures.subarray(start, start + SIGNATURE_BYTES));
}
