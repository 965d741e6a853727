import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { generateSigner } from "@metaplex-foundation/umi";
import { Keypair, PublicKey, SystemProgram } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { formatSol } from "../../src/core/amounts.ts";
import { NODES, newAddress, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { newHome, tempFolder } from "../support/purser.ts";
import { readMint, strictPolicy } from "../tokens/support.ts";
import { findProgram } from "./binary.ts";
import { classic, core, makers, openMetaplexNode, readAsset, readCollection, readMetadata } from "./metaplex-setup.ts";

const programs = ["Token Metadata", "Core"].map(findProgram);
const [uri, image] = ["https://example.org/1.json", "https://example.org/1.png"];

describe.each(programs.every(Boolean) ? NODES : [])("Metaplex on %s", async (name) => {
  const node = await openMetaplexNode(name, programs);
  const start = (settings, options) => node.start({ PURSER_HOME: newHome(), RPC_URL: node.url, ...settings }, options);
  const stranger = makers(node, node.newWallet());
  const allowing = (token, to) =>
    strictPolicy({ limits: { SOL: { perDay: "0.1" }, [token]: { perDay: "1" } }, recipients: [to] });
  async function approved(purser, tool, input) {
    const asked = await purser.call(tool, input);
    expect(asked.status).toBe("needs_approval");
    await decideAsOwner(purser, asked.operationId);
    const done = await purser.call(tool, input);
    expect(done).toMatchObject({ status: "confirmed" });
    return [asked, done];
  }

  test("the built server launches a classic token under a recipients list, edits it and locks it", async () => {
    const purser = await start({}, { spawn: true });
    purser.setPolicy(strictPolicy({ overLimit: "ask" }));
    const terms = {
      name: "Café ☕",
      symbol: "CAF",
      uri,
      initialSupply: "1000.5",
      mintable: false,
      standard: "metaplex",
    };
    const { mint: token, rent, fee } = await purser.call("create_token", terms);
    expect(`${(await node.account(token)).owner}`).toMatch(/^Tokenkeg/);
    expect(await readMint(node, token)).toMatchObject({ supply: 1_000_500_000_000n, mintAuthority: null });
    expect(await node.tokens(purser.address, token)).toBe(1_000_500_000_000n);
    expect(await readMetadata(node, token)).toMatchObject({ name: "Café ☕", symbol: "CAF", uri, isMutable: true });
    expect(formatSol(100n * SOL - BigInt(Math.round(fee * 1e9)) - (await node.lamports(purser.address)))).toBe(rent);
    expect(await purser.call("inspect_address", { address: token })).toMatchObject({ uri });

    await purser.call("update_token_metadata", { token, name: "Harbour" });
    expect(await purser.refusal("update_token_metadata", { token, symbol: "ELEVENBYTES" })).toContain("at most 10");
    await approved(purser, "set_token_authority", { token, authority: "metadata", revoke: true });
    expect(await readMetadata(node, token)).toMatchObject({ name: "Harbour", symbol: "CAF", uri, isMutable: false });
    expect(await purser.refusal("update_token_metadata", { token, name: "X" })).toContain("locked for ever");
  });

  test("a Core collection and its member are made, edited, sent and burnt", async () => {
    const [purser, friend] = [await start({}, { spawn: true }), await start()];
    purser.setPolicy(strictPolicy());
    const { mint: collection } = await purser.call("create_nft", {
      name: "Lights",
      isCollection: true,
      standard: "core",
    });
    const terms = { name: "n".repeat(64), description: "d".repeat(290), image, collection, standard: "core" };
    const { mint: token } = await purser.call("create_nft", terms);
    expect(await readCollection(node, collection)).toMatchObject({ currentSize: 1, updateAuthority: purser.address });
    expect(await purser.call("get_nft", { address: token })).toMatchObject({ ...terms, owner: purser.address });
    expect(await purser.call("list_nfts", { collection })).toMatchObject({ totalNfts: 1, nfts: [{ address: token }] });
    expect((await purser.call("get_portfolio")).positions).toMatchObject([{ kind: "nft", address: token }]);
    expect(await friend.refusal("create_nft", { ...terms, name: "X" })).toContain("not this wallet");
    expect(await purser.refusal("create_nft", { name: "X", collection })).toContain("standard: core");
    await purser.call("update_token_metadata", { token, name: "One", uri });
    await purser.call("update_token_metadata", { token: collection, uri });
    expect(await readCollection(node, collection)).toMatchObject({ name: "Lights", uri });

    const send = { token, amount: "1", to: friend.address, memo: "A gift" };
    expect(await purser.refusal("transfer", { ...send, amount: "2" })).toContain("one of a kind");
    purser.setPolicy(allowing(token, newAddress()));
    expect(await purser.refusal("transfer", send)).toContain(friend.address);
    purser.setPolicy(allowing(token, friend.address));
    const { signature } = await purser.call("transfer", send);
    expect(await readAsset(node, token)).toMatchObject({ owner: friend.address, name: "One", uri });
    expect(await purser.text("explain_transaction", { signature })).toContain(`sent Core NFT ${token} to`);
    await purser.call("update_token_metadata", { token, name: "One, for a friend" });

    // Dust in the NFT's account must not stop its owner.
    const dust = { fromPubkey: friend.wallet.publicKey, toPubkey: new PublicKey(token), lamports: 7 };
    await node.send([SystemProgram.transfer(dust)], [friend.wallet]);
    friend.setPolicy(allowing(token, newAddress()));
    expect(await friend.call("burn_tokens", { token, amount: "all" })).toMatchObject({ status: "confirmed" });
    expect([await readAsset(node, token), (await readCollection(node, collection)).currentSize]).toEqual([
      undefined,
      0,
    ]);
    expect(await purser.call("get_nft", { address: token })).toMatchObject({ burnt: true, owner: null });

    purser.setPolicy(strictPolicy({ overLimit: "ask" }));
    await approved(purser, "set_token_authority", {
      token: collection,
      authority: "collection",
      newAuthority: friend.address,
    });
    expect((await readCollection(node, collection)).updateAuthority).toBe(friend.address);
  });

  test("a collection's own key can edit its members, so it does not follow from the operation's ID", async () => {
    const key = generateSigner(stranger.umi);
    await stranger.send(core.createCollection(stranger.umi, { collection: key, name: "Theirs", uri }));
    const asset = await stranger.asset({ collection: key.publicKey });
    const thief = makers(node, node.newWallet());
    await thief.send(core.updateV1(thief.umi, { asset, collection: key.publicKey, authority: key, newName: "Forged" }));
    expect((await readAsset(node, asset)).name).toBe("Forged");

    const purser = await start();
    purser.setPolicy({ limits: { SOL: { perOperation: "0.0001" } } });
    const terms = { name: "Ours", isCollection: true, standard: "core" };
    const [asked, { mint, operationId }] = await approved(purser, "create_nft", terms);
    const guess = Keypair.fromSeed(createHash("sha256").update(`core ${purser.address} ${operationId}`).digest());
    expect(mint).not.toBe(`${guess.publicKey}`);
    expect([asked.mint, (await readCollection(node, mint)).updateAuthority]).toEqual([undefined, purser.address]);
  });

  test("the Core NFT that the owner approves is the one made; it is locked, and burnt unasked", async () => {
    const purser = await start();
    purser.setPolicy({ limits: { SOL: { perOperation: "0.001" } } });
    const [asked, { mint: token }] = await approved(purser, "create_nft", { name: "A", uri, standard: "core" });
    expect(asked.mint).toBe(token);
    await approved(purser, "set_token_authority", { token, authority: "metadata", revoke: true });
    expect((await readAsset(node, token)).updateAuthority.type).toBe("None");
    const own = await makers(node, purser.wallet).asset();
    purser.setPolicy(allowing(own, newAddress()));
    expect(await purser.call("burn_tokens", { token: own, amount: "1" })).toMatchObject({ status: "confirmed" });
  });

  test("a collection's plugins bind its members, and an NFT's own wallet is not given away unasked", async () => {
    const [purser, to] = [await start(), newAddress()];
    const member = async (plugins) =>
      stranger.asset({ owner: purser.address, collection: await stranger.collection({ plugins }) });
    const [plain, taken, frozen, rich] = [
      await member([]),
      await member([{ type: "PermanentTransferDelegate" }]),
      await member([{ type: "PermanentFreezeDelegate", frozen: true }]),
      await member([]),
    ];
    node.fund(core.findAssetSignerPda(stranger.umi, { asset: rich })[0]);
    const { positions } = await purser.call("get_portfolio");
    const noteOf = (token) => positions.find(({ address }) => address === token).note;
    expect([noteOf(plain), noteOf(taken)]).toEqual([undefined, expect.stringContaining(stranger.address)]);
    for (const [token, why] of [
      [taken, stranger.address],
      [frozen, "is frozen"],
      [rich, "holds funds"],
    ]) {
      purser.setPolicy(allowing(token, to));
      expect(await purser.refusal("transfer", { token, amount: "1", to })).toContain(why);
    }
    purser.setPolicy(allowing(plain, to));
    await purser.call("transfer", { token: plain, amount: "1", to });
    expect((await readAsset(node, plain)).owner).toBe(to);
  });

  test("a programmable NFT is edited, sent, sent back and burnt, under a recipients list", async () => {
    const [purser, friend] = [await start(), await start()];
    const maker = makers(node, purser.wallet);
    const collection = await maker.programmable({ isCollection: true });
    const token = await maker.programmable({ collection: { key: collection, verified: false } });
    const metadata = classic.findMetadataPda(maker.umi, { mint: token });
    await maker.send(classic.verifyCollectionV1(maker.umi, { metadata, collectionMint: collection }));
    const before = await readMetadata(node, token);
    purser.setPolicy(allowing(token, friend.address));
    await purser.call("update_token_metadata", { token, name: "Ruled" });
    expect(await readMetadata(node, token)).toEqual({ ...before, name: "Ruled" });

    await purser.call("transfer", { token, amount: "1", to: friend.address });
    expect([await node.tokens(purser.address, token), await node.tokens(friend.address, token)]).toEqual([0n, 1n]);
    friend.setPolicy(allowing(token, purser.address));
    await friend.call("transfer", { token, amount: "all", to: purser.address });
    expect(await purser.refusal("burn_tokens", { token, amount: "1" })).toMatch(/limit/);
    purser.setPolicy(strictPolicy({ limits: { SOL: { perDay: "0.1" }, [token]: { perDay: "2" } } }));
    await purser.call("burn_tokens", { token, amount: "1" });
    expect([(await readMint(node, token)).supply, await readMetadata(node, token)]).toEqual([0n, undefined]);
  });

  test("a description that does not fit is written once, for the user to host", async () => {
    const folder = tempFolder();
    const purser = await start({ PURSER_FILES_DIR: folder });
    const document = { name: "Harbour", symbol: "HRB", description: "A long story. ".repeat(20).trim(), image };
    await purser.call("create_token", { ...document, standard: "metaplex", dryRun: true });
    const { mint, metadataFile } = await purser.call("create_token", { ...document, standard: "metaplex" });
    expect(readdirSync(folder)).toEqual([metadataFile]);
    expect(JSON.parse(readFileSync(join(folder, metadataFile), "utf8"))).toEqual(document);
    expect((await readMetadata(node, mint)).uri).toBe("");
  });
});
