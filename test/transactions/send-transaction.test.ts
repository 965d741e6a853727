import { base58 } from "@scure/base";
import * as spl from "@solana/spl-token";
import * as messages from "@solana/transaction-messages";
import { compileTransaction, getBase64EncodedWireTransaction } from "@solana/transactions";
import {
  AddressLookupTableAccount,
  AddressLookupTableProgram,
  Keypair,
  NONCE_ACCOUNT_LENGTH,
  PublicKey,
  SystemProgram,
} from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { skipAhead } from "../support/clock.ts";
import { createMint } from "../support/mints.ts";
import { HAS_SURFPOOL, NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { runExamples } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { build, pay } from "./foreign.ts";

const [WRITABLE, WRITABLE_SIGNER] = [1, 3];
const POLICY = { limits: { SOL: { perDay: "10" } } };

async function start(node, settings) {
  const purser = await node.start(settings);
  purser.setPolicy(POLICY);
  const own = (instructions, options) => build(node, purser.address, instructions, options);
  const send = (transaction, more) => purser.call("send_transaction", { transaction, ...more });
  const spent = async () => (await purser.call("get_wallet")).limits[0].spentToday;
  return { ...purser, me: purser.wallet.publicKey, to: newAddress(), own, send, spent };
}

describe.each(NODES)("send_transaction on %s", async (name) => {
  const node = await openNode(name);

  test("a plain transaction lands, counts against the limits, and is a repeat for ever", async () => {
    const { me, to, own, send, spent } = await start(node);
    const transaction = await own([pay(me, to, 2n * SOL)]);
    const result = await send(transaction);
    expect(result).toMatchObject({
      status: "confirmed",
      fee: "0.000005",
      warnings: [],
      summary: expect.stringContaining(`2 SOL to ${to}`),
    });
    expect(await spent()).toBe("2.000005");
    expect(await send(transaction, { idempotencyKey: "again" })).toMatchObject({ duplicate: true });
    skipAhead(60 * 60_000);
    expect(await send(transaction.replace(/.{64}/g, "$&\r\n"))).toMatchObject({
      duplicate: true,
      signature: result.signature,
    });
    expect(await node.lamports(to)).toBe(2n * SOL);
  });

  test("over a limit it waits for the owner", async () => {
    const purser = await start(node);
    const transaction = await purser.own([pay(purser.me, purser.to, 20n * SOL)]);
    await decideAsOwner(purser, (await purser.send(transaction)).operationId);
    expect(await node.lamports(purser.to)).toBe(0n);
    await purser.send(transaction);
    expect(await node.lamports(purser.to)).toBe(20n * SOL);
  });

  test("another signer's signature stays valid, and its fee is not the wallet's", async () => {
    const [{ me, to, send, spent }, shop] = [await start(node), node.newWallet()];
    const transaction = await build(node, shop.publicKey, [pay(me, to, SOL)], { signers: [shop] });
    const { signature, changes } = await send(transaction);
    expect(signature).toBe(base58.encode(Buffer.from(transaction, "base64").subarray(1, 65)));
    expect(changes).toContainEqual({ owner: String(shop.publicKey), token: "SOL", amount: "-0.00001" });
    expect([await node.lamports(me), await spent()]).toEqual([99n * SOL, "1"]);
  });

  test("an expired blockhash is renewed only when nobody has signed", async () => {
    const [{ me, to, own, send }, shop, blockhash] = [await start(node), node.newWallet(), newAddress()];
    const cosigned = await build(node, shop.publicKey, [pay(me, to, SOL)], { signers: [shop], blockhash });
    await expect(send(cosigned)).rejects.toThrow(/blockhash has expired.*explain_transaction/);
    expect(await send(await own([pay(me, to, SOL)], { blockhash }))).toMatchObject({
      status: "confirmed",
      warnings: [expect.stringMatching(/gets a new one/)],
    });
    expect(await node.lamports(to)).toBe(SOL);
  });

  test("a missing or false signature, or none asked of the wallet, is refused", async () => {
    const [{ me, to, send }, shop] = [await start(node), node.newWallet()];
    await expect(send(await build(node, shop.publicKey, [pay(me, to, SOL)]))).rejects.toThrow(
      `needs a signature from ${shop.publicKey}`,
    );
    const tampered = Buffer.from(await build(node, shop.publicKey, [pay(me, to, SOL)], { signers: [shop] }), "base64");
    tampered[tampered.length - 8] ^= 1;
    await expect(send(tampered.toString("base64"))).rejects.toThrow(/does not match/);
    await expect(
      send(await build(node, shop.publicKey, [pay(shop.publicKey, to, SOL)], { signers: [shop] })),
    ).rejects.toThrow(/does not ask for this wallet/);
    expect(await node.lamports(to)).toBe(0n);
  });

  test("a recipient hidden in a lookup table is read from the chain", async () => {
    const { me, to, own, send, setPolicy } = await start(node);
    const header = Buffer.alloc(56).fill(1, 0, 1).fill(255, 4, 12).fill(1, 20, 21);
    const [key, data] = [new PublicKey(newAddress()), Buffer.concat([header, base58.decode(to)])];
    const tables = [new AddressLookupTableAccount({ key, state: AddressLookupTableAccount.deserialize(data) })];
    const transaction = await own([pay(me, to, SOL)], { tables });
    await expect(send(transaction)).rejects.toThrow(/lookup table \w+, which does not exist/);
    node.setAccount(key, { lamports: SOL, owner: AddressLookupTableProgram.programId, data });
    setPolicy({ ...POLICY, recipients: [], overLimit: "refuse" });
    await expect(send(transaction)).rejects.toThrow(`It pays ${to}, not among`);
    setPolicy(POLICY);
    await send(transaction);
    expect(await node.lamports(to)).toBe(SOL);
  });

  test("a program that cannot be decoded is asked about unless the policy trusts it", async () => {
    const { me, own, send, setPolicy, wallet } = await start(node);

    const account = await (await createMint(node, wallet, { program: spl.TOKEN_2022_PROGRAM_ID })).give(me, 0n);
    const transaction = await own([
      spl.createReallocateInstruction(account, me, [spl.ExtensionType.CpiGuard], me),
      spl.createEnableCpiGuardInstruction(account, me),
    ]);
    expect(await send(transaction)).toMatchObject({
      status: "needs_approval",
      message: expect.stringMatching(/Token-2022\) in a way that cannot be decoded/),
    });
    setPolicy({ ...POLICY, trustedPrograms: [spl.TOKEN_2022_PROGRAM_ID] });
    expect(await send(transaction, { idempotencyKey: "trusted" })).toMatchObject({ status: "confirmed" });
  });

  test("its example runs", async () => {
    const purser = await start(node);
    await runExamples(purser, ["simulate_transaction", "send_transaction"], {
      [EXAMPLE.transaction]: await purser.own([pay(purser.me, purser.to, SOL)]),
    });
  });
});

