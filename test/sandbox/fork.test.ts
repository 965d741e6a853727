import { copyFileSync } from "node:fs";
import { join } from "node:path";
import * as spl from "@solana/spl-token";
import {
  AddressLookupTableProgram,
  Keypair,
  PublicKey,
  SystemProgram,
  TransactionMessage,
  VersionedTransaction,
} from "@solana/web3.js";
import { afterEach, beforeAll, describe, expect, test } from "vitest";
import { createMint } from "../support/mints.ts";
import { HAS_SURFPOOL, newAddress, openNode, SOL } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";
import { newHome, openSandbox, toBase64 } from "./support.ts";

const MEMO = "MemoSq4gqABAXKb96qnH8TysNcWxMyWCqXgDLGmfcHr";
const node = await openNode("sandbox");

async function unsigned(purser, instructions, tables = []) {
  const recentBlockhash = (await node.rpc("getLatestBlockhash")).value.blockhash;
  const message = new TransactionMessage({ payerKey: purser.wallet.publicKey, recentBlockhash, instructions });
  return toBase64(new VersionedTransaction(message.compileToV0Message(tables)));
}

test("without the fork, a missing program's error says how to get it", async () => {
  const purser = await node.start();
  const transaction = await unsigned(purser, [
    { programId: new PublicKey(newAddress()), keys: [], data: Buffer.of(1) },
  ]);
  expect(await purser.refusal("send_transaction", { transaction })).toMatch(/PURSER_SANDBOX_FORK=true.*sandbox load/);
});

