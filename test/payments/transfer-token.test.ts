import * as spl from "@solana/spl-token";
import { ComputeBudgetProgram, Keypair, PublicKey, SystemProgram } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { formatSol } from "../../src/core/amounts.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { runExamples } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

const { ExtensionType, TOKEN_2022_PROGRAM_ID: TOKEN_2022, TOKEN_PROGRAM_ID: TOKEN } = spl;

describe.each(NODES)("transfer of tokens on %s", async (name) => {
  const node = await openNode(name);
  const purser = await node.start();
  const issuer = node.newWallet();
  const authority = issuer.publicKey;

  /** A mint with 6 decimals, of which the wallet holds 100. */
  async function held(options) {
    const mint = await createMint(node, issuer, options);
    await mint.give(purser.address, 100_000_000n);
    return mint;
  }
  const extended = (type, initialize) => held({ extensions: [type], initialize: (key) => [initialize(key)] });
  const pay = (mint, to, amount, more) =>
    purser.call("transfer", { to: String(to), amount, token: mint.address, ...more });
  const refusal = (mint, to, amount = "1") =>
    purser.refusal("transfer", { to: String(to), amount, token: mint.address });

  async function openAccount(mint, owner, extensions = []) {
    const [account, space] = [Keypair.generate(), spl.getAccountLen(extensions)];
    const lamports = Number(await node.rent(space));
    const create = SystemProgram.createAccount({
      fromPubkey: authority,
      newAccountPubkey: account.publicKey,
      lamports,
      space,
      programId: mint.program,
    });
    await node.send(
      [
        create,
        spl.createInitializeAccount3Instruction(account.publicKey, mint.key, new PublicKey(owner), mint.program),
      ],
      [issuer, account],
    );
    return account.publicKey;
  }

  test.each([TOKEN, TOKEN_2022])("opens the recipient's account and shows its rent (%s)", async (program) => {
    const [mint, to] = [await held({ program }), newAddress()];
    const result = await pay(mint, to, "1.000001");
    expect(result).toMatchObject({
      status: "confirmed",
      received: "1.000001",
      rent: formatSol(await node.lamports(mint.accountOf(to))),
    });
    expect(result.changes).toContainEqual({ owner: to, token: mint.address, amount: "1.000001" });
    expect([await node.tokens(to, mint.key), await node.tokens(purser.address, mint.key)]).toEqual([
      1_000_001n,
      98_999_999n,
    ]);
    expect((await pay(mint, to, "2")).rent).toBeUndefined();
    expect(await refusal(mint, to, "0.0000001")).toMatch(/7 decimals and the token has 6/);
    expect(await refusal(mint, to, "97")).toMatch(/^INSUFFICIENT_FUNDS: The wallet has 96.999999/);
  });

  test("twenty at once to a wallet with no account all land, and one pays the rent", async () => {
    const [mint, to] = [await held(), newAddress()];
    const results = await Promise.all(
      Array.from({ length: 20 }, (_, n) => pay(mint, to, "1", { idempotencyKey: `${to}-${n}` })),
    );
    expect(results.map(({ status }) => status)).toEqual(Array(20).fill("confirmed"));
    expect(await node.tokens(to, mint.key)).toBe(20_000_000n);
    expect(results.flatMap(({ rent }) => rent ?? [])).toEqual([formatSol(await node.rent(spl.ACCOUNT_SIZE))]);
  });

  test("a token account of the mint is paid directly, with nothing nested under it", async () => {
    const [mint, owner] = [await held(), newAddress()];
    const account = await openAccount(mint, owner);
    await pay(mint, account, "3");
    expect(spl.unpackAccount(account, await node.account(account)).amount).toBe(3_000_000n);
    expect([await node.account(mint.accountOf(account)), await node.account(mint.accountOf(owner))]).toEqual([
      null,
      null,
    ]);
  });

  test("another mint's account, a mint, a program and a sold account are unsafe", async () => {
    const [mint, other, seller] = [await held(), await held(), node.newWallet()];
    const sold = await mint.give(seller.publicKey, 0n);
    await node.send(
      [spl.createSetAuthorityInstruction(sold, seller.publicKey, spl.AuthorityType.AccountOwner, authority)],
      [seller],
    );
    for (const to of [other.accountOf(purser.address), mint.key, TOKEN, seller.publicKey]) {
      expect(await refusal(mint, to)).toMatch(/^UNSAFE_RECIPIENT/);
    }
    expect(await node.tokens(purser.address, mint.key)).toBe(100_000_000n);
  });

  test("all gathers tokens from outside the associated account", async () => {
    const [mint, to] = [await held(), newAddress()];
    await node.send(
      [spl.createMintToInstruction(mint.key, await openAccount(mint, purser.address), authority, 5n)],
      [issuer],
    );
    expect(await pay(mint, to, "all")).toMatchObject({ amount: "100.000005" });
    expect([await node.tokens(to, mint.key), await node.tokens(purser.address, mint.key)]).toEqual([100_000_005n, 0n]);
  });

  test("a transfer fee is stated with what the recipient gets", async () => {
    const mint = await extended(ExtensionType.TransferFeeConfig, (key) =>
      spl.createInitializeTransferFeeConfigInstruction(key, authority, authority, 250, 10n ** 9n),
    );
    const to = newAddress();
    const result = await pay(mint, to, "10");
    expect(result).toMatchObject({ amount: "10", received: "9.75", warnings: [expect.stringMatching(/fee of 0.25/)] });
    expect(await node.tokens(to, mint.key)).toBe(9_750_000n);
  });

  test("a required memo is asked for, and satisfies the program", async () => {
    const [mint, owner] = [await held({ program: TOKEN_2022 }), node.newWallet()];
    const account = await openAccount(mint, owner.publicKey, [ExtensionType.MemoTransfer]);
    await node.send([spl.createEnableRequiredMemoTransfersInstruction(account, owner.publicKey)], [owner]);
    expect(await refusal(mint, account)).toMatch(/requires a memo/);
    await pay(mint, account, "1", { memo: "42" });
    expect(await node.tokens(owner.publicKey, mint.key)).toBe(1_000_000n);
  });

  test("a transfer hook gets the extra accounts that it lists", async () => {
    // The compute budget program accepts any call from another program, so it can stand as a hook.
    const hook = ComputeBudgetProgram.programId;
    const mint = await extended(ExtensionType.TransferHook, (key) =>
      spl.createInitializeTransferHookInstruction(key, authority, hook, TOKEN_2022),
    );
    const [extra, to] = [new PublicKey(newAddress()), newAddress()];
    const header = [105, 37, 101, 197, 75, 251, 102, 26, 39, 0, 0, 0, 1, 0, 0, 0];
    const data = Buffer.from([...header, 0, ...extra.toBytes(), 0, 0]);
    node.setAccount(spl.getExtraAccountMetaAddress(mint.key, hook), { lamports: SOL, owner: hook, data });
    const { signature, warnings } = await pay(mint, to, "1");
    const { transaction } = await node.rpc("getTransaction", signature, { encoding: "json", commitment: "confirmed" });
    expect(transaction.message.accountKeys).toContain(extra.toBase58());
    expect(warnings).toEqual([expect.stringContaining(hook.toBase58())]);
    expect(await node.tokens(to, mint.key)).toBe(1_000_000n);
  });

  test("a scaled amount is the one that wallets show", async () => {
    const mint = await extended(ExtensionType.ScaledUiAmountConfig, (key) =>
      spl.createInitializeScaledUiAmountConfigInstruction(key, authority, 2.5),
    );
    const to = newAddress();
    expect(await purser.call("get_balance", { token: mint.address })).toMatchObject({ amount: "250" });
    expect((await pay(mint, to, "10")).changes).toContainEqual({ owner: to, token: mint.address, amount: "10" });
    expect(await node.tokens(to, mint.key)).toBe(4_000_000n);
  });

  test("an interest-bearing amount includes its interest", async () => {
    const mint = await extended(ExtensionType.InterestBearingConfig, (key) =>
      spl.createInitializeInterestBearingMintInstruction(key, authority, 500),
    );
    const account = await node.account(mint.key);
    // Backdates the mint by one year at 5%, which multiplies amounts by e^0.05.
    const config = spl.getExtensionData(ExtensionType.InterestBearingConfig, account.data.subarray(166));
    for (const offset of [32, 42]) config.writeBigInt64LE(config.readBigInt64LE(offset) - 31_556_736n, offset);
    node.setAccount(mint.key, account);
    const to = newAddress();
    expect(Number((await purser.call("get_balance", { token: mint.address })).amount)).toBeCloseTo(105.127, 2);
    await pay(mint, to, "10.512711");
    expect(Number(await node.tokens(to, mint.key)) / 1e6).toBeCloseTo(10, 3);
  });

  test("frozen, paused and non-transferable tokens are refused by name", async () => {
    const [frozen, to] = [await held(), newAddress()];
    const freeze = (account) =>
      node.send([spl.createFreezeAccountInstruction(account, frozen.key, authority)], [issuer]);
    await freeze(await frozen.give(to, 0n));
    expect(await refusal(frozen, to)).toMatch(/recipient's account for this token is frozen/);
    await freeze(frozen.accountOf(purser.address));
    expect(await refusal(frozen, newAddress())).toMatch(/in this wallet is frozen/);

    const paused = await extended(ExtensionType.PausableConfig, (key) =>
      spl.createInitializePausableConfigInstruction(key, authority),
    );
    await node.send([spl.createPauseInstruction(paused.key, authority)], [issuer]);
    expect(await refusal(paused, to)).toMatch(/is paused/);

    const bound = await extended(ExtensionType.NonTransferable, (key) =>
      spl.createInitializeNonTransferableMintInstruction(key, TOKEN_2022),
    );
    expect(await refusal(bound, to)).toMatch(/is non-transferable/);
  });

  test("a symbol is never looked up, and a wallet without SOL is told what to add", async () => {
    expect(await purser.refusal("transfer", { to: newAddress(), amount: "1", token: "USDT" })).toMatch(
      /not a known token/,
    );
    const [mint, poor] = [await held(), await node.start()];
    await mint.give(poor.address, 1_000_000n);
    await poor.call("transfer", { to: newAddress(), amount: "99.998" });
    expect(await poor.refusal("transfer", { to: newAddress(), amount: "1", token: mint.address })).toMatch(
      /^INSUFFICIENT_FUNDS.*Add 0\.00\d+ SOL/,
    );
  });

  test("at most three round trips come before the send, simulation included", async () => {
    const relay = await startRelay(node);
    const [mint, own] = [await held(), await node.start({ RPC_URL: relay.url }, { wallet: purser.wallet })];
    const send = () => own.call("transfer", { to: newAddress(), amount: "1", token: mint.address });
    await send();
    expect(await relay.roundTrips(send, "sendTransaction")).toBeLessThanOrEqual(3);
  });

  test("its examples run", async () => {
    await runExamples(purser, ["transfer"], { [EXAMPLE.mint]: (await held()).address });
  });
});
