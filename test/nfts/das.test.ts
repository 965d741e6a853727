import { expect, test } from "vitest";
import { newAddress, openNode } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";
import { metaplexData, placeClassicNft, serveAssets } from "./support.ts";

const node = await openNode("sandbox");
const uri = "https://example.org/1.json";

async function start(settings) {
  const relay = await startRelay(node);
  const purser = await node.start({ RPC_URL: relay.url, ...settings });
  const mint = newAddress();
  placeClassicNft(node, purser.address, mint, metaplexData(mint, { name: "On chain", uri }));
  const asset = (name, fields = {}, metadata = {}) => ({
    id: newAddress(),
    interface: "V1_NFT",
    content: { json_uri: uri, metadata: { name, ...metadata }, links: { image: "https://example.org/1.png" } },
    compression: { compressed: true },
    ownership: { owner: purser.address },
    ...fields,
  });
  return { relay, purser, mint, asset };
}

test("the index adds compressed assets, and Core ones that the node will not search for; for the rest the accounts decide", async () => {
  const { relay, purser, mint, asset } = await start();
  const collection = newAddress();
  const attributes = [{ trait_type: "Height", value: 31 }, { value: {} }];
  const assets = [
    asset("Leaf", { grouping: [{ group_key: "collection", group_value: collection }] }),
    asset("Claim", { grouping: [{ group_key: "collection", group_value: collection, verified: false }] }),
    asset("Plain", { interface: "MplCoreAsset", compression: null }),
    asset("Stale name", { id: mint, compression: null }, { description: `Tall\n${"x".repeat(900)}`, attributes }),
    asset("Sold since", { compression: null }),
    asset("Gone", { burnt: true }),
    asset("Broken", { id: 7 }),
  ];
  serveAssets(relay, assets);
  expect((await purser.call("list_nfts")).nfts.map(({ name }) => name)).toEqual(["On chain", "Leaf", "Claim"]);
  const { fault } = relay;
  relay.fault = (request) =>
    request.method === "getProgramAccounts" ? { error: { code: -32010, message: "Not indexed" } } : fault(request);
  const listed = await purser.call("list_nfts");
  expect([listed.includesCompressed, listed.note]).toEqual([true, undefined]);
  expect(listed.nfts.map((nft) => [nft.name, nft.standard, nft.collection])).toEqual([
    ["On chain", "metaplex", null],
    ["Plain", "core", null],
    ["Leaf", "compressed", collection],
    ["Claim", "compressed", null],
  ]);

  expect(await purser.call("get_nft", { address: assets[0].id })).toMatchObject({
    name: "Leaf",
    owner: purser.address,
  });
  expect(await purser.call("get_nft", { address: mint })).toMatchObject({
    name: "On chain",
    description: expect.stringMatching(/^Tall x{294}…$/),
    attributes: [{ trait: "Height", value: "31" }],
  });
  expect(await purser.refusal("get_nft", { address: newAddress() })).not.toMatch(/not shown/);
});

test("every page is read, and rows are paged in a stable order", async () => {
  const { relay, purser, asset } = await start();
  serveAssets(
    relay,
    Array.from({ length: 1001 }, (_, index) => asset(`Leaf ${1001 - index}`, { id: `leaf${index}` })),
  );
  expect(await purser.call("list_nfts")).toMatchObject({ totalNfts: 1002, nextOffset: 20, nfts: { length: 20 } });
  expect(relay.count("getAssetsByOwner")).toBe(2);
  const last = await purser.call("list_nfts", { offset: 1000 });
  expect([last.nfts.map(({ name }) => name), last.nextOffset]).toEqual([["Leaf 1000", "Leaf 1001"], undefined]);
});

test.each([
  ["is denied", { status: 403, text: "" }, /not shown: this node has no DAS API/],
  ["changes its format", { result: { items: [{ asset: 1 }] } }],
  ["hangs", "hang"],
])(
  "when the index %s, the accounts still show, and the gap is stated",
  async (_name, answer, note = /not shown: the node's DAS API gave no usable answer/) => {
    const { relay, purser, mint } = await start({ PURSER_WAIT_SECONDS: "6" });
    relay.fault = ({ method }) => (method === "getAssetsByOwner" ? answer : undefined);
    expect(await purser.call("list_nfts")).toMatchObject({
      nfts: [{ address: mint }],
      includesCompressed: false,
      note: expect.stringMatching(note),
    });
  },
);

test("a node that will not name a holder leaves the owner unknown, and says so", async () => {
  const { relay, purser } = await start();
  const address = placeClassicNft(node, newAddress(), newAddress());
  relay.fault = ({ method }) => (method === "getTokenLargestAccounts" ? { status: 429, text: "" } : undefined);
  expect(await purser.call("get_nft", { address })).toMatchObject({
    owner: null,
    note: expect.stringMatching(/who holds/),
  });
});
