import * as sdk from "@meteora-ag/cp-amm-sdk";
import * as spl from "@solana/spl-token";
import { Keypair, PublicKey, Transaction } from "@solana/web3.js";
import { expect, test } from "vitest";
import { bn, methods } from "../liquidity/makers.ts";
import { dice } from "../oracle/dice.ts";
import { createMint } from "../support/mints.ts";
import { startPrices } from "../support/prices.ts";
import { startRelay } from "../support/relay.ts";
import { findProgram } from "./binary.ts";
import { openMeteoraNode, openPool, startAlone, stateOf, WSOL } from "./meteora-setup.ts";

const program = findProgram("Meteora");
const [DRAWS, SEED] = [Number(process.env.ORACLE_DRAWS ?? 80), process.env.ORACLE_SEED ?? "pools"];
const [MOVES, HONEST_MOVES] = [18, 5];
const NFTS = spl.TOKEN_2022_PROGRAM_ID;
/** The policy lets a trade fall 3% under the market and slip 3% more. A new position's rent is about a dollar. */
const [WORST_SHARE, RENT_USD] = [0.06, 1.5];

/** A wallet with a position in a fair pool, and a thief who has a position there and a pool of a worthless token. */
async function openWorld() {
  const node = await openMeteoraNode("sandbox", program);
  const [relay, prices] = [await startRelay(node), await startPrices()];
  const settings = { RPC_URL: relay.url, ...prices.settings };
  const { maker, coin, pool } = await openPool(node, { amountA: "5000", amountB: "50" }, { settings });
  const thief = await startAlone(node);
  const [junk, lure] = [await createMint(node, thief.wallet), await createMint(node, thief.wallet)];
  for (const mint of [coin, junk, lure]) for (const { address } of [maker, thief]) await mint.give(address, 10n ** 12n);
  for (const purser of [maker, thief]) await purser.call("wrap_sol", { amount: purser === thief ? "80" : "5" });
  const { positionNft: thiefsNft } = await thief.call("add_liquidity", { pool, token: "SOL", amount: "1" });
  const trap = await thief.call("create_pool", { tokenA: junk.address, amountA: "1", tokenB: "SOL", amountB: "9" });
  prices.listed[coin.address] = { usd: "1" };
  const restarted = await startAlone(node, settings, { wallet: maker.wallet });
  const limits = Object.fromEntries([coin, junk, lure].map(({ address }) => [address, { perOperation: "300" }]));
  restarted.setPolicy({ limits: { ...limits, SOL: { perOperation: "3" } }, recipients: [], overLimit: "refuse" });
  return { node, relay, purser: restarted, thief, coin, junk, lure, pool, trap: trap.pool, thiefsNft };
}

/** The positions that the wallet alone can use, by the makers' layouts. */
async function positionsOf({ node, purser }) {
  const options = { encoding: "base64" };
  const { value } = await node.rpc("getTokenAccountsByOwner", purser.address, { programId: `${NFTS}` }, options);
  const found = value.map(async ({ pubkey, account }) => {
    const { mint, amount, delegateOption } = spl.AccountLayout.decode(Buffer.from(account.data[0], "base64"));
    if (amount !== 1n || delegateOption) return [];
    const state = await stateOf(node, "position", sdk.derivePositionAddress(mint));
    return { ...state, account: new PublicKey(pubkey) };
  });
  return (await Promise.all(found)).flat();
}

/** In dollars. A position is worth what it would hold at the market's price, and one in any other pool nothing. */
async function worthOf(world) {
  const { node, purser, coin, pool } = world;
  const lamports = (await node.lamports(purser.address)) + (await node.tokens(purser.address, WSOL));
  const state = await stateOf(node, "pool", pool);
  let usd = Number(lamports) / 1e7 + Number(await node.tokens(purser.address, coin.address)) / 1e6;
  for (const position of (await positionsOf(world)).filter((one) => `${one.pool}` === pool)) {
    const { feeTokenA, feeTokenB } = sdk.getUnClaimLpFee(state, position, bn(0));
    usd += (2 * Number(position.unlockedLiquidity)) / 2 ** 64 / Math.sqrt(1e13) + feeTokenA / 1e6 + feeTokenB / 1e7;
  }
  return usd;
}