describe.runIf(HAS_SURFPOOL)("what only Surfpool runs", async () => {
  if (!HAS_SURFPOOL) return;
  const node = await openNode("surfpool");

  async function durable({ me, wallet, to, own }) {
    const keypair = Keypair.generate();
    const [noncePubkey, lamports] = [keypair.publicKey, Number(await node.rent(NONCE_ACCOUNT_LENGTH))];
    await node.send(
      SystemProgram.createNonceAccount({ fromPubkey: me, noncePubkey, authorizedPubkey: me, lamports }).instructions,
      [wallet, keypair],
    );
    await node.send([pay(me, newAddress(), SOL)], [wallet]);
    const advance = SystemProgram.nonceAdvance({ noncePubkey, authorizedPubkey: me });
    const blockhash = base58.encode((await node.account(noncePubkey)).data.subarray(40, 72));
    return { advance, transaction: await own([advance, pay(me, to, SOL)], { blockhash }) };
  }

  test("a durable nonce is asked about, and then lands", async () => {
    const purser = await start(node);
    const { transaction } = await durable(purser);
    const waiting = await purser.send(transaction);
    expect(waiting).toMatchObject({ status: "needs_approval", message: expect.stringMatching(/durable nonce/) });
    await decideAsOwner(purser, waiting.operationId);
    expect([(await purser.send(transaction)).status, await node.lamports(purser.to)]).toEqual(["confirmed", SOL]);
  });

  test("a durable transaction stays pending until its nonce is used", async () => {
    const relay = await startRelay(node);
    relay.fault = ({ method }) => (method === "sendTransaction" ? { result: "1".repeat(64) } : undefined);
    const purser = await start(node, { RPC_URL: relay.url, PURSER_WAIT_SECONDS: "4" });
    const { transaction, advance } = await durable(purser);
    await decideAsOwner(purser, (await purser.send(transaction)).operationId);
    expect([(await purser.send(transaction)).status, await purser.spent()]).toEqual(["pending", "1.000005"]);
    await node.send([pay(purser.me, newAddress(), SOL), advance], [purser.wallet]);
    await expect
      .poll(async () => (await purser.call("get_operations")).operations[0].status, { timeout: 30_000 })
      .toBe("expired");
    expect(await purser.spent()).toBe("0");
    await expect(purser.send(transaction)).rejects.toThrow(/nonce has been used/);
  });

  test("a version 1 transaction, whose signatures come last, is signed and lands", async () => {
    const { address, to, send } = await start(node);
    const { value } = await node.rpc("getLatestBlockhash");
    const accounts = [
      { address, role: WRITABLE_SIGNER },
      { address: to, role: WRITABLE },
    ];
    const instructions = [
      { programAddress: SystemProgram.programId.toBase58(), accounts, data: pay(address, to, SOL).data },
    ];
    const config = { computeUnitLimit: 10_000, loadedAccountsDataSizeLimit: 100_000 };
    const message = {
      ...messages.createTransactionMessage({ version: 1 }),
      feePayer: { address },
      lifetimeConstraint: value,
      instructions,
      config,
    };
    expect(await send(getBase64EncodedWireTransaction(compileTransaction(message)))).toMatchObject({
      status: "confirmed",
    });
    expect(await node.lamports(to)).toBe(SOL);
  });
});
