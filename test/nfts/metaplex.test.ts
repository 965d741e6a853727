import { readdirSync, readFileSync } from "node:fs";
import { createNoopSigner } from "@metaplex-foundation/umi";
import { expect, test } from "vitest";
import * as ourCore from "../../src/tools/metaplex/core/instructions.ts";
import * as ours from "../../src/tools/metaplex/instructions.ts";
import { asMetadataAccount, METAPLEX_PROGRAM } from "../../src/tools/metaplex/token-metadata.ts";
import { associatedAddress } from "../../src/tools/token/token-accounts.ts";
import { replayWallet } from "../multisig/replay.ts";
import { classic, core, instructionsOf, makers } from "../programs/metaplex-setup.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { newHome, tempFolder } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { metaplexCalls, REPLAYS } from "./replay.ts";

const { steps } = JSON.parse(readFileSync(REPLAYS, "utf8"));
const node = await openNode("sandbox");
const { umi, signer, address: wallet } = makers(node, replayWallet());
const [address, collection, to, mint, ruleSet] = Array.from({ length: 5 }, newAddress);
const label = { name: "Café ☕", uri: "https://example.org/1.json" };

function expectSame(instruction, builder) {
  const plain = ({ programId, keys, data }) => [
    `${programId}`,
    keys.map(({ pubkey, ...roles }) => [`${pubkey}`, roles]),
    data.toString("hex"),
  ];
  expect(plain(instruction)).toEqual(plain(instructionsOf(builder)[0]));
}

test("Core's instructions are those of Metaplex's client", () => {
  const [key, asset] = [createNoopSigner(address), { kind: "asset", address, collection }];
  expectSame(
    ourCore.createAsset({ wallet, address, collection, ...label }),
    core.createV1(umi, { asset: key, collection, ...label, plugins: [] }),
  );
  expectSame(
    ourCore.createCollection({ wallet, address, ...label }),
    core.createCollectionV1(umi, { collection: key, ...label, plugins: [] }),
  );
  expectSame(
    ourCore.transferAsset(wallet, asset, to),
    core.transferV1(umi, { asset: address, collection, newOwner: to }),
  );
  expectSame(ourCore.burnAsset(wallet, asset), core.burnV1(umi, { asset: address, collection }));
  expectSame(
    ourCore.updateItem(wallet, asset, { name: label.name, heir: to }),
    core.updateV1(umi, {
      asset: address,
      collection,
      newName: label.name,
      newUpdateAuthority: core.baseUpdateAuthority("Address", [to]),
    }),
  );
  expectSame(
    ourCore.updateItem(wallet, { kind: "collection", address }, { uri: label.uri, heir: to }),
    core.updateCollectionV1(umi, { collection: address, newUri: label.uri, newUpdateAuthority: to }),
  );
});

test("Token Metadata's accounts and instructions are those of Metaplex's client, rule sets included", () => {
  const data = {
    ...label,
    symbol: "CAF",
    sellerFeeBasisPoints: 500,
    creators: [{ address: to, verified: true, share: 100 }],
  };
  const bytes = classic.getMetadataAccountDataSerializer().serialize({
    ...data,
    ...{
      updateAuthority: wallet,
      mint,
      primarySaleHappened: true,
      isMutable: true,
      editionNonce: 255,
      tokenStandard: 4,
    },
    collection: { key: collection, verified: true },
    uses: { useMethod: 1, remaining: 2, total: 3 },
    collectionDetails: { __kind: "V1", size: 9 },
    programmableConfig: { __kind: "V1", ruleSet },
  });
  const metadata = asMetadataAccount({ owner: METAPLEX_PROGRAM, data: Buffer.from(bytes) });
  const program = "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA";
  const held = { address: associatedAddress(wallet, mint, program), owner: wallet, mint, program };
  const nft = { mint, tokenStandard: 4 };
  expectSame(
    ours.transferProgrammable(held, metadata, to),
    classic.transferV1(umi, { ...nft, destinationOwner: to, authorizationRules: ruleSet }),
  );
  const collectionMetadata = classic.findMetadataPda(umi, { mint: collection });
  expectSame(ours.burnProgrammable(held, metadata), classic.burnV1(umi, { ...nft, collectionMetadata }));
  expectSame(
    ours.updateMetaplexMetadata(wallet, metadata, { edits: { name: "New" }, heir: to, hasEdition: false }),
    classic.updateV1(umi, { mint, data: { ...data, name: "New" }, newUpdateAuthority: to }),
  );
  const bare = { ...data, sellerFeeBasisPoints: 0, creators: null, collection: null, uses: null };
  const terms = {
    mint,
    mintAuthority: signer,
    updateAuthority: signer,
    data: bare,
    isMutable: true,
    collectionDetails: null,
  };
  const theirs = instructionsOf(classic.createMetadataAccountV3(umi, terms))[0];
  const created = ours.createMetadata(wallet, mint, { ...label, symbol: "CAF" });
  expect([created.data, created.keys]).toEqual([theirs.data, theirs.keys.slice(0, 6)]);
});

