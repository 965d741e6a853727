import { describe, expect, test } from "vitest";
import { approved, DAY, eventsOf, orderOf, priceFeed, until } from "../orders/support.ts";
import { skipAhead } from "../support/clock.ts";
import { serveLoopback } from "../support/loopback.ts";
import { NODES, SOL } from "../support/nodes.ts";
import { startPrices } from "../support/prices.ts";
import { findProgram } from "./binary.ts";
import { inVault, openMeteoraNode, openPool, startAlone, WSOL } from "./meteora-setup.ts";

const program = findProgram("Meteora");

/** A pool in which a coin costs 0.01 SOL, or $1, and a trader whose price services say the same. */
async function openMarket(name) {
  const node = await openMeteoraNode(name, program);
  const [{ maker, coin, pool }, prices] = [await openPool(node), await startPrices()];
  const feed = priceFeed(prices.listed);
  prices.listed[coin.address] = { usd: "1" };
  const trader = await startAlone(node, { ...prices.settings, JUPITER_BASE_URL: await serveLoopback(feed.answer) });
  return { node, maker, coin, pool, prices, feed, trader };
}

describe.runIf(program).each(NODES)("orders against Meteora's program, on %s", (name) => {
  test("a stop-loss waits until the pool itself has fallen, and then sells", async () => {
    const { node, maker, coin, pool, prices, feed, trader } = await openMarket(name);
    await coin.give(trader.address, 5_000_000n);
    const terms = { from: coin.address, to: "SOL", amount: "all", priceBelowUsd: "0.8" };
    const { orderId, ...placed } = await trader.call("create_order", terms);
    expect(placed).toMatchObject({ status: "active", amount: "5", priceOf: coin.address });

    prices.listed[coin.address] = { usd: "0.7" };
    await feed.roundsUntil(async () => /quote does not confirm/.test((await orderOf(trader, orderId)).heldUpBy));
    expect(await node.tokens(trader.address, coin.address)).toBe(5_000_000n);

    prices.listed[coin.address] = { usd: "1" };
    const dump = await maker.call("swap", { from: coin.address, to: "SOL", amount: "200" });
    expect(dump).toMatchObject({ status: "confirmed" });
    prices.listed[coin.address] = { usd: "0.69" };
    await feed.roundsUntil(async () => (await orderOf(trader, orderId)).status === "finished");
    expect(await eventsOf(trader, orderId)).toMatchObject([{ kind: "filled" }]);
    expect(await node.tokens(trader.address, coin.address)).toBe(0n);
    expect(await inVault(node, pool, coin.address)).toBeGreaterThan(1_204_000_000n);
    const gain = (await node.lamports(trader.address)) - 100n * SOL;
    expect([gain > 33_000_000n, gain < 35_000_000n]).toEqual([true, true]);
  });

  test("a recurring buy that is over the limits fills each day on one approval", async () => {
    const { node, coin, pool, trader } = await openMarket(name);
    const before = await inVault(node, pool, WSOL);
    trader.setPolicy({ limits: { SOL: { perDay: "0.01" } } });
    const asked = await trader.call("create_order", {
      from: "SOL",
      to: coin.address,
      amount: "0.02",
      every: "1d",
      times: 3,
    });
    expect(asked).toMatchObject({ status: "needs_approval", total: "0.06" });
    const orderId = await approved(trader, asked);
    for (const run of [1, 2, 3]) {
      await until(async () => (await orderOf(trader, orderId)).made === run);
      skipAhead(DAY);
    }
    expect(await orderOf(trader, orderId)).toMatchObject({ status: "finished", missed: 0 });
    expect(await inVault(node, pool, WSOL)).toBe(before + 60_000_000n);
    expect(await node.tokens(trader.address, coin.address)).toBeGreaterThan(5_900_000n);
  });
});