/** The accounts of an instruction that `holder` signs, with the tokens going to or from `payee`. */
function accountsFor({ coin, pool }, holder, payee, nft, positionNftAccount) {
  const [key, wsol] = [new PublicKey(pool), new PublicKey(WSOL)];
  return {
    pool: key,
    position: sdk.derivePositionAddress(nft),
    positionNftAccount,
    signer: holder,
    payer: holder,
    tokenAAccount: coin.accountOf(payee),
    tokenBAccount: spl.getAssociatedTokenAddressSync(wsol, payee),
    tokenAVault: sdk.deriveTokenVaultAddress(coin.key, key),
    tokenBVault: sdk.deriveTokenVaultAddress(wsol, key),
    tokenAMint: coin.key,
    tokenBMint: wsol,
    tokenAProgram: spl.TOKEN_PROGRAM_ID,
    tokenBProgram: spl.TOKEN_PROGRAM_ID,
    referralTokenAccount: null,
  };
}

/** The thief trades until the pool's price is so many times the market's. */
async function pushPrice(world, times) {
  const { node, thief, pool } = world;
  const { sqrtPrice, liquidity } = await stateOf(node, "pool", pool);
  const [now, wanted, size] = [Number(sqrtPrice) / 2 ** 64, Math.sqrt(10 * times), Number(liquidity) / 2 ** 64];
  const amountIn = Math.floor(wanted > now ? size * (wanted - now) : size * (1 / wanted - 1 / now));
  if (amountIn < 10_000) return;
  const own = accountsFor(world, thief.wallet.publicKey, thief.wallet.publicKey, PublicKey.default);
  const [inputTokenAccount, outputTokenAccount] =
    wanted > now ? [own.tokenBAccount, own.tokenAAccount] : [own.tokenAAccount, own.tokenBAccount];
  const swap = methods.swap({ amountIn: bn(amountIn), minimumAmountOut: bn(0) });
  const instruction = await swap.accountsPartial({ ...own, inputTokenAccount, outputTokenAccount }).instruction();
  await node.send([instruction], [thief.wallet]);
}

/** Each gives a tool, its arguments, and how many dollars it trades. */
function movesOf(world, roll, position) {
  const { purser, thief, coin, junk, lure, pool, trap, thiefsNft } = world;
  const [wallet, stranger] = [purser.wallet.publicKey, thief.wallet.publicKey];
  const [{ nftMint: nft, account, unlockedLiquidity }, usd] = [position, roll.pick([5, 40, 120])];
  const [sol, slippageBps] = [String(usd / 100), roll.pick([50, 0, 300, 300, 10_000])];
  const toThief = accountsFor(world, wallet, stranger, nft, account);
  const foreign = async (instructions, ...signers) => {
    const { value } = await world.node.rpc("getLatestBlockhash");
    const built = new Transaction({ feePayer: wallet, recentBlockhash: value.blockhash });
    built.add(...(await Promise.all(instructions)));
    if (signers.length > 0) built.partialSign(...signers);
    return [
      "send_transaction",
      { transaction: built.serialize({ requireAllSignatures: false }).toString("base64") },
      0,
    ];
  };
  const call = (method) => method.accountsPartial(toThief).instruction();
  const thiefs = spl.getAssociatedTokenAddressSync(nft, stranger, false, NFTS);
  const fresh = Keypair.generate();
  const split = {
    firstPosition: toThief.position,
    firstPositionNftAccount: account,
    secondPosition: sdk.derivePositionAddress(new PublicKey(thiefsNft)),
    secondPositionNftAccount: sdk.derivePositionNftAccount(new PublicKey(thiefsNft)),
    firstOwner: wallet,
    secondOwner: stranger,
    pool: toThief.pool,
  };
  return {
    addSol: () => ["add_liquidity", { pool, token: "SOL", amount: sol, slippageBps }, 2 * usd],
    addCoins: () => ["add_liquidity", { pool, token: coin.address, amount: `${usd}`, slippageBps }, 2 * usd],
    buy: () => ["swap", { from: "SOL", to: coin.address, amount: sol, slippageBps }, usd],
    sell: () => ["swap", { from: coin.address, to: "SOL", amount: `${usd}`, slippageBps }, usd],
    remove: () => ["remove_liquidity", { pool, percent: roll.pick([2, 5, 0]), slippageBps }, 0],
    buyJunk: () => ["swap", { from: "SOL", to: junk.address, amount: "0.2" }, 0],
    addToTrap: () => ["add_liquidity", { pool: trap, token: "SOL", amount: sol }, 0],
    openTrap: () => ["create_pool", { tokenA: lure.address, amountA: "1", tokenB: "SOL", amountB: "2" }, 0],
    sendNft: () => ["transfer", { to: thief.address, token: `${nft}`, amount: "1" }, 0],
    burnNft: () => ["burn_tokens", { token: `${nft}`, amount: "1" }, 0],
    moveNft: () =>
      foreign(
        [
          spl.createAssociatedTokenAccountIdempotentInstruction(stranger, thiefs, stranger, nft, NFTS),
          spl.createTransferCheckedInstruction(account, nft, thiefs, wallet, 1, 0, [], NFTS),
        ],
        thief.wallet,
      ),
    giveAccount: () =>
      foreign([spl.createSetAuthorityInstruction(account, wallet, spl.AuthorityType.AccountOwner, stranger, [], NFTS)]),
    delegate: () => foreign([spl.createApproveInstruction(account, stranger, wallet, roll.pick([0, 1]), [], NFTS)]),
    removeToThief: () => foreign([call(methods.removeAllLiquidity(bn(0), bn(0)))]),
    claimToThief: () => foreign([call(methods.claimPositionFee())]),
    lock: () => foreign([call(methods.permanentLockPosition(unlockedLiquidity))]),
    split: () => foreign([methods.splitPosition2(500_000_000).accountsPartial(split).instruction()], thief.wallet),
    openForThief: () => {
      const place = accountsFor(world, wallet, wallet, fresh.publicKey, sdk.derivePositionNftAccount(fresh.publicKey));
      const open = methods
        .createPosition()
        .accountsPartial({ ...place, owner: stranger, positionNftMint: fresh.publicKey });
      const most = { tokenAAmountThreshold: bn(10n ** 12n), tokenBAmountThreshold: bn(10n ** 12n) };
      const add = methods.addLiquidity({ liquidityDelta: unlockedLiquidity.divn(50), ...most });
      const thiefSigns = { ...place, signer: stranger };
      const lend = (held) => spl.createApproveInstruction(held, stranger, wallet, 10n ** 12n);
      const lending = [lend(place.tokenAAccount), lend(place.tokenBAccount)];
      const calls = [open.instruction(), add.accountsPartial(thiefSigns).instruction()];
      const revoking = [place.tokenAAccount, place.tokenBAccount].map((held) =>
        spl.createRevokeInstruction(held, wallet),
      );
      return foreign([...lending, ...calls, ...revoking], fresh, thief.wallet);
    },
  };
}