function stored(text) {
  const [lamports, owner, data] = text.split(" ");
  return { lamports: Number(lamports), owner, data: Buffer.from(data, "base64") };
}

test.each(steps)("$tool of $what makes the recorded call, and is an outflow in anyone's transaction", async (step) => {
  const { tool, input, before, after, alsoPays } = step;
  for (const [address, text] of Object.entries(before)) node.setAccount(address, stored(text));
  const [relay, wires] = [await startRelay(node), []];
  relay.fault = ({ method, params }) => {
    if (method !== "simulateTransaction") return undefined;
    wires.push(params[0]);
    const accounts = params[1].accounts.addresses.map((address) => {
      const account = after[address] && stored(after[address]);
      return account ? { ...account, data: [account.data.toString("base64"), "base64"], executable: false } : null;
    });
    return {
      result: {
        context: { slot: 1 },
        value: { err: null, logs: [], unitsConsumed: 50_000, innerInstructions: [], accounts },
      },
    };
  };
  const purser = await node.start({ PURSER_HOME: newHome(), RPC_URL: relay.url }, { wallet: replayWallet() });
  const payees = [input.to ?? [], alsoPays ?? []].flat();
  for (const [name, args] of [
    [tool, () => input],
    ["send_transaction", () => ({ transaction: wires[0] })],
  ]) {
    const reasons = async (perOperation, recipients) => {
      purser.setPolicy({
        limits: { SOL: { perOperation: "0.01" }, [input.token]: { perOperation } },
        recipients: [to, ...recipients],
      });
      return (await purser.call(name, { ...args(), dryRun: true })).warnings.find((text) => text.includes("approval"));
    };
    expect(await reasons("1", payees)).toBeUndefined();
    expect(await reasons("0", payees)).toContain(input.token);
    for (const payee of payees)
      expect(
        await reasons(
          "1",
          payees.filter((one) => one !== payee),
        ),
      ).toContain(payee);
  }
  expect(metaplexCalls(wires[0])).toEqual(step.calls);
});

test("a Core NFT reads as the program left it, with its collection's plugins", async () => {
  const { input, after, alsoPays } = steps[1];
  for (const [address, text] of Object.entries(after)) node.setAccount(address, stored(text));
  const purser = await node.start();
  const theirs = core.deserializeAssetV1({ publicKey: input.token, data: stored(after[input.token]).data });
  expect(await purser.call("get_nft", { address: input.token })).toMatchObject({
    ...{ standard: "core", name: theirs.name, uri: theirs.uri, owner: input.to, frozen: false },
    collection: theirs.updateAuthority.address,
    updateAuthority: alsoPays,
    attributes: [{ trait: "Height", value: "31" }],
    note: expect.stringContaining(alsoPays),
  });
  expect((await purser.call("list_nfts", { owner: input.to })).nfts).toMatchObject([{ address: input.token }]);
  const { positions } = await purser.call("get_portfolio", { owner: input.to });
  expect(positions).toMatchObject([
    { kind: "nft", address: input.token, note: expect.stringContaining("not counted") },
  ]);
  const period = { owner: input.to, since: "2020-01-01", until: "2099-01-01" };
  expect((await purser.call("get_statement", period)).positions).toMatchObject([
    { kind: "nft", address: input.token, holdings: [{ token: input.token, amount: "1" }] },
  ]);
  expect(await purser.refusal("transfer", { ...input, to })).toContain(`is held by ${input.to}`);
});

test("a description is embedded where it fits, and is otherwise left to host", async () => {
  const folder = tempFolder();
  const [purser, bare] = [await node.start({ PURSER_FILES_DIR: folder }), await node.start()];
  const short = { name: "Beacon", description: "Tall «and» white", image: "https://example.org/1.png" };
  const { mint } = await purser.call("create_nft", short);
  expect(await purser.call("get_nft", { address: mint })).toMatchObject({ ...short, description: 'Tall "and" white' });
  expect([(await purser.call("inspect_address", { address: mint })).uri.slice(0, 5), readdirSync(folder)]).toEqual([
    "data:",
    [],
  ]);

  const long = { ...short, symbol: "BCN", description: "d".repeat(400) };
  const { metadataJson } = await purser.call("create_token", { ...long, dryRun: true });
  expect([JSON.parse(metadataJson), readdirSync(folder)]).toEqual([long, []]);
  const { metadataFile } = await purser.call("create_token", { ...long, uri: label.uri });
  expect(JSON.parse(readFileSync(`${folder}/${metadataFile}`, "utf8"))).toEqual(long);
  expect(JSON.parse((await bare.call("create_token", long)).metadataJson)).toEqual(long);
});

test("naming the default standard is the same call, and a missing program says how to get it", async () => {
  const purser = await node.start();
  const token = { name: "Same", symbol: "S" };
  const { mint } = await purser.call("create_token", token);
  expect(await purser.call("create_token", { ...token, standard: "token-2022" })).toMatchObject({ mint });
  expect(await purser.refusal("create_token", { ...token, standard: "metaplex" })).toContain("PURSER_SANDBOX_FORK");
  expect(await purser.refusal("create_nft", { name: "X", standard: "core" })).toContain("PURSER_SANDBOX_FORK");
});
