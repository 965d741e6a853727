import * as core from "@metaplex-foundation/mpl-core";
import * as classic from "@metaplex-foundation/mpl-token-metadata";
import { createSignerFromKeypair, generateSigner, percentAmount, signerIdentity } from "@metaplex-foundation/umi";
import { createUmi } from "@metaplex-foundation/umi-bundle-defaults";
import { Keypair, PublicKey, Transaction, TransactionInstruction } from "@solana/web3.js";
import { openNode } from "../support/nodes.ts";

export { classic, core };

export async function openMetaplexNode(name, programs) {
  const node = await openNode(name);
  for (const program of programs) program.deploy(node);
  return node;
}

export const instructionsOf = (builder) =>
  builder.getInstructions().map(({ programId, keys, data }) => {
    const metas = keys.map((key) => ({ ...key, pubkey: new PublicKey(key.pubkey) }));
    return new TransactionInstruction({ programId: new PublicKey(programId), keys: metas, data: Buffer.from(data) });
  });

const keysOf = (signers) => signers.map(({ secretKey }) => Keypair.fromSecretKey(secretKey));

/** The makers' clients, acting as `wallet`. They only build; the test's node sends. */
export function makers(node, wallet) {
  const umi = createUmi(node.url).use(core.mplCore()).use(classic.mplTokenMetadata());
  const signer = createSignerFromKeypair(umi, { publicKey: `${wallet.publicKey}`, secretKey: wallet.secretKey });
  umi.use(signerIdentity(signer));
  const send = (builder) => node.send(instructionsOf(builder), keysOf(builder.getSigners(umi)));
  async function made(build) {
    const key = generateSigner(umi);
    await send(build(key));
    return key.publicKey;
  }
  const label = { name: "Made elsewhere", uri: "https://example.org/made.json" };
  return {
    umi,
    signer,
    send,
    address: signer.publicKey,
    collection: (terms) => made((collection) => core.createCollection(umi, { collection, ...label, ...terms })),
    asset: ({ collection, ...terms } = {}) =>
      made((asset) =>
        core.create(umi, { asset, ...label, ...terms, collection: collection && { publicKey: collection } }),
      ),
    programmable: (terms) =>
      made((mint) =>
        classic.createProgrammableNft(umi, { mint, ...label, sellerFeeBasisPoints: percentAmount(5), ...terms }),
      ),
    /** Arguments for send_transaction. All but `absent` have signed, and the first signer pays. */
    async built(builder, absent) {
      const signers = keysOf(builder.getSigners(umi));
      const { blockhash } = (await node.rpc("getLatestBlockhash")).value;
      const transaction = new Transaction({ feePayer: signers[0].publicKey, recentBlockhash: blockhash });
      transaction.add(...instructionsOf(builder));
      for (const key of signers) if (`${key.publicKey}` !== absent) transaction.partialSign(key);
      return { transaction: transaction.serialize({ requireAllSignatures: false }).toString("base64") };
    },
  };
}

async function read(node, address, deserialize) {
  const account = await node.account(address);
  return account?.data.length > 1 ? deserialize({ publicKey: address, data: new Uint8Array(account.data) }) : undefined;
}

/** As the makers' clients read them; undefined once burnt. */
export const readAsset = (node, address) => read(node, address, core.deserializeAssetV1);
export const readCollection = (node, address) => read(node, address, core.deserializeCollectionV1);
export const readMetadata = (node, mint) =>
  read(node, classic.findMetadataPda(createUmi(node.url), { mint })[0], classic.deserializeMetadata);
