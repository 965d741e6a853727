import * as spl from "@solana/spl-token";
import { Authorized, Keypair, Lockup, PublicKey, StakeProgram, SystemProgram } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { build, pay } from "./foreign.ts";

describe.each(NODES)("accounts that a stranger can also take from, on %s", async (name) => {
  const node = await openNode(name);
  const [wallet, stranger] = [node.newWallet(), node.newWallet()];
  const [me, other, friend] = [wallet.publicKey, stranger.publicKey, new PublicKey(newAddress())];
  const [held, issued] = [await createMint(node, stranger), await createMint(node, wallet)];
  const mine = await held.give(me, 1000_000_000n);
  const rent = await node.rent(spl.ACCOUNT_SIZE);
  const purser = await node.start({}, { wallet });
  const limit = { perOperation: "0.1", perDay: "0.1" };
  const limits = { SOL: limit, [held.address]: limit, [issued.address]: limit };

  /** A token account at an address of the stranger's own, so that they can close it and open it again. */
  async function plant(mint, { closer, owner, wrapped = 0n } = {}) {
    const account = Keypair.generate();
    const { publicKey } = account;
    const hand = (type, to) => (to ? [spl.createSetAuthorityInstruction(publicKey, other, type, to)] : []);
    const instructions = [
      SystemProgram.createAccount({
        fromPubkey: other,
        newAccountPubkey: publicKey,
        lamports: Number(rent + wrapped),
        space: spl.ACCOUNT_SIZE,
        programId: spl.TOKEN_PROGRAM_ID,
      }),
      spl.createInitializeAccount3Instruction(publicKey, mint, other),
      ...hand(spl.AuthorityType.CloseAccount, closer),
      ...hand(spl.AuthorityType.AccountOwner, owner),
    ];
    await node.send(instructions, [stranger, account]);
    return publicKey;
  }

  async function openStake(payer, lamports, staker, withdrawer = me, lockup = undefined) {
    const stake = Keypair.generate();
    const order = { fromPubkey: payer.publicKey, stakePubkey: stake.publicKey, lamports, lockup };
    const { instructions } = StakeProgram.createAccount({ ...order, authorized: new Authorized(staker, withdrawer) });
    await node.send(instructions, [payer, stake]);
    return stake.publicKey;
  }
  const stakePubkey = await openStake(wallet, 50e9, me);
  const withdrawTo = (toPubkey) =>
    StakeProgram.withdraw({ stakePubkey, authorizedPubkey: me, toPubkey, lamports: 49e9 }).instructions;

  async function refusal(instructions, policy, signers = []) {
    purser.setPolicy({ ...policy, overLimit: "refuse" });
    const before = await node.lamports(me);
    const text = await purser.refusal("send_transaction", {
      transaction: await build(node, me, instructions, { signers }),
    });
    expect(await node.lamports(me)).toBe(before);
    return text;
  }

  const closable = (mint) => plant(mint, { closer: me });
  test.each([
    [
      "wrapped SOL, where the wallet is only the close authority",
      async () => {
        const account = await closable(spl.NATIVE_MINT);
        return [pay(me, account, 40n * SOL), spl.createSyncNativeInstruction(account)];
      },
      "40.000005 SOL",
    ],
    ["SOL that is not yet wrapped", async () => [pay(me, await closable(spl.NATIVE_MINT), 40n * SOL)], "40.000005 SOL"],
    [
      "tokens",
      async () => [spl.createTransferInstruction(mine, await closable(held.key), me, 1000_000_000n)],
      "1000 t",
    ],
    ["stake", async () => withdrawTo(await closable(spl.NATIVE_MINT)), "49.000005 SOL"],
    ["new tokens", async () => [spl.createMintToInstruction(issued.key, await closable(issued.key), me, 7e6)], "7 t"],
    ["stake under another's staker", async () => withdrawTo(await openStake(stranger, 1e7, other)), "49.000005 SOL"],
  ])("%s: counted, and a payment to the stranger", async (_, instructions, amount) => {
    const text = await refusal(await instructions(), { limits, recipients: [String(friend)] });
    expect(text).toContain(`It takes ${amount}`);
    expect(text).toContain(`It pays ${other}`);
  });

  test("a listed recipient's name on the account does not hide who else can take from it", async () => {
    const account = await plant(held.key, { closer: other, owner: friend });
    const instructions = [spl.createTransferInstruction(mine, account, me, 1n)];
    expect(await refusal(instructions, { limits, recipients: [String(friend)] })).toContain(`It pays ${other}`);
  });

  test("SOL in the wallet's account of a token that a stranger can freeze is counted", async () => {
    expect(await refusal(withdrawTo(mine), { limits })).toContain("It takes 49.000005 SOL");
  });

  // The stranger can empty their account between the simulation and the landing, and the rest still runs.
  test("an account that is handed to the wallet does not make up for what leaves", async () => {
    const account = await plant(spl.NATIVE_MINT, { wrapped: 20n * SOL });
    const handOver = spl.createSetAuthorityInstruction(account, other, spl.AuthorityType.AccountOwner, me);
    const text = await refusal([handOver, pay(me, other, 20n * SOL)], { limits }, [stranger]);
    expect(text).toContain("It takes 20.00001 SOL");
  });

  test("nor does an account that is closed into the wallet", async () => {
    const account = await plant(spl.NATIVE_MINT, { wrapped: 20n * SOL });
    const instructions = [spl.createCloseAccountInstruction(account, me, other), pay(me, other, 20n * SOL)];
    expect(await refusal(instructions, { limits }, [stranger])).toContain(`whatever ${account} holds`);
  });

  const listed = { limits: { SOL: { perDay: "50" } }, recipients: [String(friend)] };
  const giveToFriend = (account) =>
    spl.createSetAuthorityInstruction(account, other, spl.AuthorityType.AccountOwner, friend);
  const open = (payer, { key, accountOf }) =>
    spl.createAssociatedTokenAccountIdempotentInstruction(payer, accountOf(other), other, key);

  // Before each lands, the stranger can give themselves a power that the handing over does not remove.
  test.each([
    [
      "a token account",
      async () => {
        const account = await plant(held.key);
        return [[pay(me, account, 10n * SOL), giveToFriend(account)]];
      },
    ],
    [
      "an associated account that does not exist yet",
      async () => {
        const account = issued.accountOf(other);
        return [[open(other, issued), pay(me, account, 10n * SOL), giveToFriend(account)]];
      },
    ],
    [
      "stake that copies its authorities from the stranger's",
      async () => {
        const [source, part] = [await openStake(stranger, 4e9, other, friend), Keypair.generate()];
        const { programId, space } = StakeProgram;
        const order = { authorizedPubkey: other, splitStakePubkey: part.publicKey, lamports: 2e9 };
        const toFriend = { newAuthorizedPubkey: friend, stakeAuthorizationType: { index: 0 } };
        const instructions = [
          SystemProgram.createAccount({
            fromPubkey: me,
            newAccountPubkey: part.publicKey,
            lamports: 10e9,
            space,
            programId,
          }),
          StakeProgram.splitInstruction({ ...order, stakePubkey: source }),
          ...StakeProgram.authorize({ ...order, ...toFriend, stakePubkey: part.publicKey }).instructions,
        ];
        return [instructions, part];
      },
    ],
  ])("paying into %s pays the stranger, though they hand it to a listed recipient", async (_, draw) => {
    const [instructions, ...signers] = await draw();
    expect(await refusal(instructions, listed, [stranger, ...signers])).toContain(`It pays ${other}`);
  });

  test("rent is counted for an account that exists, if the stranger can close it before the transaction lands", async () => {
    await held.give(other, 0n);
    const text = await refusal([open(me, held)], { ...listed, limits: { SOL: { perDay: "0.001" } } });
    expect(text).toContain(`to ${Number(rent + 5000n) / 1e9} SOL`);
    expect(text).toContain(`It pays ${other}`);
  });

  test("so is the rent of an account that is large enough, if the stranger can open a smaller one in its place", async () => {
    const account = await (await createMint(node, stranger, { program: spl.TOKEN_2022_PROGRAM_ID })).give(other, 0n);
    const enlarge = spl.createReallocateInstruction(account, me, [spl.ExtensionType.MemoTransfer], other);
    await node.send(
      [spl.createReallocateInstruction(account, other, [spl.ExtensionType.MemoTransfer], other)],
      [stranger],
    );
    expect(await refusal([enlarge], listed, [stranger])).toContain(`It pays ${other}`);
  });

  test("growing an account turns its SOL into rent, which the stranger gets by closing it", async () => {
    const { program, give } = await createMint(node, wallet, { program: spl.TOKEN_2022_PROGRAM_ID });
    const account = await give(me, 0n);
    const letClose = spl.createSetAuthorityInstruction(account, me, spl.AuthorityType.CloseAccount, other, [], program);
    await node.send([letClose, pay(me, account, SOL)], [wallet]);
    const enlarge = spl.createReallocateInstruction(account, me, [spl.ExtensionType.MemoTransfer], me);
    expect(await refusal([enlarge], listed)).toContain(`It pays ${other}`);
  });

  test("filling another's account counts the SOL that the wallet could have had by closing it", async () => {
    const account = await closable(held.key);
    await node.send([pay(other, account, 2n * SOL)], [stranger]);
    const text = await refusal([spl.createTransferInstruction(mine, account, me, 1n)], { limits });
    expect(text).toContain(`It takes ${Number(2n * SOL + rent + 5000n) / 1e9} SOL`);
  });

  test("SOL that waits at the wallet's associated address is counted once it becomes rent", async () => {
    const mint = await createMint(node, stranger);
    await node.send([pay(other, mint.accountOf(me), SOL)], [stranger]);
    const opening = spl.createAssociatedTokenAccountInstruction(me, mint.accountOf(me), me, mint.key);
    const text = await refusal([opening], { limits: { SOL: { perOperation: "0.001" } } });
    expect(text).toContain(`It takes ${Number(rent + 5000n) / 1e9} SOL`);
  });

  test("SOL from an address of the wallet's seed is counted, though the address is filled again", async () => {
    const seed = { basePubkey: me, seed: "savings", programId: SystemProgram.programId };
    const savings = await PublicKey.createWithSeed(me, seed.seed, seed.programId);
    await node.send([pay(me, savings, 2n * SOL)], [wallet]);
    const refill = { ...seed, fromPubkey: me, newAccountPubkey: savings, lamports: 2e9, space: 80 };
    const instructions = [
      SystemProgram.transfer({ ...seed, fromPubkey: savings, toPubkey: other, lamports: 2n * SOL }),
      SystemProgram.createAccountWithSeed(refill),
    ];
    expect(await refusal(instructions, { limits })).toContain("It takes 4.000005 SOL");
  });

  test("emptying an account counts the SOL that the stranger can then take by closing it", async () => {
    const account = await plant(held.key, { closer: other, owner: me });
    await node.send(
      [pay(other, account, 3n * SOL), spl.createMintToInstruction(held.key, account, other, 1n)],
      [stranger],
    );
    const text = await refusal([spl.createTransferInstruction(account, mine, me, 1n)], { limits, recipients: [] });
    expect(text).toContain("It takes 3.000005 SOL");
    expect(text).toContain(`It pays ${other}`);
  });

  test("tokens that the wallet mints to itself are counted if the stranger is their permanent delegate", async () => {
    const token = await createMint(node, wallet, {
      extensions: [spl.ExtensionType.PermanentDelegate],
      initialize: (key) => [spl.createInitializePermanentDelegateInstruction(key, other, spl.TOKEN_2022_PROGRAM_ID)],
    });
    const mint = spl.createMintToInstruction(token.key, await token.give(me, 0n), me, 7e6, [], token.program);
    const text = await refusal([mint], { limits: { ...limits, [token.address]: limit }, recipients: [] });
    expect(text).toContain("It takes 7 t");
    expect(text).toContain(`It pays ${other}`);
  });

  test("a lock-up is not lifted unasked by naming the stranger where the wallet's signature belongs", async () => {
    const stake = await openStake(stranger, 1e9, other, other, new Lockup(0, 1e6, me));
    const keys = [stake, other, me].map((pubkey) => ({
      pubkey,
      isWritable: pubkey === stake,
      isSigner: pubkey !== stake,
    }));
    // SetLockup: the time as it is, epoch 0, the custodian as it is.
    const data = Buffer.from(`06000000 00 01${"00".repeat(8)} 00`.replaceAll(" ", ""), "hex");
    const text = await refusal([{ programId: StakeProgram.programId, keys, data }], { limits }, [stranger]);
    expect(text).toContain(`the lockup of stake account ${stake}`);
  });

  test("the wallet's own tools still pay an account whose close authority it is", async () => {
    const payee = node.newWallet();
    const account = await held.give(payee.publicKey, 0n);
    await node.send(
      [spl.createSetAuthorityInstruction(account, payee.publicKey, spl.AuthorityType.CloseAccount, me)],
      [payee],
    );
    const [to, token] = [String(payee.publicKey), held.address];
    purser.setPolicy({ limits, recipients: [to] });
    expect(await purser.call("transfer", { to, token, amount: "0.01" })).toMatchObject({ status: "confirmed" });
    expect(await purser.call("batch_transfer", { csv: `${to},0.02`, token })).toMatchObject({ status: "confirmed" });
    expect(await node.tokens(to, held.key)).toBe(30_000n);
  });

  test("the wallet's own tools still work on an account that it shares with a delegate", async () => {
    const account = await issued.give(me, 0n);
    await node.send([spl.createApproveInstruction(account, other, me, 5_000_000n)], [wallet]);
    purser.setPolicy({ limits: { SOL: limit, [issued.address]: { perDay: "3" } } });
    const mint = (amount) => purser.call("mint_tokens", { token: issued.address, amount });
    expect(await mint("2")).toMatchObject({ status: "confirmed" });
    expect(await node.tokens(me, issued.key)).toBe(2_000_000n);
    expect(await mint("1.5")).toMatchObject({ status: "needs_approval" });
  });
});
