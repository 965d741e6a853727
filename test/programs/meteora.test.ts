import { beforeAll, describe, expect, test } from "vitest";
import { NODES, SOL } from "../support/nodes.ts";
import { findProgram } from "./binary.ts";
import { inVault, openMeteoraNode, openPool, startAlone, WSOL } from "./meteora-setup.ts";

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
});
