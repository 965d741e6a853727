import { readFileSync } from "node:fs";
import { join } from "node:path";
import { deriveCustomizablePoolAddress, derivePositionAddress, getUnClaimLpFee } from "@meteora-ag/cp-amm-sdk";
import { createInitializeTransferFeeConfigInstruction, ExtensionType } from "@solana/spl-token";
import { PublicKey } from "@solana/web3.js";
import { beforeAll, describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { bn } from "../liquidity/makers.ts";
import { createMint } from "../support/mints.ts";
import { NODES, SOL } from "../support/nodes.ts";
import { runExamples, tempFolder } from "../support/purser.ts";
import { findProgram } from "./binary.ts";
import { inVault, openMeteoraNode, openPool, startAlone, startWithCoin, stateOf, WSOL } from "./meteora-setup.ts";

const program = findProgram("Meteora");
const COIN = 1_000_000n;
const units = (amount, decimals) => {
  const [whole, fraction = ""] = amount.split(".");
  return BigInt(whole + fraction.padEnd(decimals, "0"));
};

describe.each(program ? NODES : [])("a pool on %s", (name) => {
  let node, maker, buyer, coin, pool, opened;
  const held = () => Promise.all([inVault(node, pool, coin.address), inVault(node, pool, WSOL)]);
  beforeAll(async () => {
    node = await openMeteoraNode(name, program);
    ({ maker, coin, pool, opened } = await openPool(node, { feeBps: 100 }));
    buyer = await startAlone(node);
  });

  test("opens with exactly the amounts given, and tells its price", async () => {
    expect(await held()).toEqual([1000n * COIN, 10n * SOL]);
    expect(await node.tokens(maker.address, coin.address)).toBe(999_000n * COIN);
    expect(await node.tokens(maker.address, opened.positionNft)).toBe(1n);
    expect(opened).toMatchObject({ price: "0.01", amountA: "1000", amountB: "10", locked: false });
    expect(opened.summary).toContain(`The opening price is 0.01 SOL for each ${coin.address}`);
    const again = { tokenA: "SOL", amountA: "1", tokenB: coin.address, amountB: "1" };
    expect(await maker.refusal("create_pool", again)).toContain(`already have pool ${pool}. Use add_liquidity`);
  });

  test("a second wallet buys and sells for exactly what is quoted", async () => {
    const buy = { from: "SOL", to: coin.address, amount: "1" };
    const quote = await buyer.call("get_swap_quote", buy);
    expect(quote).toMatchObject({ network: "localnet", expectedReceived: "89.999999", route: ["Meteora DAMM v2"] });
    const bought = await buyer.call("swap", buy);
    expect(bought).toMatchObject({ status: "confirmed", received: quote.expectedReceived });
    expect(await node.tokens(buyer.address, coin.address)).toBe(89_999_999n);

    const before = await node.lamports(buyer.address);
    const sold = await buyer.call("swap", { from: coin.address, to: "SOL", amount: "40" });
    expect(sold).toMatchObject({ status: "confirmed", received: sold.expectedReceived });
    expect(await node.lamports(buyer.address)).toBe(before + units(sold.received, 9) - units(sold.fee, 9));
    expect(await held()).toEqual([950_000_001n, 11n * SOL - units(sold.received, 9)]);
    expect(await buyer.refusal("swap", { ...buy, minReceived: "100" })).toMatch(/^PRICE_MOVED/);
  });

  test("both add liquidity: the maker to its position, and the buyer to a new one", async () => {
    for (const [purser, token, amount] of [
      [maker, "SOL", "2"],
      [buyer, coin.address, "20"],
    ]) {
      const before = await held();
      const added = await purser.call("add_liquidity", { pool, token, amount });
      expect(added).toMatchObject({ status: "confirmed" });
      expect(added.deposits).toContainEqual({ token, amount, maxAmount: amount });
      expect(added.positionNft === opened.positionNft).toBe(purser === maker);
      expect(await node.tokens(purser.address, added.positionNft)).toBe(1n);
      const [coins, sol] = added.deposits;
      expect(await held()).toEqual([before[0] + units(coins.amount, 6), before[1] + units(sol.amount, 9)]);
      expect(await node.tokens(purser.address, WSOL)).toBe(0n);
    }
  });

  test("the portfolio, inspect_address and history tell of it", async () => {
    expect((await buyer.call("get_portfolio")).positions).toMatchObject([
      {
        protocol: "Meteora DAMM v2",
        kind: "pool",
        address: pool,
        holdings: [{ amount: "19.999999" }, { token: "SOL" }],
      },
    ]);
    expect((await buyer.call("inspect_address", { address: pool })).summary).toMatch(/pool of .* SOL, with 0% of its/);
    const told = async ({ signature }) => (await maker.call("explain_transaction", { signature })).summary;
    expect(await told(opened)).toMatch(new RegExp(`[Oo]pened Meteora pool ${pool}, paid .*1000 of ${coin.address}`));
    const activity = await buyer.text("get_activity");
    expect(activity).toMatch(/Swapped 1 SOL for 89.999999 of \w+ on Meteora DAMM v2/);
    expect(activity).toContain(`added liquidity to Meteora pool ${pool}`);
  });

  test("fees are claimed alone, and are what the makers' client says", async () => {
    const address = derivePositionAddress(new PublicKey(opened.positionNft));
    const position = await stateOf(node, "position", address);
    const owed = getUnClaimLpFee(await stateOf(node, "pool", pool), position, bn(0));
    const before = await held();
    const claimed = await maker.call("remove_liquidity", { pool, percent: 0 });
    expect(claimed).toMatchObject({ status: "confirmed", closesPosition: false });
    const fees = [units(claimed.withdrawals[0].fees, 6), units(claimed.withdrawals[1].fees, 9)];
    expect(fees.map(String)).toEqual([`${owed.feeTokenA}`, `${owed.feeTokenB}`]);
    expect(fees[0] * fees[1]).toBeGreaterThan(0n);
    expect(await held()).toEqual([before[0] - fees[0], before[1] - fees[1]]);
    expect(`${(await stateOf(node, "position", address)).unlockedLiquidity}`).toBe(`${position.unlockedLiquidity}`);
    expect(await maker.refusal("remove_liquidity", { pool, percent: 0, idempotencyKey: "b" })).toContain("no fees");
  });

  test("liquidity comes out in parts, unasked under the tightest policy, and the position closes", async () => {
    maker.setPolicy({ limits: { SOL: { perDay: "20" } }, recipients: [], buy: [], overLimit: "refuse" });
    for (const percent of [33.33, 100]) {
      const [before, coins] = [await held(), await node.tokens(maker.address, coin.address)];
      const removed = await maker.call("remove_liquidity", { pool, percent });
      expect(removed).toMatchObject({ status: "confirmed", closesPosition: percent === 100 });
      const [a, b] = removed.withdrawals.map(({ expectedReceived }, side) => units(expectedReceived, side ? 9 : 6));
      expect(await held()).toEqual([before[0] - a, before[1] - b]);
      expect(await node.tokens(maker.address, coin.address)).toBe(coins + a);
    }
    expect(await node.account(opened.positionNft)).toBeNull();
    expect((await maker.call("get_portfolio")).positions ?? []).toEqual([]);
    expect(await maker.refusal("remove_liquidity", { pool, percent: 5 })).toMatch(/^NOT_FOUND: .* no position/);
  });

  test("a statement books deposits and withdrawals, and lists what is still in the pool", async () => {
    // A result shows only the first entries, so the whole is read from a file. The wallets were funded without a
    // transaction, which only a server that knows it is on the sandbox accepts: `maker` takes it for a local node.
    const folder = tempFolder();
    const reader = await node.start({ PURSER_FILES_DIR: folder });
    async function statementOf({ address: owner }) {
      const file = `${owner}.json`;
      await reader.call("get_statement", { since: "2000-01-01", until: "2100-01-01", owner, file });
      const statement = JSON.parse(readFileSync(join(folder, file), "utf8"));
      // Surfpool still reports the burnt NFT among the closing transaction's balances.
      if (name === "sandbox") expect(statement).toMatchObject({ complete: true, reasons: [] });
      return statement;
    }
    const { entries } = await statementOf(maker);
    const booked = entries.filter(({ token, counterparty }) => token === coin.address && counterparty === pool);
    expect(booked.map(({ kind }) => kind).join()).toBe("deposit,deposit,withdrawal,withdrawal,withdrawal");
    expect(booked[0].amount).toBe("-1000");
    expect(entries.filter(({ kind }) => ["swap", "sent"].includes(kind))).toEqual([]);
    const deposits = entries.filter(({ token, kind }) => token === "SOL" && kind === "deposit");
    expect(deposits.map(({ amount }) => amount)).toEqual(["-10", "-2"]);
    expect((await statementOf(buyer)).positions).toMatchObject([{ kind: "pool", address: pool }]);
  });

  test("locked liquidity stays in, is not counted, and still earns", async () => {
    const { maker, coin, pool } = await openPool(node, { lock: true });
    const state = await stateOf(node, "pool", pool);
    expect(`${state.permanentLockLiquidity}`).toBe(`${state.liquidity}`);
    expect(await maker.refusal("remove_liquidity", { pool })).toContain("its liquidity is locked");
    expect((await maker.call("get_portfolio")).positions).toMatchObject([{ note: expect.stringMatching(/for ever/) }]);
    await maker.call("swap", { from: coin.address, to: "SOL", amount: "100" });
    const before = await inVault(node, pool, WSOL);
    const claimed = await maker.call("remove_liquidity", { pool });
    expect(claimed).toMatchObject({ status: "confirmed", summary: expect.stringMatching(/^Claim the fees/) });
    expect(before - (await inVault(node, pool, WSOL))).toBe(1_818_182n);
  });

  test("a token with a transfer fee, as token B against another token, is exact at every step", async () => {
    const initialize = (mint) => [createInitializeTransferFeeConfigInstruction(mint, null, null, 150, 10n ** 9n)];
    const { maker, coin } = await startWithCoin(node, {
      mint: { extensions: [ExtensionType.TransferFeeConfig], initialize },
    });
    const plain = await createMint(node, node.newWallet(), { decimals: 0 });
    await plain.give(maker.address, 10_000n);
    const own = () => node.tokens(maker.address, coin.address);
    const terms = { tokenA: plain.address, amountA: "5000", tokenB: coin.address, amountB: "1000" };
    const { pool } = await maker.call("create_pool", terms);
    expect([await own(), await inVault(node, pool, coin.address)]).toEqual([999_000n * COIN, 985n * COIN]);
    for (const [from, to] of [
      [plain, coin],
      [coin, plain],
    ]) {
      const swapped = await maker.call("swap", { from: from.address, to: to.address, amount: "7", slippageBps: 0 });
      expect(swapped).toMatchObject({ status: "confirmed", received: swapped.expectedReceived });
    }
    let before = await own();
    const added = await maker.call("add_liquidity", { pool, token: plain.address, amount: "333", slippageBps: 0 });
    expect(before - (await own())).toBe(units(added.deposits[1].amount, 6));
    before = await own();
    const removed = await maker.call("remove_liquidity", { pool, slippageBps: 0 });
    expect((await own()) - before).toBe(units(removed.withdrawals[1].minReceived, 6));
  });

  test("wrapped SOL that the wallet holds stays wrapped, and the tools' examples run", async () => {
    const { maker, coin } = await startWithCoin(node);
    await maker.call("wrap_sol", { amount: "3" });
    const pool = `${deriveCustomizablePoolAddress(coin.key, new PublicKey(WSOL))}`;
    const real = { [EXAMPLE.mint]: coin.address, [EXAMPLE.pool]: pool };
    await runExamples(maker, ["create_pool", "add_liquidity", "remove_liquidity"], real);
    expect(await node.tokens(maker.address, WSOL)).toBe(3n * SOL);
    expect(await inVault(node, pool, WSOL)).toBeLessThan(3n);
  });
});
