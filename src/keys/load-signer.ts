import type { KeySource } from "../core/key-settings.ts";
import type { Signer } from "../spend/signer.ts";
import { loadPlainKey } from "./plain-key.ts";

/** The signer that the settings name. Each kind's code loads only when it is chosen. */
export async function loadSigner(key: KeySource): Promise<Signer | undefined> {
  if (!key.wallet) return (await loadPlainKey(key))?.signer;
  const [{ readWallet }, { storedSigner }] = await Promise.all([
    import("./wallet-store.ts"),
    import("./stored-signer.ts"),
  ]);
  return storedSigner(readWallet(key.wallet.home, key.wallet.name), key.passphraseFile);
}
