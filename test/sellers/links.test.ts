import { Keypair, PublicKey, SystemProgram, Transaction } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { NODES, newAddress, SOL } from "../support/nodes.ts";
import { openDevnet, USDC } from "../web-payments/support.ts";
import { actions, kit, pay } from "./solana/packages.js";
import { serveFetch } from "./support.ts";

describe.each(NODES)("on %s", async (name) => {
  const { node, relay, holder, buyer, usdcOf } = await openDevnet(name);
  const rpc = kit.createSolanaRpc(relay.url);

  /** What a merchant does to learn that it has been paid. It throws if the payment does not follow the standard. */
  async function validated(order) {
    const { signature } = await pay.findReference(rpc, order.reference);
    await pay.validateTransfer(rpc, signature, order);
    return signature;
  }

  test("the makers' merchant finds and accepts the payment of its transfer request", async () => {
    const purser = await buyer([]);
    for (const splToken of [undefined, USDC]) {
      const order = { recipient: holder(), amount: 1.5, splToken, reference: newAddress(), memo: "Order 7" };
      const paid = await purser.call("pay_link", { link: pay.encodeURL({ ...order, label: "Corner Shop" }).href });
      expect(paid).toMatchObject({ status: "confirmed", label: "Corner Shop", signature: await validated(order) });
    }
  });

  test("and of its transaction request", async () => {
    const order = { recipient: holder(), amount: 2, splToken: USDC, reference: newAddress(), memo: "Order 8" };
    const url = await serveFetch(async (request) => {
      if (request.method === "GET") return Response.json({ label: "Corner Shop" });
      const sender = kit.createNoopSigner((await request.json()).account);
      const instructions = await pay.createTransfer(rpc, sender, order);
      const { value } = await rpc.getLatestBlockhash().send();
      const transaction = kit.pipe(
        kit.createTransactionMessage({ version: 0 }),
        (message) => kit.setTransactionMessageFeePayerSigner(sender, message),
        (message) => kit.setTransactionMessageLifetimeUsingBlockhash(value, message),
        (message) => kit.appendTransactionMessageInstructions(instructions, message),
        kit.compileTransaction,
        kit.getBase64EncodedWireTransaction,
      );
      return Response.json({ transaction, message: "Thank you" });
    });
    const [purser, link] = [await buyer([url]), pay.encodeURL({ link: new URL(`${url}/pay?order=8`) }).href];
    expect(await purser.refusal("pay_link", { link, amount: "1" })).toMatch(/^UNEXPECTED_EFFECTS/);
    const paid = await purser.call("pay_link", { link });
    expect(paid).toMatchObject({ status: "confirmed", note: "Thank you", signature: await validated(order) });
    expect(await usdcOf(order.recipient)).toBe(2_000_000n);
  });

  test("an Action is paid by its link and by its blink, with its identity intact", async () => {
    const [to, actionIdentity] = [newAddress(), Keypair.generate()];
    const url = await serveFetch(async (request) => {
      const { pathname, searchParams } = new URL(request.url);
      const chainId = pathname === "/mainnet" ? "mainnet" : "devnet";
      const init = { headers: actions.createActionHeaders({ chainId, actionVersion: "2.4" }) };
      const button = {
        type: "transaction",
        label: "Give",
        href: "/give?sol={amount}",
        parameters: [{ name: "amount" }],
      };
      if (request.method === "GET") return Response.json({ title: "Donate", links: { actions: [button] } }, init);
      const fromPubkey = new PublicKey((await request.json()).account);
      const lamports = BigInt(searchParams.get("sol")) * SOL;
      const { blockhash } = (await rpc.getLatestBlockhash().send()).value;
      const transaction = new Transaction({ feePayer: fromPubkey, recentBlockhash: blockhash });
      transaction.add(SystemProgram.transfer({ fromPubkey, toPubkey: new PublicKey(to), lamports }));
      const fields = { type: "transaction", transaction };
      return Response.json(await actions.createPostResponse({ fields, actionIdentity }), init);
    });
    const purser = await buyer([url]);
    const action = { link: new URL(`${url}/give?from=test`) };
    const links = [actions.encodeURL(action), actions.encodeURL({ blink: new URL(url), action })];
    for (const [index, { href: link }] of links.entries())
      expect(await purser.call("pay_link", { link, amount: index + 1 })).toMatchObject({ status: "confirmed" });
    expect(await node.lamports(to)).toBe(3n * SOL);
    expect(await node.rpc("getSignaturesForAddress", actionIdentity.publicKey.toBase58())).toHaveLength(2);
    const link = actions.encodeURL({ link: new URL(`${url}/mainnet`) }).href;
    expect(await purser.refusal("pay_link", { link, amount: "1" })).toMatch(/^UNSUPPORTED.*on devnet/);
  });
});
