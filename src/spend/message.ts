import { createHash } from "node:crypto";
import { base58 } from "@scure/base";
import {
  getCompiledTransactionMessageDecoder,
  getCompiledTransactionMessageEncoder,
} from "@solana/transaction-messages";
import { getTransactionDecoder } from "@solana/transactions";
import { isSignedBy } from "../core/ed25519.ts";
import { PurserError } from "../core/errors.ts";
import { holdsRealMoney, type Network } from "../core/networks.ts";
import { visibleLine } from "../core/untrusted.ts";
import { askSigner, signingTime, wrongSignature } from "./landing/signing.ts";
import type { Plan } from "./plan.ts";
import type { Reason } from "./policy/reasons.ts";
import type { Signer } from "./signer.ts";
import type { SpendCall } from "./spend-call.ts";

/** The owner has to read all of it. */
const MOST_BYTES = 2000;

/** Thrown out of the journal's lock when a message may be signed and is not yet. */
export class SignatureNeeded extends PurserError {
  readonly text: string;

  constructor(text: string) {
    super("INTERNAL", "The message is not signed yet.", "Repeat the call.");
    this.text = text;
  }
}

/** The decoder forgives missing bytes, so what it reads must encode back to how the bytes begin. */
function beginsWithMessage(bytes: Uint8Array): boolean {
  const message = getCompiledTransactionMessageDecoder().decode(bytes);
  const encoded = Uint8Array.from(getCompiledTransactionMessageEncoder().encode(message));
  const { header, staticAccounts } = message;
  const hasSigners = header.numSignerAccounts > 0 && header.numSignerAccounts <= staticAccounts.length;
  return hasSigners && Buffer.from(encoded).equals(bytes.subarray(0, encoded.length));
}

const SPELLINGS: ((text: string) => Uint8Array)[] = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(/^[\w+/=\s-]+$/.test(text) && !text.includes(" ") ? text : "", "base64"),
  (text) => Buffer.from(text.trim().replace(/^0x/, ""), "hex"),
  (text) => base58.decode(text.trim()),
];

const MESSAGE_IN: ((bytes: Uint8Array) => Uint8Array)[] = [
  (bytes) => bytes,
  (bytes) => Uint8Array.from(getTransactionDecoder().decode(bytes).messageBytes),
];

function couldBeTransaction(text: string, wallet: string): boolean {
  // In every version, a message that needs the wallet's signature holds the wallet's key.
  if (Buffer.from(text).includes(Buffer.from(base58.decode(wallet)))) return true;
  return SPELLINGS.some((decode) =>
    MESSAGE_IN.some((messageIn) => {
      try {
        return beginsWithMessage(messageIn(decode(text)));
      } catch {
        return false;
      }
    }),
  );
}

function refuse(cause: string, remedy: string): never {
  throw new PurserError("INVALID_INPUT", `The message ${cause}.`, remedy);
}

/** Only text that the owner can read whole, and whose signature cannot be a transaction's. */
export function assertSignableText(text: string, { address, signsOnlyTransactions }: Signer): void {
  if (signsOnlyTransactions) {
    const problem = "This wallet's signer is given only whole transactions, so it cannot sign a message.";
    throw new PurserError("UNSUPPORTED", problem, "Use a stored wallet, a plain key, Vault or AWS KMS for this.");
  }
  if (Buffer.byteLength(text) > MOST_BYTES) refuse(`has more than ${MOST_BYTES} bytes`, "Ask for a shorter one.");
  if (couldBeTransaction(text, address))
    refuse("could be a transaction", "Only send_transaction signs one, after it has been checked.");
  const spaced = text.replace(/[\t\r\n\p{Zs}]+/gu, " ");
  if (visibleLine(spaced) !== spaced)
    refuse("has control or invisible characters", "Only text that a person can read is signed.");
}

export function messageReasons({ message }: Plan, network: Network): Reason[] {
  if (!message || !holdsRealMoney(network)) return [];
  return [{ kind: "message-signature", digest: createHash("sha256").update(message).digest("hex") }];
}

/** The signature, in base58. Nobody is shown it until the journal has its operation. */
export async function signText({ services: { signer, settings }, context }: SpendCall, text: string): Promise<string> {
  const bytes = Buffer.from(text);
  const signature = await askSigner(signer, bytes, signingTime(settings.waitMs, 1), context.signal);
  if (!isSignedBy(signer.address, bytes, signature)) throw wrongSignature(signer.address);
  return base58.encode(signature);
}
