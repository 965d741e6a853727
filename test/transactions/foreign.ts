import { createHash } from "node:crypto";
import { Keypair, PublicKey, SystemProgram, TransactionMessage, VersionedTransaction } from "@solana/web3.js";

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

const GROUP_ORDER = 2n ** 252n + 27742317777372353535851937790883648493n;
const sha512 = (...parts) => createHash("sha512").update(Buffer.concat(parts)).digest();
const numberOf = (bytes) => BigInt(`0x${Buffer.from(bytes).reverse().toString("hex")}`);
const scalarOf = ({ secretKey }) =>
  (numberOf(sha512(secretKey.subarray(0, 32)).subarray(0, 32)) & (2n ** 254n - 8n)) | (2n ** 254n);

/** The same transaction under another valid signature of its fee payer's: Ed25519 with a random nonce. */
export function signedAnew(wire, payer) {
  const [transaction, nonce] = [VersionedTransaction.deserialize(Buffer.from(wire, "base64")), Keypair.generate()];
  const point = nonce.publicKey.toBytes();
  const challenge = numberOf(sha512(point, payer.publicKey.toBytes(), transaction.message.serialize()));
  const proof = (scalarOf(nonce) + challenge * scalarOf(payer)) % GROUP_ORDER;
  transaction.signatures[0] = Buffer.concat([
    point,
    Buffer.from(proof.toString(16).padStart(64, "0"), "hex").reverse(),
  ]);
  return Buffer.from(transaction.serialize()).toString("base64");
}
