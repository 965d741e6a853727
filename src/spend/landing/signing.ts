import { base58 } from "@scure/base";
import { getTransactionDecoder } from "@solana/transactions";
import { within, withWait } from "../../core/deadline.ts";
import { isSignedBy } from "../../core/ed25519.ts";
import { messageOf, PurserError } from "../../core/errors.ts";
import { cleanText } from "../../core/untrusted.ts";
import type { Signer } from "../signer.ts";

/** A blockhash lasts little longer. */
const LONGEST_MS = 30_000;
const SHORTEST_MS = 2000;
const SIGNATURE_BYTES = 64;

/** For one transaction, short of the call's wait, so that it can say why it failed. A longer run may outlast its call. */
export const signingTime = (waitMs: number, transactions: number): number =>
  transactions > 1 ? LONGEST_MS : Math.max(SHORTEST_MS, Math.min(LONGEST_MS, waitMs * 0.75));

export function wrongSignature(address: string): PurserError {
  return new PurserError(
    "INVALID_SETTING",
    `The signature made for ${address} is not that address's Ed25519 signature of what it was asked to sign.`,
    "Check that the signer holds the key of that address, and signs the very bytes that it is given.",
  );
}

/** A signer that ignores its signal is given up on all the same, and what it returns later is dropped. */
export function askSigner(signer: Signer, message: Uint8Array, ms: number, stop: AbortSignal): Promise<Uint8Array> {
  return withWait(ms, stop, async (wait) => {
    const { signal } = wait;
    // A copy with a buffer of its own: a signer may change it, or sign the whole buffer behind a view.
    const signing = async (): Promise<unknown> => signer.sign(Uint8Array.from(message), { signal });
    const signature = await within(signing(), wait).catch((error: unknown) => {
      if (stop.aborted || (error instanceof PurserError && !signal.aborted)) throw error;
      const what = signal.aborted
        ? `gave no answer within ${ms / 1000} s`
        : `failed (${cleanText(messageOf(error), 200)})`;
      throw new PurserError("UPSTREAM_UNAVAILABLE", `The signer ${what}.`, "Check the signer, and repeat the call.");
    });
    if (!ArrayBuffer.isView(signature) || signature.byteLength !== SIGNATURE_BYTES)
      throw wrongSignature(signer.address);
    return new Uint8Array(signature.buffer, signature.byteOffset, SIGNATURE_BYTES).slice();
  });
}

/**
 * A transaction's signatures by address, in base58, once each is checked. Only `yetToSign` may lack one.
 * The chain drops a wrongly signed transaction without a word, which would leave it pending until it expired.
 */
export function checkedSignatures(wire: Uint8Array, yetToSign?: string): Map<string, string> {
  const { messageBytes, signatures } = getTransactionDecoder().decode(wire);
  const checked = new Map<string, string>();
  for (const [address, signature] of Object.entries(signatures)) {
    if (address === yetToSign) continue;
    if (!signature || !isSignedBy(address, Uint8Array.from(messageBytes), signature)) throw wrongSignature(address);
    checked.set(address, base58.encode(signature));
  }
  return checked;
}
