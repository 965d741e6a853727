import type { Signer } from "../spend/signer.ts";
import { type PlainKey, parseKey } from "./plain-key.ts";
import { decryptWallet, type EncryptedWallet } from "./wallet-format.ts";

export async function unlockWallet(wallet: EncryptedWallet, passphraseFile: string | undefined): Promise<PlainKey> {
  const { key, derivationPath = "" } = await decryptWallet(wallet, passphraseFile);
  return parseKey("The wallet's key", key, derivationPath);
}

/** Unlocks at the first signature, so that neither a start nor a read waits for the keychain. */
export function storedSigner(wallet: EncryptedWallet, passphraseFile: string | undefined): Signer {
  let unlocking: Promise<PlainKey> | undefined;
  return {
    address: wallet.address,
    signsVersion1: true,
    async sign(message) {
      unlocking ??= unlockWallet(wallet, passphraseFile).catch((error: unknown) => {
        unlocking = undefined;
        throw error;
      });
      return (await unlocking).signer.sign(message);
    },
  };
}
