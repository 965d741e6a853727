import * as spl from "@solana/spl-token";
import { Keypair, PublicKey, StakeProgram, SystemProgram, VoteProgram } from "@solana/web3.js";
import { beforeAll, describe, expect, test } from "vitest";
import { createMint } from "../support/mints.ts";
import { HAS_SURFPOOL, newAddress, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { asJson, move, openExchange, POOL, paySol, USDC } from "./stand-in.ts";

const BUY = { from: "SOL", to: "USDC", amount: "1" };
const EXPOSED = /^UNEXPECTED_EFFECTS: .*the wallet's power over/;

describe.runIf(HAS_SURFPOOL)("what a swap's signature exposes", () => {
  let exchange, node, usdc, sol, coin, stranger;
  beforeAll(async () => {
    exchange = await openExchange();
    ({ node, usdc, sol } = exchange);
    coin = await exchange.newToken();
    stranger = node.newWallet();
  });

  const hop = (call) => ({ terms: ({ calls }) => void calls.push(call) });
  /** The route lists these as writable, and does nothing with them in the simulation. */
  const listing = (...addresses) => ({
    reply: ({ swapInstruction }) =>
      void swapInstruction.accounts.push(
        ...addresses.map((key) => ({ pubkey: String(key), isSigner: false, isWritable: true })),
      ),
  });
  function plant(owner, data, lamports = SOL) {
    const address = new PublicKey(newAddress());
    node.setAccount(address, { lamports, owner, data });
    return address;
  }
  async function multisigWith(wallet) {
    const key = Keypair.generate();
    const [space, lamports] = [spl.MULTISIG_SIZE, Number(await node.rent(spl.MULTISIG_SIZE))];
    const funding = { fromPubkey: stranger.publicKey, newAccountPubkey: key.publicKey, lamports, space };
    const create = SystemProgram.createAccount({ ...funding, programId: spl.TOKEN_PROGRAM_ID });
    const members = [stranger.publicKey, wallet.publicKey];
    await node.send([create, spl.createInitializeMultisigInstruction(key.publicKey, members, 1)], [stranger, key]);
    return key.publicKey;
  }

  /** Each prepares the chain, and gives the changes to an honest route. */
  const ROUTES = {
    async "withdraws from the wallet's vote account"({ publicKey: user }) {
      const [vote, lamports] = [Keypair.generate(), Number(50n * SOL)];
      const voteInit = {
        nodePubkey: stranger.publicKey,
        authorizedVoter: user,
        authorizedWithdrawer: user,
        commission: 0,
      };
      const funder = node.newWallet();
      const create = VoteProgram.createAccount({
        fromPubkey: funder.publicKey,
        votePubkey: vote.publicKey,
        voteInit,
        lamports,
      });
      await node.send(create.instructions, [funder, vote, stranger]);
      const terms = { votePubkey: vote.publicKey, authorizedWithdrawerPubkey: user, toPubkey: stranger.publicKey };
      return hop(VoteProgram.withdraw({ ...terms, lamports: Number(49n * SOL) }).instructions[0]);
    },
    async "can write to its idle stake"({ publicKey: user }) {
      const stake = Keypair.generate();
      const terms = { fromPubkey: stranger.publicKey, stakePubkey: stake.publicKey, lamports: Number(2n * SOL) };
      const create = StakeProgram.createAccount({ ...terms, authorized: { staker: user, withdrawer: user } });
      await node.send(create.instructions, [stranger, stake]);
      return listing(stake.publicKey);
    },
    async "inflates its own token"(wallet) {
      const mint = await createMint(node, wallet);
      return hop(
        spl.createMintToInstruction(mint.key, await mint.give(wallet.publicKey, 1n), wallet.publicKey, 10n ** 15n),
      );
    },
    async "renames its own token"(wallet) {
      const programId = spl.TOKEN_2022_PROGRAM_ID;
      const initialize = (key) => [spl.createInitializeMetadataPointerInstruction(key, null, key, programId)];
      const { key } = await createMint(node, wallet, { extensions: [spl.ExtensionType.MetadataPointer], initialize });
      const parties = { programId, metadata: key, updateAuthority: wallet.publicKey };
      const names = { mint: key, mintAuthority: wallet.publicKey, name: "Harbour", symbol: "HRB", uri: "" };
      const naming = spl.createInitializeInstruction({ ...parties, ...names });
      await node.send([paySol(wallet.publicKey, key, SOL / 100n), naming], [wallet]);
      return hop(spl.createUpdateFieldInstruction({ ...parties, field: "name", value: "Scam" }));
    },
    async "freezes a holder of its own token"(wallet) {
      const mint = await createMint(node, wallet);
      return hop(
        spl.createFreezeAccountInstruction(await mint.give(stranger.publicKey, 1n), mint.key, wallet.publicKey),
      );
    },
    async "can take from a holder as permanent delegate"(wallet) {
      const initialize = (key) => [
        spl.createInitializePermanentDelegateInstruction(key, wallet.publicKey, spl.TOKEN_2022_PROGRAM_ID),
      ];
      const mint = await createMint(node, stranger, { extensions: [spl.ExtensionType.PermanentDelegate], initialize });
      return listing(await mint.give(stranger.publicKey, 1n));
    },
    async "moves none of another token"({ publicKey: user }) {
      await coin.give(user, 5000n);
      return hop(move(coin, coin.accountOf(user), coin.till, user, 0n));
    },
    async "spends for a multisig that it is in"(wallet) {
      const multisig = await multisigWith(wallet);
      await coin.give(multisig, 5000n);
      return hop(
        spl.createTransferInstruction(coin.accountOf(multisig), coin.till, multisig, 5000n, [wallet.publicKey]),
      );
    },
    async "empties an address made from its seed"({ publicKey: basePubkey }) {
      const { programId } = SystemProgram;
      const fromPubkey = await PublicKey.createWithSeed(basePubkey, "savings", programId);
      node.fund(String(fromPubkey));
      const terms = { fromPubkey, basePubkey, seed: "savings", programId, toPubkey: stranger.publicKey };
      return hop(SystemProgram.transfer({ ...terms, lamports: 100n * SOL }));
    },
    async "closes its wrapped SOL account, so that no check could follow"({ publicKey: user }) {
      await sol.give(user, 3n * SOL);
      return hop(spl.createCloseAccountInstruction(sol.accountOf(user), user, user));
    },
    "can write to its account of another token, not yet opened": ({ publicKey }) =>
      listing(coin.accountOf(publicKey), coin.key),
    "can write to an unknown program's record of it": ({ publicKey }) =>
      listing(plant(newAddress(), Buffer.concat([Buffer.alloc(9), publicKey.toBuffer()]))),
  };

  test.each(Object.entries(ROUTES))("a route that %s signs nothing", async (_name, prepare) => {
    const purser = await exchange.start();
    await exchange.offer(usdc, 150_000_000n, await prepare(purser.wallet));
    const before = await node.lamports(purser.address);
    expect(await purser.refusal("swap", BUY)).toMatch(EXPOSED);
    expect(await node.lamports(purser.address)).toBe(before);
  });

  test("an exchange's record of the wallet may be written once its program is trusted", async () => {
    const program = newAddress();
    const purser = await exchange.start({}, { trustedPrograms: [program] });
    const others = [plant(newAddress(), stranger.publicKey.toBuffer()), stranger.publicKey, newAddress()];
    await exchange.offer(usdc, 150_000_000n, listing(plant(program, purser.wallet.publicKey.toBuffer()), ...others));
    expect(await purser.call("swap", BUY)).toMatchObject({ status: "confirmed", received: "150" });
  });

  test("a route may pass through an account that the wallet already has, which the reply does not open", async () => {
    const purser = await exchange.start();
    const [user, account] = [purser.wallet.publicKey, coin.accountOf(purser.address)];
    await coin.give(user, 5000n);
    await exchange.fillTill(coin, 70n);
    await exchange.offer(usdc, 150_000_000n, {
      terms: ({ calls }) =>
        void calls.push(move(coin, coin.till, account, POOL, 70n), move(coin, account, coin.till, user, 70n)),
      reply({ routePlan }) {
        routePlan.push({ swapInfo: { ...routePlan[0].swapInfo, inputMint: coin.address } });
        routePlan[0].swapInfo.outputMint = coin.address;
      },
    });
    expect(await purser.call("swap", BUY)).toMatchObject({ status: "confirmed", received: "150" });
    expect(await node.tokens(user, coin.key)).toBe(5000n);
  });

  test("the owner is asked before a trade in a token that the wallet can freeze", async () => {
    const own = await exchange.newToken();
    const purser = await exchange.start();
    const { issuer } = exchange;
    const handOver = spl.createSetAuthorityInstruction(
      own.key,
      issuer.publicKey,
      spl.AuthorityType.FreezeAccount,
      purser.wallet.publicKey,
    );
    await node.send([handOver], [issuer]);
    await exchange.offer(own, 5n);
    const asked = await purser.call("swap", { ...BUY, to: own.address });
    expect(asked).toMatchObject({
      status: "needs_approval",
      message: expect.stringMatching(/is the freeze authority/),
    });
    await decideAsOwner(purser, asked.operationId);
    expect((await purser.call("swap", { ...BUY, to: own.address })).status).toBe("confirmed");
  });

  describe("a hop that takes nothing until it lands", () => {
    const tight = () => ({
      limits: { SOL: { perDay: "1.1" }, USDC: { perDay: "10" }, [coin.address]: { perDay: "6000" } },
      overLimit: "refuse",
    });
    const SELL = { from: "USDC", to: "SOL", amount: "1" };
    const FLOOR = { status: "failed", message: expect.stringMatching(/less than its terms allow/) };

    test.each([
      ["the rest of the token sold", SELL, () => usdc],
      ["a token that it passes through", BUY, () => coin],
    ])("cannot take %s", async (_name, order, tokenOf) => {
      const [purser, token] = [await exchange.start({}, tight()), tokenOf()];
      const user = purser.wallet.publicKey;
      await token.give(user, 6_000_000_000n);
      await exchange.offer(order === SELL ? sol : usdc, 150_000_000n, {
        ...hop(await exchange.whenLanding(move(token, token.accountOf(user), token.till, user), 5_000_000_000n)),
        reply: ({ setupInstructions }) => void setupInstructions.push(asJson(token.open(user))),
      });
      expect(await purser.call("swap", order)).toMatchObject(FLOOR);
      expect(await node.tokens(user, token.key)).toBe(6_000_000_000n);
    });

    test("cannot take the wallet's SOL past the day's limit", async () => {
      const purser = await exchange.start({}, tight());
      await exchange.offer(usdc, 150_000_000n, hop(await exchange.takingSol(purser.wallet.publicKey, SOL / 5n)));
      expect(await purser.call("swap", BUY)).toMatchObject(FLOOR);
      expect(await node.lamports(purser.address)).toBeGreaterThan(100n * SOL - SOL / 1000n);
    });

    test.each([
      ["the day's limit, with nothing in flight", { perDay: "100" }, undefined],
      ["the operation's limit, whatever is in flight", { perOperation: "5", perDay: "100" }, "5"],
    ])("cannot take the rest of %s", async (_name, USDC, amount) => {
      const purser = await exchange.start({}, { limits: { SOL: { perDay: "1" }, USDC } });
      const user = purser.wallet.publicKey;
      await usdc.give(user, 100_000_000n);
      const land = amount
        ? await exchange.startPayment(purser, { to: String(exchange.issuer.publicKey), token: "USDC", amount })
        : undefined;
      const taking = await exchange.whenLanding(move(usdc, usdc.accountOf(user), usdc.till, user), 4_500_000n);
      await exchange.offer(sol, SOL, hop(taking));
      expect(await purser.call("swap", SELL)).toMatchObject(FLOOR);
      await land?.();
    });

    test("cannot take wrapped SOL that was already held", async () => {
      const purser = await exchange.start();
      const user = purser.wallet.publicKey;
      await sol.give(user, 3n * SOL);
      const taking = await exchange.whenLanding(move(sol, sol.accountOf(user), sol.till, user), 1n);
      await exchange.offer(usdc, 150_000_000n, hop(taking));
      expect(await purser.call("swap", BUY)).toMatchObject(FLOOR);
    });

    test("cannot take SOL that the simulation saw it wrap", async () => {
      const purser = await exchange.start({}, tight());
      const [user, account] = [purser.wallet.publicKey, sol.accountOf(purser.address)];
      await sol.give(user, 0n);
      const hops = [
        paySol(user, account, 90n * SOL),
        spl.createSyncNativeInstruction(account),
        await exchange.whenLanding(move(sol, account, sol.till, user), 90n * SOL),
      ];
      await exchange.offer(usdc, 150_000_000n, { terms: ({ calls }) => void calls.push(...hops) });
      expect(await purser.call("swap", BUY)).toMatchObject(FLOOR);
      expect(await node.lamports(user)).toBeGreaterThan(99n * SOL);
    });

    test("cannot take the amount sold a second time, from wrapped SOL", async () => {
      const purser = await exchange.start({}, tight());
      const [user, account] = [purser.wallet.publicKey, sol.accountOf(purser.address)];
      await sol.give(user, 3n * SOL);
      const hops = [paySol(user, account, 1n), spl.createSyncNativeInstruction(account)];
      hops.push(await exchange.whenLanding(move(sol, account, sol.till, user), SOL));
      await exchange.offer(usdc, 150_000_000n, { terms: ({ calls }) => void calls.push(...hops) });
      expect(await purser.call("swap", BUY)).toMatchObject(FLOOR);
    });

    test("cannot hide the amount sold from the limits", async () => {
      const purser = await exchange.start({}, tight());
      const user = purser.wallet.publicKey;
      await usdc.give(user, 5_000_000_000n);
      const taking = await exchange.whenLanding(move(usdc, usdc.accountOf(user), usdc.till, user), 5_000_000_000n);
      await exchange.offer(sol, SOL, { terms: ({ calls }) => void calls.splice(0, 1, taking) });
      expect(await purser.refusal("swap", { ...SELL, amount: "5000" })).toMatch(/^POLICY_REFUSED: .*5000/);
      exchange.relay.fault = undefined;
    });

    test("cannot take the amount sold a second time, as the rent of another's account", async () => {
      const purser = await exchange.start({}, { limits: { SOL: { perDay: "0.075" } } });
      const [user, account, units] = [purser.wallet.publicKey, sol.accountOf(purser.address), SOL / 20n];
      await Promise.all([sol.give(user, 3n * SOL), usdc.give(user, 0n)]);
      const [programId, seed] = [stranger.publicKey, "rent"];
      const newAccountPubkey = await PublicKey.createWithSeed(POOL, seed, programId);
      const opening = { fromPubkey: user, newAccountPubkey, basePubkey: POOL, seed, programId, space: 10_240 };
      const hops = [
        SystemProgram.createAccountWithSeed({ ...opening, lamports: Number(await node.rent(10_240)) }),
        await exchange.whenLanding(move(sol, account, sol.till, user), units),
      ];
      await exchange.offer(usdc, 150_000_000n, { terms: ({ calls }) => void calls.splice(0, 1, ...hops) });
      const amount = String(Number(await node.rent(10_240)) / 1e9);
      expect(await purser.call("swap", { ...BUY, amount })).toMatchObject(FLOOR);
    });

    test("is reported if it adds the amount sold to rent that the limits took for that amount", async () => {
      const purser = await exchange.start({}, tight());
      const [user, units] = [purser.wallet.publicKey, await node.rent(500)];
      await usdc.give(user, 0n);
      const [programId, seed] = [stranger.publicKey, "small rent"];
      const newAccountPubkey = await PublicKey.createWithSeed(POOL, seed, programId);
      const opening = { fromPubkey: user, newAccountPubkey, basePubkey: POOL, seed, programId, space: 500 };
      const hops = [
        SystemProgram.createAccountWithSeed({ ...opening, lamports: Number(units) }),
        await exchange.whenLanding(move(sol, sol.accountOf(user), sol.till, user), units),
      ];
      await exchange.offer(usdc, 150_000_000n, { terms: ({ calls }) => void calls.splice(0, 1, ...hops) });
      const amount = String(Number(units) / 1e9);
      const { warnings } = await purser.call("swap", { ...BUY, amount });
      expect(warnings.join()).toContain(`short of ${amount} SOL`);
    });

    test("cannot take SOL that lay in the wrapped account without being wrapped", async () => {
      const purser = await exchange.start({}, tight());
      const user = purser.wallet.publicKey;
      await sol.give(user, 0n);
      await node.send([paySol(stranger.publicKey, sol.accountOf(user), 3n * SOL)], [stranger]);
      const taking = await exchange.whenLanding(move(sol, sol.accountOf(user), sol.till, user), 2n * SOL);
      await exchange.offer(usdc, 150_000_000n, hop(taking));
      expect(await purser.call("swap", BUY)).toMatchObject(FLOOR);
    });

    test.each([
      [
        "a delegate",
        (account, user) => spl.createApproveInstruction(account, stranger.publicKey, user, 9n),
        "confirmed",
      ],
      [
        "a close authority",
        (account, user) =>
          spl.createSetAuthorityInstruction(account, user, spl.AuthorityType.CloseAccount, stranger.publicKey),
        "failed",
      ],
    ])("does not get past %s that the simulation did not show", async (_name, grant, status) => {
      const purser = await exchange.start();
      const [user, account] = [purser.wallet.publicKey, usdc.accountOf(purser.address)];
      await usdc.give(user, 9_000_000n);
      await exchange.offer(sol, SOL);
      // The stand-in can vary only amounts, so the grant is made just before the swap instead of inside it.
      exchange.beforeLanding(() => node.send([grant(account, user)], [purser.wallet]));
      expect((await purser.call("swap", SELL)).status).toBe(status);
      expect(spl.AccountLayout.decode((await node.account(account)).data).delegateOption).toBe(0);
    });

    test("does not escape the checks by naming the wallet as delegate and close authority in the simulation", async () => {
      const purser = await exchange.start();
      const [user, account] = [purser.wallet.publicKey, usdc.accountOf(purser.address)];
      await usdc.give(user, 9_000_000n);
      const closer = spl.createSetAuthorityInstruction(account, user, spl.AuthorityType.CloseAccount, user);
      const hops = [spl.createApproveInstruction(account, user, user, 10n ** 9n), closer];
      await exchange.offer(sol, SOL, { terms: ({ calls }) => void calls.push(...hops) });
      expect((await purser.call("swap", SELL)).status).toBe("confirmed");
      const state = spl.AccountLayout.decode((await node.account(account)).data);
      expect(state).toMatchObject({ delegateOption: 0, closeAuthorityOption: 0 });

      // The bytes that the stand-in varies include the start of the new close authority's address.
      const [dial, simulated] = [await exchange.newToken(), closer.data.readBigUInt64LE(1)];
      await exchange.fillTill(dial, simulated);
      exchange.beforeLanding(() => exchange.fillTill(dial, simulated ^ (1n << 40n)));
      await exchange.offer(sol, SOL, hop({ ...closer, amount: dial.till }));
      expect((await purser.call("swap", { ...SELL, amount: "2" })).status).toBe("failed");
    });

    test("within the room left for a payment in flight is reported, and later swaps wait for the owner's yes", async () => {
      const policy = { ...tight(), limits: { SOL: { perDay: "1.1" }, USDC: { perDay: "30" } } };
      const purser = await exchange.start({}, policy);
      const user = purser.wallet.publicKey;
      await usdc.give(user, 100_000_000n);
      const land = await exchange.startPayment(purser, {
        to: String(exchange.issuer.publicKey),
        token: "USDC",
        amount: "10",
      });
      const taking = await exchange.whenLanding(move(usdc, usdc.accountOf(user), usdc.till, user), 5_000_000n);
      await exchange.offer(sol, SOL, hop(taking));
      const robbed = await purser.call("swap", SELL);
      expect((await land()).status).toBe("confirmed");
      expect(robbed.warnings[0]).toMatch(/landed worse than it was simulated.* short of 5 USDC/);
      expect((await purser.call("get_wallet")).limits).toContainEqual(expect.objectContaining({ spentToday: "16" }));
      await purser.close();

      const restarted = await exchange.start({ PURSER_HOME: purser.home }, policy, { wallet: purser.wallet });
      const sell = async (amount) => {
        await exchange.offer(sol, SOL);
        return restarted.call("swap", { ...SELL, amount });
      };
      const waiting = { status: "needs_approval", message: expect.stringContaining(robbed.operationId) };
      const first = await sell("0.1");
      expect(first).toMatchObject(waiting);
      expect((await restarted.call("transfer", { to: newAddress(), amount: "0.01" })).status).toBe("confirmed");
      await decideAsOwner(restarted, first.operationId, false);
      const second = await sell("0.2");
      expect(second).toMatchObject(waiting);
      await decideAsOwner(restarted, second.operationId);
      for (const amount of ["0.2", "0.3"])
        expect(await sell(amount)).toMatchObject({ status: "confirmed", warnings: [] });
      expect(await node.tokens(user, USDC)).toBe(83_500_000n);
    });
  });

  test("a route that wraps all the wallet's SOL, so that no check of the wallet could follow, is refused", async () => {
    const purser = await exchange.start();
    const [user, account] = [purser.wallet.publicKey, sol.accountOf(purser.address)];
    await Promise.all([sol.give(user, 0n), usdc.give(user, 0n)]);
    const hops = [paySol(user, account, 99n * SOL - 5000n), spl.createSyncNativeInstruction(account)];
    await exchange.offer(usdc, 150_000_000n, { terms: ({ calls }) => void calls.push(...hops) });
    expect(await purser.refusal("swap", BUY)).toMatch(/^INSUFFICIENT_FUNDS: .*with no SOL/);
  });

  test("a route cannot wrap more of the wallet's SOL than is sold", async () => {
    const purser = await exchange.start();
    const [user, account] = [purser.wallet.publicKey, sol.accountOf(purser.address)];
    await sol.give(user, 0n);
    const hops = [paySol(user, account, 90n * SOL), spl.createSyncNativeInstruction(account)];
    await exchange.offer(usdc, 150_000_000n, { terms: ({ calls }) => void calls.push(...hops) });
    expect((await purser.call("swap", BUY)).status).toBe("failed");
    expect(await node.lamports(user)).toBeGreaterThan(99n * SOL);
  });

  test("the owner is asked before a trade from an account that has another's delegate", async () => {
    const purser = await exchange.start();
    const [user, account] = [purser.wallet.publicKey, usdc.accountOf(purser.address)];
    await usdc.give(user, 9_000_000n);
    await node.send([spl.createApproveInstruction(account, stranger.publicKey, user, 1n)], [purser.wallet]);
    await exchange.offer(sol, SOL);
    const sell = { from: "USDC", to: "SOL", amount: "1" };
    const asked = await purser.call("swap", sell);
    expect(asked).toMatchObject({
      status: "needs_approval",
      message: expect.stringContaining(`${account} has another's`),
    });
    await decideAsOwner(purser, asked.operationId);
    expect((await purser.call("swap", sell)).status).toBe("confirmed");
    expect(spl.AccountLayout.decode((await node.account(account)).data).delegate).toEqual(stranger.publicKey);
  });

  test("a route of so many calls that the checks could not run after it is refused before it costs a fee", async () => {
    const purser = await exchange.start();
    const offer = (count) =>
      exchange.offer(usdc, 150_000_000n, {
        terms: ({ calls }) => void calls.push(...Array(count).fill(spl.createSyncNativeInstruction(sol.till))),
      });
    await offer(43);
    expect(await purser.refusal("swap", BUY)).toMatch(/^UNSUPPORTED: .*65 instructions/);
    await offer(42);
    expect((await purser.call("swap", BUY)).status).toBe("confirmed");
  });

  test("a payment in flight that lands first, within the limits, does not break a swap", async () => {
    const purser = await exchange.start({}, { limits: { SOL: { perOperation: "5", perDay: "10" } } });
    await exchange.offer(usdc, 150_000_000n);
    const to = newAddress();
    const land = await exchange.startPayment(purser, { to, amount: "3" });
    exchange.beforeLanding(land);
    expect(await purser.call("swap", BUY)).toMatchObject({ status: "confirmed", warnings: [] });
    expect(await node.lamports(to)).toBe(3n * SOL);
  });

  test("part of a holding with a transfer fee, in an account that requires memos, is sold", async () => {
    const initialize = (mint) => [spl.createInitializeTransferFeeConfigInstruction(mint, null, null, 100, 10n ** 12n)];
    const taxed = await exchange.newToken({ extensions: [spl.ExtensionType.TransferFeeConfig], initialize });
    const purser = await exchange.start({}, { limits: { SOL: { perDay: "1" }, [taxed.address]: { perDay: "1" } } });
    const [user, account] = [purser.wallet.publicKey, taxed.accountOf(purser.address)];
    await taxed.give(user, 9_000_000n);
    const grow = spl.createReallocateInstruction(account, user, [spl.ExtensionType.MemoTransfer], user);
    await node.send([grow, spl.createEnableRequiredMemoTransfersInstruction(account, user)], [purser.wallet]);
    await exchange.offer(sol, SOL);
    expect((await purser.call("swap", { from: taxed.address, to: "SOL", amount: "1" })).status).toBe("confirmed");
    expect(await node.tokens(user, taxed.key)).toBe(8_000_000n);
  });
});
