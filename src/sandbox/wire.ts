import { base58 } from "@scure/base";
import {
  getCompiledTransactionMessageDecoder,
  getCompiledTransactionMessageEncoder,
} from "@solana/transaction-messages";
import { INVALID_PARAMS, RpcFailure } from "./failure.ts";

const MAX_TRANSACTION_BYTES = 1232;
const SIGNATURE_BYTES = 64;
const MAX_ACCOUNT_KEYS = 256;

type AnyMessage = ReturnType<ReturnType<typeof getCompiledTransactionMessageDecoder>["decode"]>;
export type Message = Extract<AnyMessage, { version: "legacy" | 0 }>;
export type Lookup = NonNullable<Extract<Message, { version: 0 }>["addressTableLookups"]>[number];

/** Only `decodeTransaction` makes one, so its bytes are safe to hand to LiteSVM. */
export interface Transaction {
  wire: Buffer;
  messageBytes: Buffer;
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

function encodeMessage(message: Message): Buffer {
  return Buffer.from(messageCodec().encoder.encode(message) as Uint8Array);
}

export function lookupsOf(message: Message): readonly Lookup[] {
  return (message.version === 0 && message.addressTableLookups) || [];
}

/** Encoding again shows up what the decoder forgives: missing or trailing bytes, and padded lengths. */
function readMessage(bytes: Buffer): Message | undefined {
  try {
    const message = messageCodec().decoder.decode(bytes);
    return message.version !== 1 && encodeMessage(message).equals(bytes) ? message : undefined;
  } catch {
    return undefined;
  }
}

/** The checks that Agave calls sanitising. */
function isSound(message: Message, signatureCount: number): boolean {
  const { header, staticAccounts, instructions } = message;
  const lookupSizes = lookupsOf(message).map((lookup) => lookup.writableIndexes.length + lookup.readonlyIndexes.length);
  const keyCount = lookupSizes.reduce((sum, size) => sum + size, staticAccounts.length);
  return (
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

/** LiteSVM aborts the whole process on bytes that it cannot read, so nothing reaches it unchecked. */
export function decodeTransaction(wire: Buffer): Transaction {
  if (wire.length > MAX_TRANSACTION_BYTES) {
    const problem = `decoded transaction too large: ${wire.length} bytes (max: ${MAX_TRANSACTION_BYTES} bytes)`;
    throw new RpcFailure(INVALID_PARAMS, problem);
  }
  const signatureCount = wire[0] ?? 0;
  const messageBytes = wire.subarray(1 + signatureCount * SIGNATURE_BYTES);
  const message = readMessage(messageBytes);
  if (!message) throw new RpcFailure(INVALID_PARAMS, "failed to deserialize a legacy or version 0 transaction");
  if (!isSound(message, signatureCount)) {
    const problem = "invalid transaction: Transaction failed to sanitize accounts offsets correctly";
    throw new RpcFailure(INVALID_PARAMS, problem);
  }
  return { wire, messageBytes, message };
}

/** A transaction of this message, whose signatures are blank unless the first is given. */
export function transactionOf(messageBytes: Buffer, firstSignature?: Buffer): Transaction {
  const count = readMessage(messageBytes)?.header.numSignerAccounts ?? 0;
  const signatures = Buffer.alloc(count * SIGNATURE_BYTES);
  firstSignature?.copy(signatures);
  return decodeTransaction(Buffer.concat([Buffer.of(count), signatures, messageBytes]));
}

export function signatureOf({ wire }: Transaction, index = 0): string {
  const start = 1 + index * SIGNATURE_BYTES;
  return base58.encode(wire.subarray(start, start + SIGNATURE_BYTES));
}
