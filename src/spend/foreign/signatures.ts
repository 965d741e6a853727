import { base58 } from "@scure/base";
import {
  getCompiledTransactionMessageDecoder,
  getCompiledTransactionMessageEncoder,
} from "@solana/transaction-messages";
import { getTransactionDecoder, getTransactionEncoder, type Transaction } from "@solana/transactions";
import { isSignedBy } from "../../core/ed25519.ts";
import type { Sign } from "../signer.ts";
import type { Foreign } from "./read-foreign.ts";

export const messageBytesOf = (wire: Uint8Array): Uint8Array =>
  Uint8Array.from(getTransactionDecoder().decode(wire).messageBytes);

/**
 * A sentence for each signature, other than the wallet's, without which the chain would drop the transaction.
 * With `isHandedOver`, the fee payer's is yet to come.
 */
export function signatureFaults({ decoded, plain, unsigned }: Foreign, wallet: string, isHandedOver = false): string[] {
  const message = messageBytesOf(unsigned.wire);
  return plain.signers.flatMap((signer, index) => {
    const signature = decoded.signatures[index];
    if (signer === wallet || (isHandedOver && index === 0 && !signature)) return [];
    if (!signature) return `It also needs a signature from ${signer}.`;
    return isSignedBy(signer, message, base58.decode(signature)) ? [] : `The signature of ${signer} does not match it.`;
  });
}

/** Adds the wallet's signature. Nothing else changes unless `blockhash` differs from the transaction's own. */
export async function countersign(
  wire: Uint8Array,
  wallet: string,
  blockhash: string,
  sign: Sign,
): Promise<Uint8Array> {
  const { messageBytes, signatures } = getTransactionDecoder().decode(wire);
  const message = { ...getCompiledTransactionMessageDecoder().decode(messageBytes), lifetimeToken: blockhash };
  const bytes = Uint8Array.from(getCompiledTransactionMessageEncoder().encode(message));
  const signed = { messageBytes: bytes, signatures: { ...signatures, [wallet]: await sign(bytes) } };
  return Uint8Array.from(getTransactionEncoder().encode(signed as unknown as Transaction));
}
