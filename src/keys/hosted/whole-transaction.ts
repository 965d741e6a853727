import { VersionedMessage, VersionedTransaction } from "@solana/web3.js";

/**
 * For a service that takes whole transactions, so that its own policies can read them. Only the wallet's signature
 * is taken from its answer, and the spend path checks that against the message that it asked for.
 */
export async function signAsTransaction(
  address: string,
  message: Uint8Array,
  sign: (unsigned: Buffer) => Promise<Uint8Array>,
): Promise<Uint8Array> {
  const unsigned = new VersionedTransaction(VersionedMessage.deserialize(message));
  const place = unsigned.message.staticAccountKeys.findIndex((key) => key.toBase58() === address);
  const signed = VersionedTransaction.deserialize(await sign(Buffer.from(unsigned.serialize())));
  return signed.signatures[place] ?? new Uint8Array();
}