describe.runIf(HAS_SURFPOOL)("a fork of Surfpool", () => {
  let [mainnet, relay] = [];
  const start = (settings, options) =>
    node.start({ PURSER_SANDBOX_FORK: "true", MAINNET_RPC_URL: relay.url, ...settings }, options);
  beforeAll(async () => {
    mainnet = await openNode("surfpool");
    // Ahead of the sandbox's first epoch, as mainnet is.
    await mainnet.advanceEpochs(1100);
    relay = await startRelay(mainnet, { cluster: "mainnet" });
  });
  afterEach(() => {
    relay.fault = undefined;
    const reads = ["getGenesisHash", "getMultipleAccounts", "getTokenAccountsByOwner"];
    expect(relay.requests.filter(({ method }) => !reads.includes(method))).toEqual([]);
  });

  test("an account is copied once, paid only here, and copied afresh after a reset", async () => {
    const owner = `${mainnet.newWallet().publicKey}`;
    const balance = async (purser) => (await purser.call("get_balance", { owner })).amount;
    expect(await balance(await start({ PURSER_SANDBOX_FORK: "false" }))).toBe("0");
    expect(relay.requests).toEqual([]);

    const purser = await start();
    await purser.call("transfer", { to: owner, amount: "1" });
    expect([await node.lamports(owner), await mainnet.lamports(owner)]).toEqual([101n * SOL, 100n * SOL]);
    mainnet.setAccount(owner, { lamports: 7n * SOL, owner: SystemProgram.programId, data: [] });
    const asked = relay.requests.length;
    expect([await balance(await start()), relay.requests.length]).toEqual(["101", asked]);
    node.sandbox.reset();
    expect(await balance(purser)).toBe("7");
  });

  test("tokens are copied with their mint, and an account closed here stays closed", async () => {
    const [wallet, to] = [Keypair.generate(), newAddress()];
    const mint = await createMint(mainnet, mainnet.newWallet());
    await mint.give(`${wallet.publicKey}`, 5_000_000n);
    const purser = await start({}, { wallet });
    const { amount } = await purser.call("get_balance", { token: mint.address });
    await purser.call("transfer", { to, amount, token: mint.address });
    expect([await node.tokens(to, mint.address), await mainnet.tokens(to, mint.address)]).toEqual([5_000_000n, 0n]);

    const account = spl.getAssociatedTokenAddressSync(new PublicKey(mint.address), wallet.publicKey);
    await node.send([spl.createCloseAccountInstruction(account, wallet.publicKey, wallet.publicKey)], [wallet]);
    await purser.raw("inspect_address", { address: `${account}` });
    expect((await purser.call("get_balance", { token: mint.address })).amount).toBe("0");
    expect(await node.account(account)).toBeNull();
  });

  test("an upgradeable program runs, through a lookup table, and a nonce is never copied", async () => {
    const [payer, programId, to, nonce] = [
      mainnet.newWallet(),
      new PublicKey(newAddress()),
      new PublicKey(newAddress()),
      newAddress(),
    ];
    const owner = new PublicKey("BPFLoaderUpgradeab1e11111111111111111111111");
    const [codeAddress] = PublicKey.findProgramAddressSync([programId.toBuffer()], owner);
    const slot = await mainnet.rpc("getSlot", { commitment: "confirmed" });
    const code = Buffer.concat([Buffer.alloc(45), (await node.account(MEMO)).data]);
    code.writeUInt32LE(3);
    code.writeBigUInt64LE(slot, 4);
    mainnet.setAccount(codeAddress, { lamports: SOL, owner, data: code });
    const program = {
      lamports: SOL,
      owner: `${owner}`,
      executable: true,
      data: `02000000${codeAddress.toBuffer().toString("hex")}`,
    };
    await mainnet.rpc("surfnet_setAccount", `${programId}`, program);
    const key = new PublicKey(newAddress());
    const header = Buffer.alloc(56);
    header.writeUInt32LE(1);
    header.writeBigUInt64LE(2n ** 64n - 1n, 4);
    header.writeBigUInt64LE(slot, 12);
    const data = Buffer.concat([header, to.toBuffer()]);
    mainnet.setAccount(key, { lamports: SOL, owner: AddressLookupTableProgram.programId, data });
    mainnet.setAccount(nonce, { lamports: SOL, owner: SystemProgram.programId, data: Buffer.alloc(80, 1) });

    const purser = await start({}, { wallet: payer });
    await purser.call("get_balance", {});
    const instructions = [
      { programId, keys: [], data: Buffer.from("hi") },
      SystemProgram.transfer({ fromPubkey: payer.publicKey, toPubkey: to, lamports: SOL }),
    ];
    const transaction = await unsigned(purser, instructions, [{ key, state: { addresses: [to] } }]);
    const { signature } = await purser.call("send_transaction", { transaction });
    const { meta } = await node.rpc("getTransaction", signature, { maxSupportedTransactionVersion: 0 });
    expect(meta.logMessages).toContain(`Program ${programId} success`);
    expect([meta.loadedAddresses.writable, await node.lamports(to)]).toEqual([[`${to}`], SOL]);
    expect((await purser.call("get_balance", { owner: nonce })).amount).toBe("0");
  });

  test("a source that is down, garbled or another cluster is an error, and nothing is kept of it", async () => {
    const [purser, owner] = [await start(), `${mainnet.newWallet().publicKey}`];
    for (const fault of [{ status: 502, text: "" }, { result: { context: { slot: 1 }, value: [] } }]) {
      relay.fault = ({ method }) => (method === "getMultipleAccounts" ? fault : undefined);
      expect(await purser.refusal("get_balance", { owner })).toMatch(/could not copy.*MAINNET_RPC_URL/s);
    }
    relay.fault = undefined;
    const devnet = await startRelay(mainnet, { cluster: "devnet" });
    expect(await (await start({ MAINNET_RPC_URL: devnet.url })).refusal("get_balance", { owner })).toMatch(
      /serves devnet/,
    );
    expect((await purser.call("get_balance", { owner })).amount).toBe("100");
  });
});

test.each([1, 2])("a sandbox in format %i forks, and keeps what it has", async (format) => {
  const home = newHome();
  copyFileSync(`test/sandbox/fixtures/format-${format}.db`, join(home, "sandbox.db"));
  const chain = openSandbox(home);
  const [asked, fresh, emptied] = [[], newAddress(), Keypair.generate()];
  chain.send([chain.pay(emptied.publicKey, SOL)]);
  const all = SystemProgram.transfer({
    fromPubkey: emptied.publicKey,
    toPubkey: chain.wallet.publicKey,
    lamports: SOL,
  });
  chain.send([all], { signers: [emptied] });
  const request = async (_method, [addresses]) => {
    asked.push(...addresses);
    return { context: { slot: 1n }, value: addresses.map(() => null) };
  };
  const params = [[`${chain.wallet.publicKey}`, `${emptied.publicKey}`, MEMO, fresh]];
  const body = JSON.stringify({ id: 1, method: "getMultipleAccounts", params });
  for (const _ of [1, 2])
    expect(await chain.sandbox.handleAsFork(body, async () => ({ request }))).toBe(chain.sandbox.handle(body));
  expect(asked).toEqual([fresh]);
});
