import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { z } from "zod";
import { isAddress } from "../core/address.ts";
import { PurserError } from "../core/errors.ts";
import { addKeychainSecret, readKeychainSecret } from "./keychain.ts";
import { keyFromPassphrase } from "./passphrase.ts";
import type { PlainKey, WalletSecret } from "./plain-key.ts";

export const WALLET_VERSION = 1;
const CIPHER = "aes-256-gcm";
const TAG = { authTagLength: 16 };

const protectionSchema = z.discriminatedUnion("by", [
  z.object({ by: z.literal("keychain"), account: z.string() }),
  z.object({ by: z.literal("passphrase"), salt: z.base64() }),
]);

export const walletSchema = z.object({
  version: z.literal(WALLET_VERSION),
  address: z.string().refine(isAddress),
  protection: protectionSchema,
  nonce: z.base64(),
  ciphertext: z.base64(),
  tag: z.base64(),
});

export type EncryptedWallet = z.output<typeof walletSchema>;
type Protection = EncryptedWallet["protection"];

const bytes = (base64: string): Buffer => Buffer.from(base64, "base64");

/** The address can be read without the secret, and is authenticated with it. */
const associatedData = (address: string): Buffer => Buffer.from(`purser wallet ${WALLET_VERSION} ${address}`);

function encryptionKey(protection: Protection, passphraseFile: string | undefined): Promise<Buffer> {
  return protection.by === "keychain"
    ? readKeychainSecret(protection.account)
    : keyFromPassphrase(passphraseFile, bytes(protection.salt));
}

export async function encryptWallet(
  { secret, signer: { address } }: PlainKey,
  passphraseFile: string | undefined,
): Promise<EncryptedWallet> {
  const protection: Protection = passphraseFile
    ? { by: "passphrase", salt: randomBytes(16).toString("base64") }
    : { by: "keychain", account: await addKeychainSecret() };
  const nonce = randomBytes(12);
  // The key is read back from the keychain, so no wallet rests on a secret that was not kept.
  const cipher = createCipheriv(CIPHER, await encryptionKey(protection, passphraseFile), nonce, TAG);
  cipher.setAAD(associatedData(address));
  const ciphertext = Buffer.concat([cipher.update(JSON.stringify(secret)), cipher.final()]);
  return {
    version: WALLET_VERSION,
    address,
    protection,
    nonce: nonce.toString("base64"),
    ciphertext: ciphertext.toString("base64"),
    tag: cipher.getAuthTag().toString("base64"),
  };
}

export async function decryptWallet(
  wallet: EncryptedWallet,
  passphraseFile: string | undefined,
): Promise<WalletSecret> {
  const key = await encryptionKey(wallet.protection, passphraseFile);
  try {
    const decipher = createDecipheriv(CIPHER, key, bytes(wallet.nonce), TAG);
    decipher.setAAD(associatedData(wallet.address)).setAuthTag(bytes(wallet.tag));
    return JSON.parse(Buffer.concat([decipher.update(bytes(wallet.ciphertext)), decipher.final()]).toString());
  } catch {
    const secret = wallet.protection.by === "keychain" ? "keychain's secret" : "passphrase in PURSER_PASSPHRASE_FILE";
    throw new PurserError(
      "INVALID_SETTING",
      `The wallet does not open: the ${secret} is wrong, or the wallet's file was changed.`,
      "Put the right one back, or import the wallet's backup with purser wallet import.",
    );
  }
}
