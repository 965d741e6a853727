import { getTokenGroupMemberState, getTokenGroupState } from "@solana/spl-token";
import { describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { formatSol } from "../../src/core/amounts.ts";
import { serveLoopback } from "../support/loopback.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { runExamples } from "../support/purser.ts";
import { readMetadata, readMint, strictPolicy } from "../tokens/support.ts";
import { metaplexData, placeClassicNft } from "./support.ts";

describe.each(NODES)("NFTs on %s", async (name) => {
  const node = await openNode(name);

  test("an NFT is one of a kind, can be sent and burnt, and its URI is never fetched", async () => {
    let fetches = 0;
    const uri = await serveLoopback((_request, response) => response.end(String(++fetches)));
    const [purser, friend] = [await node.start(), await node.start()];
    const { mint, rent } = await purser.call("create_nft", { name: "Beacon", symbol: "BCN", uri });
    expect(await readMint(node, mint)).toMatchObject({
      supply: 1n,
      decimals: 0,
      mintAuthority: null,
      freezeAuthority: null,
    });
    expect(await readMetadata(node, mint)).toMatchObject({ name: "Beacon", symbol: "BCN", uri });
    expect(formatSol(100n * SOL - 5000n - (await node.lamports(purser.address)))).toBe(rent);
    expect(await purser.call("list_nfts")).toMatchObject({
      nfts: [{ address: mint, name: "Beacon", standard: "token-2022", collection: null }],
      includesCompressed: false,
      note: expect.stringMatching(/^Compressed NFTs are not shown: this node has no DAS/),
    });

    await purser.call("transfer", { token: mint, amount: "1", to: friend.address });
    expect(await purser.call("get_nft", { address: mint })).toMatchObject({ owner: friend.address, uri, burnt: false });
    expect((await purser.call("list_nfts")).nfts).toEqual([]);
    await friend.call("burn_tokens", { token: mint, amount: "1" });
    expect(await purser.call("get_nft", { address: mint })).toMatchObject({ owner: null, burnt: true });
    expect(fetches).toBe(0);
  });

  test("the built server, whose bundle has other codecs, writes and reads metadata and collections", async () => {
    const [purser, heir] = [await node.start({}, { spawn: true }), newAddress()];
    const { mint: collection } = await purser.call("create_nft", { name: "Café ☕", isCollection: true });
    const { mint } = await purser.call("create_nft", { name: "One", symbol: "I", collection });
    await purser.call("update_token_metadata", { token: mint, name: "Über", uri: "https://example.org/1.json" });
    await purser.call("set_token_authority", { token: mint, authority: "metadata", newAuthority: heir });
    const expected = { name: "Über", symbol: "I", uri: "https://example.org/1.json" };
    expect(await readMetadata(node, mint)).toMatchObject(expected);
    expect(await purser.call("get_nft", { address: mint })).toMatchObject({
      ...expected,
      collection,
      updateAuthority: heir,
    });
    expect(await purser.call("get_nft", { address: collection })).toMatchObject({ name: "Café ☕", members: 1 });
  });

  test("a programmable NFT is shown as one, and only another NFT as frozen", async () => {
    const purser = await node.start();
    const [ruled, frozen, account] = [newAddress(), newAddress(), newAddress()];
    const metadata = metaplexData(ruled, { name: "Ruled", standard: 4 });
    placeClassicNft(node, purser.address, ruled, metadata, { frozen: true, account });
    placeClassicNft(node, purser.address, frozen, metaplexData(frozen, { name: "Still" }), { frozen: true });

    const shown = await Promise.all([
      purser.text("get_nft", { address: ruled }),
      purser.text("get_balance", { token: ruled }),
      purser.text("inspect_address", { address: account }),
      purser.text("inspect_address", { address: ruled }),
    ]);
    for (const text of shown) {
      expect(text).toContain("programmable NFT");
      expect(text).not.toMatch(/frozen/i);
    }
    for (const [tool, input] of [["transfer", { to: newAddress() }], ["burn_tokens"]])
      expect(await purser.refusal(tool, { token: ruled, amount: "1", ...input })).toContain("PURSER_SANDBOX_FORK");
    const { holdings } = await purser.call("get_portfolio");
    const noteOf = (mint) => holdings.find(({ token }) => token === mint).note;
    expect([ruled, frozen].map(noteOf)).toEqual(["programmable NFT", "1 frozen"]);
    expect((await purser.call("list_nfts")).nfts.map((nft) => nft.programmable)).toEqual([true, undefined]);
    expect((await purser.call("get_nft", { address: frozen })).frozen).toBe(true);
  });

  test("members join a collection under a recipients list, while the wallet is its authority", async () => {
    const [purser, stranger] = [await node.start(), await node.start()];
    purser.setPolicy(strictPolicy());
    const { mint: collection } = await purser.call("create_nft", { name: "Lights", isCollection: true });
    const longest = { name: "n".repeat(64), symbol: "s".repeat(16), uri: `https://${"u".repeat(292)}` };
    const { mint } = await purser.call("create_nft", { ...longest, collection });
    expect(getTokenGroupState(await readMint(node, collection)).size).toBe(1n);
    expect(String(getTokenGroupMemberState(await readMint(node, mint)).group)).toBe(collection);
    expect(await purser.call("list_nfts", { collection })).toMatchObject({ totalNfts: 1, nfts: [{ address: mint }] });
    expect(await purser.call("get_nft", { address: collection })).toMatchObject({ members: 1, owner: purser.address });
    await purser.call("update_token_metadata", { token: mint, name: "Light 1" });
    expect(await purser.call("get_nft", { address: mint })).toMatchObject({ name: "Light 1", collection });

    expect(await purser.refusal("create_nft", { name: "X", collection: mint })).toMatch(/not a Token-2022 collection/);
    expect(await stranger.refusal("create_nft", { name: "X", collection })).toMatch(/collection authority of/);
    purser.setPolicy(strictPolicy({ overLimit: "ask" }));
    const close = { token: collection, authority: "collection", revoke: true };
    await decideAsOwner(purser, (await purser.call("set_token_authority", close)).operationId);
    await purser.call("set_token_authority", close);
    expect(await purser.refusal("create_nft", { name: "X", collection })).toMatch(/has no collection authority/);
  });

  test("Metaplex NFTs are read, a merely claimed collection is not believed, and fungibles are left out", async () => {
    const purser = await node.start();
    const collection = newAddress();
    const place = (fields, mint = newAddress()) =>
      placeClassicNft(node, purser.address, mint, fields && metaplexData(mint, { collection, ...fields }));
    const [real, fake, bare] = [
      place({ name: "Real", verified: true }),
      place({ name: "Fake\n»\u202e!", verified: false }),
      place(),
    ];
    const fungible = await createMint(node, node.newWallet());
    await fungible.give(purser.address, 1n);

    expect((await purser.call("list_nfts")).nfts).toMatchObject([
      { address: real, standard: "metaplex", collection },
      { address: bare, standard: "none" },
      { address: fake, name: 'Fake "!', collection: null },
    ]);
    expect(await purser.text("list_nfts")).toContain('«Fake "!»');
    expect(await purser.call("get_nft", { address: fake })).toMatchObject({
      collection: null,
      unverifiedCollection: collection,
    });
    expect(await purser.refusal("get_nft", { address: fungible.address })).toMatch(/fungible/);
    expect(await purser.refusal("get_nft", { address: newAddress() })).toMatch(/^NOT_FOUND.*Compressed NFTs/);
  });

  test("their examples run", async () => {
    const purser = await node.start();
    const { mint } = await purser.call("create_nft", { name: "Examples", isCollection: true });
    await runExamples(purser, ["create_nft", "list_nfts", "get_nft"], { [EXAMPLE.nft]: mint });
  });
});
