import * as spl from "@solana/spl-token";
import {
  Authorized,
  ComputeBudgetProgram,
  Keypair,
  PublicKey,
  StakeAuthorizationLayout,
  StakeProgram,
  SystemProgram,
} from "@solana/web3.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { startPurser } from "../support/purser.ts";
import { build, pay } from "./foreign.ts";

describe.each(NODES)("transactions that hide something, on %s", async (name) => {
  const node = await openNode(name);
  const purser = await node.start();
  const { wallet } = purser;
  const [me, thief] = [wallet.publicKey, new PublicKey(newAddress())];
  const mint = await createMint(node, wallet);
  const [account, theirs] = [await mint.give(me, 100n), await mint.give(thief, 0n)];
  purser.setPolicy({ limits: { SOL: { perDay: "1" } }, overLimit: "refuse" });

  const stake = Keypair.generate();
  const authorized = new Authorized(me, me);
  await node.send(
    StakeProgram.createAccount({ fromPubkey: me, stakePubkey: stake.publicKey, authorized, lamports: 5e9 })
      .instructions,
    [wallet, stake],
  );
  const staked = { stakePubkey: stake.publicKey, authorizedPubkey: me };

  const seed = { basePubkey: me, seed: "savings", programId: SystemProgram.programId };
  const savings = await PublicKey.createWithSeed(me, seed.seed, seed.programId);
  await node.send([pay(me, savings, 5n * SOL)], [wallet]);

  const friend = node.newWallet();
  const [lent, approved] = [
    await mint.give(friend.publicKey, 100n),
    await (await createMint(node, wallet)).give(me, 100n),
  ];
  await node.send(
    [
      spl.createApproveInstruction(lent, me, friend.publicKey, 100n),
      spl.createApproveInstruction(approved, thief, me, 5n),
    ],
    [wallet, friend],
  );

  const multisig = newAddress();
  const members = Buffer.concat([Buffer.from([1, 1, 1]), me.toBytes()], spl.MULTISIG_SIZE);
  node.setAccount(multisig, { lamports: SOL, owner: spl.TOKEN_PROGRAM_ID, data: members });
  const shared = await mint.give(multisig, 100n);

  const setAuthority = (of, type) => [spl.createSetAuthorityInstruction(of, me, type, thief)];
  test.each([
    ["a delegate", [spl.createApproveInstruction(account, thief, me, 1n)], /delegate of \w+ becomes/],
    [
      "a delegate's renewed allowance",
      [spl.createApproveInstruction(approved, thief, me, 5n)],
      /would allow \w+ to spend/,
    ],
    ["a token account's new owner", setAuthority(account, spl.AuthorityType.AccountOwner), /owner of \w+ becomes/],
    ["a new mint authority", setAuthority(mint.key, spl.AuthorityType.MintTokens), /mint authority of \w+ becomes/],
    [
      "a new withdrawer",
      StakeProgram.authorize({
        ...staked,
        newAuthorizedPubkey: thief,
        stakeAuthorizationType: StakeAuthorizationLayout.Withdrawer,
      }).instructions,
      /withdrawer of \w+ becomes/,
    ],
    [
      "a withdrawal of stake",
      StakeProgram.withdraw({ ...staked, toPubkey: thief, lamports: 2e9 }).instructions,
      /to 2.000005 SOL, over the limit/,
    ],
    ["a reassigned wallet", [SystemProgram.assign({ accountPubkey: me, programId: thief })], /wallet itself is handed/],
    [
      "SOL from a seeded account",
      [SystemProgram.transfer({ ...seed, fromPubkey: savings, toPubkey: thief, lamports: 2n * SOL })],
      /to 2.000005 SOL, over the limit/,
    ],
    ["tokens moved as a delegate", [spl.createTransferInstruction(lent, theirs, me, 1n)], /no limit for token/],
    [
      "tokens moved for a multisig",
      [spl.createTransferInstruction(shared, theirs, new PublicKey(multisig), 1n, [me])],
      /signs for multisig/,
    ],
    ["a frozen holder", [spl.createFreezeAccountInstruction(theirs, mint.key, me)], /would freeze/],
    ["minting", [spl.createMintToInstruction(mint.key, theirs, me, 1n)], /no limit for token/],
    [
      "a huge fee",
      [
        ComputeBudgetProgram.setComputeUnitLimit({ units: 1e6 }),
        ComputeBudgetProgram.setComputeUnitPrice({ microLamports: 1e7 }),
        pay(me, me, 1n),
      ],
      /fee of 0.010005 SOL is over the maximum/,
    ],
  ])("%s follows overLimit, and nothing is signed", async (_, instructions, reason) => {
    const [transaction, before] = [await build(node, me, instructions), await node.lamports(me)];
    const text = await purser.refusal("send_transaction", { transaction });
    expect(text).toMatch(/^POLICY_REFUSED/);
    expect(text).toMatch(reason);
    expect(await node.lamports(me)).toBe(before);
  });

  test("simulate_transaction words it, warns, and needs no wallet", async () => {
    const transaction = await build(node, me, [
      pay(me, thief, SOL),
      spl.createApproveInstruction(account, thief, me, 7n),
    ]);
    const result = await (await startPurser({ RPC_URL: node.url })).call("simulate_transaction", { transaction });
    expect(result).toMatchObject({
      status: "would_succeed",
      viewer: String(me),
      fee: "0.000005",
      programs: ["System", "Token"],
    });
    expect(result.summary).toMatch(new RegExp(`send 1 SOL to ${thief} and allow ${thief} to spend 0.000007`));
    expect(result.changes).toEqual([
      { owner: String(me), token: "SOL", amount: "-1.000005" },
      { owner: String(thief), token: "SOL", amount: "1" },
    ]);
    expect(result.warnings).toContain(`The delegate of ${account} becomes ${thief}.`);
    expect(await node.lamports(thief)).toBe(0n);
  });

  test("simulate_transaction says why one would fail", async () => {
    const result = await purser.call("simulate_transaction", {
      transaction: await build(node, me, [pay(me, thief, 500n * SOL)]),
    });
    expect(result).toMatchObject({
      status: "would_fail",
      error: expect.stringMatching(/not enough SOL/),
      summary: expect.stringContaining("500 SOL"),
      changes: [],
    });
  });

  test.each(["simulate_transaction", "send_transaction"])(
    "%s takes malformed, cut or oversized bytes as invalid input",
    async (tool) => {
      const good = Buffer.from(await build(node, me, [pay(me, thief, SOL)]), "base64");
      const broken = fc.oneof(
        fc.uint8Array({ minLength: 1, maxLength: 300, size: "max" }),
        fc.integer({ min: 1, max: good.length - 1 }).map((length) => good.subarray(0, length)),
        fc.integer({ min: 1, max: 9000 }).map((extra) => Buffer.concat([good], good.length + extra)),
      );
      const refuse = (transaction) => purser.refusal(tool, { transaction });
      const holds = fc.asyncProperty(broken, async (bytes) =>
        /^INVALID_INPUT/.test(await refuse(Buffer.from(bytes).toString("base64"))),
      );
      await fc.assert(holds, { seed: 6, numRuns: 150 });
      expect(await refuse("not a transaction!")).toMatch(/^INVALID_INPUT.*not base64/);
    },
  );

  test("any one changed byte gives a result or a worded error, and the node survives", async () => {
    const good = Buffer.from(
      await build(node, me, [pay(me, thief, SOL), spl.createTransferInstruction(account, theirs, me, 1n)]),
      "base64",
    );
    const holds = fc.asyncProperty(fc.integer({ min: 65, max: good.length - 1 }), fc.nat(255), async (at, byte) => {
      const { content } = await purser.raw("simulate_transaction", {
        transaction: Buffer.from(good)
          .fill(byte, at, at + 1)
          .toString("base64"),
      });
      expect(content[0].text).toMatch(/^(network|INVALID_INPUT|NOT_FOUND)/);
    });
    await fc.assert(holds, { seed: 6, numRuns: 100 });
    expect(await purser.call("get_balance", { token: mint.address })).toMatchObject({ amount: "0.0001" });
  });
});
