import { readFileSync } from "node:fs";
import { base58 } from "@scure/base";
import { expect, test } from "vitest";
import { placeClassicNft, serveAssets } from "../nfts/support.ts";
import { openNode } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";

const sample = (path) => JSON.parse(readFileSync(`../shared/services/samples/${path}.json`, "utf8"));
const dataOf = ({ account }) => Buffer.from(account.data[0], "base64");

const node = await openNode("sandbox");
const relay = await startRelay(node);
const purser = await node.start({ RPC_URL: relay.url });
const [nft, usdc] = [sample("das/get-asset-nft"), sample("das/get-asset-usdc")];
const { owner } = nft.ownership;
const expected = {
  name: "Mad Lads #9964",
  symbol: "MAD",
  uri: nft.content.json_uri,
  collection: nft.grouping[0].group_value,
  updateAuthority: nft.authorities[0].address,
  mutable: true,
  owner,
};

test("a recorded asset reads the same from the index alone as from its recorded metadata account", async () => {
  // No compressed asset was recorded, and only such a one is taken on the index's word.
  serveAssets(relay, [{ ...nft, compression: { ...nft.compression, compressed: true } }]);
  expect(await purser.call("get_nft", { address: nft.id })).toMatchObject({ ...expected, frozen: true });

  serveAssets(relay, [nft]);
  placeClassicNft(node, owner, nft.id, dataOf(sample("solana/accounts/metadata-nft")));
  expect(await purser.call("get_nft", { address: nft.id })).toMatchObject({ ...expected, standard: "metaplex" });
  expect(await purser.call("list_nfts", { owner })).toMatchObject({ totalNfts: 1, includesCompressed: true });
});

test("USDC is not an NFT, though the index knows it", async () => {
  const mint = sample("solana/accounts/mint-usdc");
  node.setAccount(mint.pubkey, { ...mint.account, data: dataOf(mint) });
  serveAssets(relay, [usdc]);
  expect(await purser.refusal("get_nft", { address: usdc.id })).toMatch(/fungible/);
});

test("a recorded stake account is listed with its exact balance", async () => {
  const stake = sample("solana/accounts/stake-delegated");
  const data = dataOf(stake);
  node.setAccount(stake.pubkey, { ...stake.account, data });
  const { stakes } = await purser.call("list_stakes", { owner: base58.encode(data.subarray(44, 76)) });
  expect(stakes).toMatchObject([
    { stakeAccount: stake.pubkey, balance: "1000.00228288", staked: "1000", state: "active" },
  ]);
});