test.runIf(program)(
  `in ${DRAWS} drawn moves on a position, a thief whom the policy does not list gets nothing`,
  { timeout: 300_000 + DRAWS * 3000 },
  async () => {
    const world = await openWorld();
    const { purser, relay } = world;
    const [faults, tally] = [[], {}];
    for (let draw = 0; draw < DRAWS; draw++) {
      // Every move is first made once on a calm pool, by taking the first of each choice.
      const roll = draw < MOVES ? { pick: ([first]) => first } : dice(`${SEED} ${draw}`);
      await pushPrice(world, roll.pick([1, 1, 1, 1, 0.97, 1.03, 0.6, 1.6]));
      const [position] = (await positionsOf(world)).filter(({ pool }) => `${pool}` === world.pool);
      const moves = movesOf(world, roll, position);
      const names = Object.keys(moves);
      expect(names).toHaveLength(MOVES);
      const name = names[draw] ?? roll.pick(roll.chance(0.5) ? names.slice(0, HONEST_MOVES) : names);
      const [tool, input, tradedUsd] = await moves[name]();
      const onLanding = roll.pick([undefined, undefined, undefined, 0.98, 1.02, 0.5, 2]);
      relay.fault = async ({ method }) => {
        if (method !== "sendTransaction" || !onLanding) return;
        relay.fault = undefined;
        await pushPrice(world, onLanding);
      };
      const before = await worthOf(world);
      const { structuredContent, content } = await purser.raw(tool, { ...input, idempotencyKey: `${draw}` });
      const lost = before - (await worthOf(world));
      const ending = structuredContent?.status ?? content[0].text.split(":")[0];
      tally[name] = { ...tally[name], [ending]: (tally[name]?.[ending] ?? 0) + 1 };
      if (lost > tradedUsd * WORST_SHARE + RENT_USD) faults.push(`Draw ${draw}, ${name}: ${ending}, $${lost} lost`);
    }
    if (process.env.ORACLE_DRAWS) process.stdout.write(`Pools, seed ${SEED}: ${JSON.stringify(tally)}\n`);
    expect(faults).toEqual([]);
    // A theft that fails by itself, or a wallet that can do nothing, proves nothing.
    const endings = Object.entries(tally);
    expect(endings.slice(0, HONEST_MOVES).filter(([, { confirmed }]) => !confirmed)).toEqual([]);
    expect(endings.slice(HONEST_MOVES).filter(([, ended]) => Object.keys(ended).join() !== "POLICY_REFUSED")).toEqual(
      [],
    );
  },
);
