import { ACCOUNT_SIZE, MINT_SIZE, TOKEN_PROGRAM_ID } from "@solana/spl-token";
import { PublicKey } from "@solana/web3.js";
import { newAddress } from "../support/nodes.ts";

const METAPLEX = new PublicKey("metaqbxxUerdq28cj1RbAWkYQm3ybzjb6a8bt518x1s");
const lamports = 10_000_000;
const bytesOf = (address) => new PublicKey(address).toBuffer();

/** No Metaplex program runs here, so this places a classic NFT's accounts. `metadata` is its Metaplex account's data. */
export function placeClassicNft(node, owner, mint, metadata, { frozen = false, account = newAddress() } = {}) {
  const [mintData, held] = [Buffer.alloc(MINT_SIZE), Buffer.alloc(ACCOUNT_SIZE)];
  // A supply of one, an amount of one, and both initialised.
  mintData[36] = mintData[45] = held[64] = held[108] = 1;
  if (frozen) held[108] = 2;
  held.set([...bytesOf(mint), ...bytesOf(owner)]);
  node.setAccount(mint, { lamports, owner: TOKEN_PROGRAM_ID, data: mintData });
  node.setAccount(account, { lamports, owner: TOKEN_PROGRAM_ID, data: held });
  const [address] = PublicKey.findProgramAddressSync(
    [Buffer.from("metadata"), METAPLEX.toBuffer(), bytesOf(mint)],
    METAPLEX,
  );
  if (metadata) node.setAccount(address, { lamports, owner: METAPLEX, data: metadata });
  return mint;
}

export function metaplexData(mint, { name, uri = "", collection, verified, standard }) {
  const text = (value) => [Buffer.from(Uint32Array.of(Buffer.byteLength(value)).buffer), Buffer.from(value)];
  const royaltyAndFlags = Buffer.of(0, 0, 0, 0, 1, 0, ...(standard ? [1, standard] : [0]));
  const membership = collection ? [Buffer.of(1, Number(verified)), bytesOf(collection)] : [];
  const texts = [name, "SYM", uri].flatMap(text);
  return Buffer.concat([Buffer.of(4), bytesOf(newAddress()), bytesOf(mint), ...texts, royaltyAndFlags, ...membership]);
}

/** Makes a relay answer the DAS methods from these assets. */
export function serveAssets(relay, assets) {
  relay.fault = ({ method, params }) => {
    if (method === "getAsset") {
      const result = assets.find(({ id }) => id === params.id);
      return result
        ? { result }
        : { error: { code: -32000, message: "Database Error: RecordNotFound Error: Asset Not Found" } };
    }
    if (method !== "getAssetsByOwner") return undefined;
    const { ownerAddress, page, limit } = params;
    const items = assets
      .filter(({ ownership }) => ownership.owner === ownerAddress)
      .slice((page - 1) * limit, page * limit);
    return { result: { total: items.length, limit, page, items } };
  };
}
