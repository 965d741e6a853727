import { setTimeout as sleep } from "node:timers/promises";
import { base58 } from "@scure/base";
import { PublicKey, SystemProgram, Transaction } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { defineWrite, z } from "../../src/mcp/kit.ts";
import { skipAhead } from "../support/clock.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { startRelay } from "../support/relay.ts";

const PATIENTLY = { timeout: 60_000, interval: 200 };

describe.each(NODES)("on %s", async (name) => {
  const node = await openNode(name, { blockProductionMode: "clock", slotTimeMs: 100 });

  /** The seller pays the fee. `seller.take` is what it does with the bytes that it is handed. */
  async function start(settings) {
    const [relay, key, to] = [await startRelay(node), node.newWallet(), newAddress()];
    const seller = {
      handed: [],
      feePayer: key.publicKey,
      send(bytes) {
        const transaction = Transaction.from(bytes);
        transaction.partialSign(key);
        const options = { encoding: "base64", preflightCommitment: "confirmed" };
        const sent = node.rpc("sendTransaction", transaction.serialize().toString("base64"), options);
        return sent.then(() => node.landed(base58.encode(transaction.signature)));
      },
      take: async (bytes) => ({ receipt: await seller.send(bytes) }),
    };
    const buy = defineWrite({
      name: "buy",
      title: "Buy",
      description: "Pays a seller, who sends the payment.",
      toolset: "extras",
      input: {},
      output: { receipt: z.string().optional() },
      async plan(_, { wallet, chain }) {
        const { blockhash } = (await chain.rpc.getLatestBlockhash().send()).value;
        const parties = { fromPubkey: new PublicKey(await wallet()), toPubkey: new PublicKey(to) };
        const transaction = new Transaction({ feePayer: seller.feePayer, recentBlockhash: blockhash })
          .add(SystemProgram.transfer({ ...parties, lamports: SOL }))
          .serialize({ requireAllSignatures: false });
        const handOver = (bytes) => seller.handed.push(bytes) && seller.take(bytes);
        return { summary: "Buy.", steps: [], details: {}, transaction, handOver };
      },
    });
    const options = { extensions: { actions: [buy] } };
    const purser = await node.start({ RPC_URL: relay.url, PURSER_HOME: undefined, ...settings }, options);
    purser.setPolicy({ limits: { SOL: { perDay: "1.5" } }, overLimit: "refuse" });
    const restart = () => purser.close().then(() => node.start(purser.env, { ...options, wallet: purser.wallet }));
    return { purser, seller, relay, to, restart };
  }
  const spentToday = async (purser) => (await purser.call("get_wallet")).limits[0].spentToday;
  const latest = async (purser) => (await purser.call("get_operations")).operations[0];

  test("it is confirmed under the seller's signature, held to the limits, and never sent by Purser", async () => {
    const { purser, seller, relay, to } = await start();
    const result = await purser.call("buy");
    expect(result).toMatchObject({ status: "confirmed", signature: result.receipt, receipt: expect.any(String) });
    expect(await purser.call("buy")).toMatchObject({ duplicate: true, signature: result.signature });
    expect(await purser.refusal("buy", { idempotencyKey: "again" })).toMatch(/^POLICY_REFUSED/);
    expect([seller.handed.length, relay.count("sendTransaction"), await spentToday(purser)]).toEqual([1, 0, "1"]);
    expect([await node.lamports(to), await node.lamports(purser.address)]).toEqual([SOL, 99n * SOL]);
  });

  test("an approved one waits for its call, which alone can receive what was bought", async () => {
    const { purser, seller, to } = await start();
    purser.setPolicy({ limits: { SOL: { perOperation: "0.5" } } });
    const { operationId, message } = await purser.call("buy");
    await decideAsOwner(purser, operationId, true, { carried: true });
    await sleep(2000);
    expect(seller.handed).toEqual([]);
    expect(`${message} ${(await latest(purser)).message}`).not.toMatch(/carr(y|ies) it out/);
    expect(await purser.call("buy")).toMatchObject({ status: "confirmed", operationId, receipt: expect.any(String) });
    expect(await node.lamports(to)).toBe(SOL);
  });

  test("a seller that reports a failure can still send it: it stays pending, and no second is signed", async () => {
    const { purser, seller, to, restart } = await start({ PURSER_WAIT_SECONDS: "3" });
    seller.take = () => Promise.reject(new Error("HTTP 500"));
    const first = await purser.call("buy");
    expect(first).toMatchObject({ status: "pending", message: expect.stringMatching(/HTTP 500.*can still send it/) });
    expect(first.signature).toBeUndefined();
    await purser.close();
    const signature = await seller.send(seller.handed[0]);

    const again = await restart();
    await expect.poll(() => again.call("buy"), PATIENTLY).toMatchObject({ status: "confirmed", signature });
    expect([seller.handed.length, await node.lamports(to)]).toEqual([1, SOL]);
  });

  test("one that is never sent counts until it is proven dead, and only then is another signed", async () => {
    const { purser, seller, relay, to } = await start({ PURSER_WAIT_SECONDS: "3" });
    const { take } = seller;
    seller.take = async () => ({ receipt: "a lie" });
    relay.fault = ({ method }) =>
      method === "getSignaturesForAddress" ? { error: { code: -32011, message: "no history" } } : undefined;
    expect(await purser.call("buy")).toMatchObject({ status: "pending" });
    if (name === "sandbox") skipAhead(120_000);
    const { recentBlockhash } = Transaction.from(seller.handed[0]);
    await expect.poll(async () => (await node.rpc("isBlockhashValid", recentBlockhash)).value, PATIENTLY).toBe(false);
    expect(await purser.call("buy")).toMatchObject({ status: "pending", duplicate: true });
    expect([seller.handed.length, await spentToday(purser)]).toEqual([1, "1"]);

    relay.fault = undefined;
    await expect.poll(() => latest(purser), PATIENTLY).toMatchObject({ status: "expired" });
    expect(await spentToday(purser)).toBe("0");
    seller.take = take;
    await expect.poll(() => purser.call("buy"), PATIENTLY).toMatchObject({ status: "confirmed" });
    expect(await node.lamports(to)).toBe(SOL);
  });

  test("a transaction whose fee the wallet pays is not handed over", async () => {
    const { purser, seller } = await start();
    seller.feePayer = purser.wallet.publicKey;
    expect(await purser.refusal("buy")).toMatch(/^INVALID_INPUT.*fee payer/);
    expect(seller.handed).toEqual([]);
  });
});
