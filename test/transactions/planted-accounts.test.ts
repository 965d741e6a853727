import * as spl from "@solana/spl-token";
import { Authorized, Keypair, Lockup, PublicKey, StakeProgram, SystemProgram } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { startRelay } from "../support/relay.ts";
import { build, pay } from "./foreign.ts";

const STRICT = { limits: { SOL: { perDay: "5" } }, recipients: [], overLimit: "refuse" };

describe.each(NODES)("accounts that only look like the wallet's, on %s", async (name) => {
  const node = await openNode(name);
  const [wallet, stranger] = [node.newWallet(), node.newWallet()];
  const [me, other] = [wallet.publicKey, stranger.publicKey];
  const mint = await createMint(node, stranger);
  const mine = await mint.give(me, 1000_000_000n);
  const lamports = Number(await node.rent(spl.ACCOUNT_SIZE));

  const openAsStranger = ({ publicKey }) => [
    SystemProgram.createAccount({
      fromPubkey: other,
      newAccountPubkey: publicKey,
      lamports,
      space: spl.ACCOUNT_SIZE,
      programId: mint.program,
    }),
    spl.createInitializeAccount3Instruction(publicKey, mint.key, other),
  ];
  const planted = Keypair.generate();
  const handOver = [
    spl.createSetAuthorityInstruction(planted.publicKey, other, spl.AuthorityType.CloseAccount, other),
    spl.createSetAuthorityInstruction(planted.publicKey, other, spl.AuthorityType.AccountOwner, me),
  ];
  await node.send([...openAsStranger(planted), ...handOver], [stranger, planted]);

  async function openStake(payer, amount, lockup) {
    const stake = Keypair.generate();
    const order = {
      fromPubkey: payer.publicKey,
      stakePubkey: stake.publicKey,
      authorized: new Authorized(me, me),
      lamports: amount,
      lockup,
    };
    await node.send(StakeProgram.createAccount(order).instructions, [payer, stake]);
    return stake.publicKey;
  }
  const [stakePubkey, locked] = [
    await openStake(wallet, 51e9),
    await openStake(stranger, 1e7, new Lockup(4e9, 0, other)),
  ];
  const withdrawTo = (toPubkey) =>
    StakeProgram.withdraw({ stakePubkey, authorizedPubkey: me, toPubkey, lamports: 50e9 }).instructions;
  const intoPlanted = [spl.createTransferInstruction(mine, planted.publicKey, me, 1000_000_000n)];

  test.each([
    [
      "stake into a token account that another can close",
      withdrawTo(planted.publicKey),
      /50.000005 SOL, over the limit/,
    ],
    ["stake under another's lock-up", withdrawTo(locked), /50.000005 SOL, over the limit/],
    ["SOL into such a token account", [pay(me, planted.publicKey, SOL)], /^POLICY_REFUSED: It pays/],
    ["SOL under such a lock-up", [pay(me, locked, SOL)], /^POLICY_REFUSED: It pays/],
    ["tokens into such a token account", intoPlanted, /no limit for token/],
  ])("%s is a payment to that other", async (_, instructions, reason) => {
    const purser = await node.start({}, { wallet });
    purser.setPolicy(STRICT);
    const text = await purser.refusal("send_transaction", { transaction: await build(node, me, instructions) });
    expect(text).toMatch(reason);
    expect(text).toContain(`It pays ${other}`);
  });

  test("stake withdrawn to the wallet itself costs only the fee", async () => {
    const purser = await node.start({}, { wallet });
    purser.setPolicy(STRICT);
    expect(await purser.call("send_transaction", { transaction: await build(node, me, withdrawTo(me)) })).toMatchObject(
      { status: "confirmed" },
    );
    expect((await purser.call("get_wallet")).limits).toMatchObject([{ spentToday: "0.000005" }]);
  });

  // Surfpool reports a closed token account as still holding its tokens.
  test.runIf(name === "sandbox")("what really left is counted, though the node is slow to show it", async () => {
    const relay = await startRelay(node);
    // A journal of its own, so that no other server here reads the transaction back past the relay.
    const purser = await node.start({ RPC_URL: relay.url, PURSER_HOME: undefined });
    const [owner, sink] = [purser.wallet.publicKey, new PublicKey(newAddress())];
    const wrapped = spl.getAssociatedTokenAddressSync(spl.NATIVE_MINT, owner);
    const wrap = (amount) => [pay(other, wrapped, amount), spl.createSyncNativeInstruction(wrapped)];
    await node.send(
      [spl.createAssociatedTokenAccountInstruction(other, wrapped, owner, spl.NATIVE_MINT), ...wrap(SOL)],
      [stranger],
    );
    purser.setPolicy({ limits: { SOL: { perDay: "0.5" } } });
    const transaction = await build(node, owner, [spl.createCloseAccountInstruction(wrapped, sink, owner)]);
    await decideAsOwner(purser, (await purser.call("send_transaction", { transaction })).operationId);

    relay.fault = async ({ method }) => {
      if (method === "sendTransaction" && relay.count(method) === 1) await node.send(wrap(2n * SOL), [stranger]);
      return method === "getTransaction" ? { result: null } : undefined;
    };
    expect((await purser.call("send_transaction", { transaction })).warnings).toContainEqual(
      expect.stringMatching(/the simulation's/),
    );
    relay.fault = undefined;
    const spent = async () => (await purser.call("get_wallet")).limits[0].spentToday;
    await expect.poll(spent, { timeout: 30_000 }).toBe("3.000005");
  });
});
