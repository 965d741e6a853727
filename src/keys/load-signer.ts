import type { KeySource } from "../core/key-settings.ts";
import type { HostedSigner } from "../core/signer-settings.ts";
import type { Signer } from "../spend/signer.ts";
import { loadPlainKey } from "./plain-key.ts";

/** Asks the service for the wallet's address. */
async function openHosted(settings: HostedSigner): Promise<Signer> {
  switch (settings.service) {
    case "vault":
      return (await import("./hosted/vault.ts")).openVault(settings);
    case "turnkey":
      return (await import("./hosted/turnkey.ts")).openTurnkey(settings);
    case "privy":
      return (await import("./hosted/privy.ts")).openPrivy(settings);
    case "aws-kms":
      return (await import("./hosted/aws-kms.ts")).openKms(settings);
  }
}

/** The signer that the settings name. Each kind's code loads only when it is chosen. */
export async function loadSigner(key: KeySource): Promise<Signer | undefined> {
  if (key.hosted) return openHosted(key.hosted);
  if (!key.wallet) return (await loadPlainKey(key))?.signer;
  const [{ readWallet }, { storedSigner }] = await Promise.all([
    import("./wallet-store.ts"),
    import("./stored-signer.ts"),
  ]);
  return storedSigner(readWallet(key.wallet.home, key.wallet.name), key.passphraseFile);
}
