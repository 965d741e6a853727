import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { parseInterval } from "../../src/core/interval.ts";
import { underMandate } from "../../src/spend/orders/mandate.ts";
import { timeOfRun } from "../../src/spend/orders/schedule.ts";
import { fillTerms, watchedOf } from "../../src/spend/orders/trigger.ts";
import { toQuantity } from "../../src/spend/policy/quantity.ts";
import { skipAhead } from "../support/clock.ts";
import { HAS_SURFPOOL, newAddress, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { runExamples } from "../support/purser.ts";
import { openExchange, USDC, WSOL } from "../swap/stand-in.ts";
import { approved, DAY, eventsOf, orderOf, priceFeed, startHook, until } from "./support.ts";

describe.runIf(HAS_SURFPOOL)("swap orders, against the stand-in for Jupiter", () => {
  let exchange, node, usdc, sol, feed;
  beforeAll(async () => {
    exchange = await openExchange();
    ({ node, usdc, sol } = exchange);
    feed = priceFeed(exchange.prices);
    const quote = exchange.answer.bind(exchange);
    exchange.answer = (request, response) =>
      (request.url.startsWith("/price") ? feed.answer : quote)(request, response);
    exchange.prices[USDC] = { usd: "1" };
  });

  const setPrice = (usd, more) => Object.assign(exchange.prices, { [WSOL]: usd && { usd, ...more } });
  /** On mainnet a server goes by the chain's clock, which it reads again when its own has jumped. */
  function moveClocks(ms) {
    node.surfnet.timeTravelToTimestamp(Date.now() + ms);
    skipAhead(ms);
  }
  const builds = () => exchange.requests.filter(({ path }) => path === "/swap/v2/build").length;

  test("a stop-loss passes over a bad tick, no price, a thin market and an unconfirmed price, then fills once", async () => {
    const hook = await startHook();
    const purser = await exchange.start({ PURSER_NOTIFY_URL: hook.url });
    setPrice("150");
    await exchange.offer(usdc, 300_000_000n);
    const placed = await purser.call("create_order", { from: "SOL", to: "USDC", amount: "2", priceBelowUsd: "$100" });
    expect(placed).toMatchObject({ status: "active", priceOf: "SOL", summary: expect.stringContaining("below $100") });
    const [{ orderId }, before] = [placed, builds()];
    const heldBy = (cause) => feed.roundsUntil(async () => cause.test((await orderOf(purser, orderId)).heldUpBy));

    const thin = { usd: "90", liquidity: "1000" };
    await feed.play(WSOL, [{ usd: "1" }, { usd: "150" }, { usd: "90" }, null, thin, thin, { usd: "150" }]);
    expect(builds()).toBe(before);

    setPrice("99");
    await heldBy(/a real quote does not confirm it/);
    await exchange.offer(usdc, 150_000_000n);
    await heldBy(/now gives 150 USDC, under/);
    expect(await node.lamports(purser.address)).toBe(100n * SOL);

    await exchange.offer(usdc, 197_000_000n);
    await feed.roundsUntil(() => hook.posts.length > 0);
    expect(hook.posts).toMatchObject([{ event: "order.filled", orderId, detail: expect.stringContaining("197 USDC") }]);
    expect(await orderOf(purser, orderId)).toMatchObject({ status: "finished", made: 1 });
    expect(await node.tokens(purser.address, USDC)).toBe(197_000_000n);
    expect((await purser.call("get_operations")).operations).toHaveLength(2);
    await purser.close();
  });

  test("a limit order never fills worse than its price, even if the pool moves after the simulation", async () => {
    const purser = await exchange.start();
    setPrice("150");
    await exchange.offer(usdc, 150_000_000n);
    const terms = { from: "SOL", to: "USDC", amount: "1", priceAboveUsd: 200, slippageBps: 100 };
    const { orderId } = await purser.call("create_order", terms);
    await exchange.offer(usdc, 199_999_999n);
    setPrice("201");
    await feed.roundsUntil(async () => (await orderOf(purser, orderId)).heldUpBy);

    await exchange.offer(usdc, 201_000_000n);
    exchange.beforeLanding(() => exchange.fillTill(usdc, 199_999_999n));
    await feed.roundsUntil(async () => (await eventsOf(purser, orderId)).some(({ kind }) => kind === "failed"));
    expect(await node.tokens(purser.address, USDC)).toBe(0n);

    await exchange.offer(usdc, 201_000_000n);
    await feed.roundsUntil(async () => (await orderOf(purser, orderId)).made === 1);
    expect(await node.tokens(purser.address, USDC)).toBe(201_000_000n);
    await purser.close();
  });

  test("an order that has grown since its approval gets no pass from it", async () => {
    const purser = await exchange.start();
    const limit = (perOperation) =>
      purser.setPolicy({ limits: { SOL: { perDay: "1" }, [USDC]: { perOperation } }, maxPriceImpactPercent: 100 });
    await usdc.give(purser.address, 20_000_000n);
    setPrice("250");
    await exchange.offer(sol, 4n * SOL);
    limit("10");
    const terms = { from: "USDC", to: "SOL", amount: "all", priceBelowUsd: "200" };
    await decideAsOwner(purser, (await purser.call("create_order", terms)).operationId);
    await usdc.give(purser.address, 480_000_000n);
    limit("1000");
    const { orderId, amount } = await purser.call("create_order", terms);
    expect(amount).toBe("500");
    limit("10");
    setPrice("150");
    const event = await feed.roundsUntil(async () => (await eventsOf(purser, orderId))[0]);
    expect(event).toMatchObject({ kind: "held", detail: expect.stringContaining("limit of 10") });
    expect(await node.tokens(purser.address, USDC)).toBe(500_000_000n);
    await purser.close();
  });

  test("a recurring buy with no policy is approved once, and an alert fires once", async () => {
    const purser = await exchange.start({}, null);
    await usdc.give(purser.address, 100_000_000n);
    setPrice("100");
    await exchange.offer(sol, SOL / 4n);
    const asked = await purser.call("create_order", { from: "USDC", to: "SOL", amount: "25", every: "1h", times: 2 });
    expect(asked).toMatchObject({ status: "needs_approval", total: "50" });
    expect(asked.changes).toContainEqual({ owner: purser.address, token: USDC, amount: "-50" });
    const orderId = await approved(purser, asked);
    await until(async () => (await orderOf(purser, orderId)).made === 1);

    const alert = await purser.call("create_alert", { token: "SOL", priceAboveUsd: "110" });
    expect(await purser.call("create_alert", { token: "sol", priceAboveUsd: 110 })).toMatchObject({
      orderId: alert.orderId,
      duplicate: true,
    });
    setPrice("125");
    await feed.roundsUntil(async () => (await orderOf(purser, alert.orderId)).status === "finished");
    expect(await eventsOf(purser, alert.orderId)).toMatchObject([{ kind: "alert", priceUsd: "125" }]);

    await exchange.offer(sol, SOL / 5n);
    moveClocks(3_600_000);
    await until(async () => (await orderOf(purser, orderId)).status === "finished");
    expect(await node.tokens(purser.address, USDC)).toBe(50_000_000n);
    expect(await node.lamports(purser.address)).toBeGreaterThan(100n * SOL + (SOL * 449n) / 1000n);
    await purser.close();
  });

  test("a price order with an interval fills once in each, and reports one in which the price never came", async () => {
    const purser = await exchange.start();
    setPrice("150");
    await exchange.offer(usdc, 150_000_000n);
    const terms = { from: "SOL", to: "USDC", amount: "1", priceAboveUsd: "140", every: "1d", times: 3 };
    const { orderId } = await purser.call("create_order", terms);
    const reaches = (key, count) => feed.roundsUntil(async () => (await orderOf(purser, orderId))[key] === count);
    // The chain's clock may be behind the machine's, by which the order began.
    moveClocks(DAY / 4);
    await reaches("made", 1);

    setPrice("100");
    moveClocks(DAY);
    await feed.play(WSOL, [{ usd: "100" }, { usd: "100" }, { usd: "100" }]);
    moveClocks(DAY);
    await reaches("missed", 1);
    expect(await node.tokens(purser.address, USDC)).toBe(150_000_000n);

    setPrice("150");
    await exchange.offer(usdc, 150_000_000n);
    await reaches("status", "finished");
    expect((await eventsOf(purser, orderId)).filter(({ kind }) => kind !== "held")).toMatchObject([
      { kind: "filled", run: 3 },
      { kind: "missed", run: 2 },
      { kind: "filled", run: 1 },
    ]);
    expect(await node.tokens(purser.address, USDC)).toBe(300_000_000n);
    await purser.close();
  });

  test("bad terms are refused, and a price order expires", async () => {
    const purser = await exchange.start();
    setPrice("150");
    await exchange.offer(usdc, 150_000_000n);
    const sell = { from: "SOL", to: "USDC", amount: "1" };
    for (const [terms, cause] of [
      [{}, /Nothing says when/],
      [{ every: "1d" }, /needs an end/],
      [{ every: "1s", expires: new Date(Date.now() + 1e9).toISOString() }, /10000 runs/],
      [{ priceBelowUsd: "200", priceAboveUsd: "100" }, /every price would fire it/],
      [{ priceBelowUsd: "0" }, /is zero/],
      [{ priceBelowUsd: "5 SOL" }, /not a price in dollars/],
      [{ priceBelowUsd: "5", expires: "2020-01-01" }, /has passed/],
      [{ amount: "all", every: "1d", times: 2 }, /only once/],
    ])
      expect(await purser.refusal("create_order", { ...sell, ...terms })).toMatch(cause);
    expect(await purser.refusal("create_alert", { token: "SOL" })).toMatch(/needs a price/);
    const { orderId } = await purser.call("create_order", { ...sell, priceBelowUsd: "5" });
    await runExamples(purser, ["create_alert"]);
    // Its 30 days count from the chain's clock, which earlier tests have moved on.
    moveClocks(35 * DAY);
    await until(async () => (await orderOf(purser, orderId)).status === "expired");
    await purser.close();
  });
});

test("a month is a calendar month, counted from the first run", () => {
  const schedule = { startsAt: Date.parse("2027-12-31T09:30Z"), every: parseInterval("1mo") };
  expect([1, 2, 3, 4, 5, 15].map((run) => new Date(timeOfRun(schedule, run)).toISOString().slice(0, 16))).toEqual(
    ["2027-12-31", "2028-01-31", "2028-02-29", "2028-03-31", "2028-04-30", "2029-02-28"].map((day) => `${day}T09:30`),
  );
});

test("a price is that of the token which is less like money", () => {
  const coin = newAddress();
  for (const [money, watched] of [
    [USDC, "SOL"],
    [USDC, coin],
    ["SOL", coin],
  ])
    expect([watchedOf("mainnet", money, watched), watchedOf("mainnet", watched, money)]).toEqual([watched, watched]);
});

test("a limit order's minimum meets its price at every reading of the other token's", () => {
  const figure = fc.integer({ min: 1, max: 1e9 }).map((whole) => (whole / 1000).toFixed(3));
  const draws = [figure, figure, fc.array(figure, { minLength: 2, maxLength: 3 }), fc.boolean(), fc.nat(9)];
  const holds = fc.property(...draws, (amount, limit, readings, isBuying, toDecimals) => {
    const swap = { input: { from: "sold", to: "bought", amount, slippageBps: 50 }, toDecimals };
    const trigger = isBuying ? { token: "bought", belowUsd: limit } : { token: "sold", aboveUsd: limit };
    const [sold, price] = [toQuantity(amount), toQuantity(limit)];
    const least = toQuantity(fillTerms(swap, trigger, price, readings.map(toQuantity)).minReceived);
    return readings
      .map(toQuantity)
      .every((other) => (isBuying ? least * price >= sold * other : least * other >= sold * price));
  });
  fc.assert(holds, { seed: 1 });
});

test("a mandate answers only what the owner was shown, on terms that are no worse", () => {
  const impact = (percent, limit = 3) => ({ kind: "over-price-impact", figures: { percent, limit } });
  const [doubt, listed] = [
    { kind: "doubt", text: "?" },
    { kind: "unlisted-recipients", addresses: ["A"] },
  ];
  const unpriced = { kind: "no-dollar-price", token: "T", figures: { why: "thin" } };
  const terms = { outflows: { SOL: "0", T: "10" }, payees: ["A"], fee: "5", limitsDigest: "then" };
  const mandate = { ...terms, rent: "2", grounds: [impact(5), doubt, listed, unpriced] };
  const left = (reasons, run, overLimit = "ask") => underMandate({ overLimit }, reasons, { ...terms, ...run }, mandate);

  expect(left([impact(4), listed, unpriced], { outflows: { SOL: "2", T: "10" } })).toEqual([]);
  const others = [impact(6), impact(4, 1), doubt, { ...listed, addresses: ["B"] }, { kind: "no-policy" }];
  expect(left(others)).toEqual(others);
  expect(left([unpriced], { limitsDigest: "now" })).toEqual([unpriced]);
  expect(left([listed], {}, "refuse")).toEqual([listed]);
  for (const [run, bound] of [
    [{ outflows: { T: "11" } }, "amount"],
    [{ outflows: { U: "1" } }, "amount"],
    [{ outflows: { SOL: "3" } }, "rent"],
    [{ fee: "6" }, "fee"],
    [{ payees: ["A", "B"] }, "recipient"],
  ])
    expect(left([], run)).toEqual([{ kind: "outside-order", bound }]);
});
