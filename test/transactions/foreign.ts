import { PublicKey, SystemProgram, TransactionMessage, VersionedTransaction } from "@solana/web3.js";

export const pay = (from, to, lamports) =>
  SystemProgram.transfer({ fromPubkey: new PublicKey(from), toPubkey: new PublicKey(to), lamports });

/** A transaction as an app would hand it over: base64, signed by `signers` alone. */
export async function build(node, payer, instructions, { signers = [], tables, blockhash } = {}) {
  const recentBlockhash =
    blockhash ?? (await node.rpc("getLatestBlockhash", { commitment: "confirmed" })).value.blockhash;
  const message = new TransactionMessage({ payerKey: new PublicKey(payer), recentBlockhash, instructions });
  const transaction = new VersionedTransaction(
    tables ? message.compileToV0Message(tables) : message.compileToLegacyMessage(),
  );
  transaction.sign(signers);
  return Buffer.from(transaction.serialize()).toString("base64");
}
