import { beforeAll, describe, expect, test } from "vitest";
import { HAS_SURFPOOL, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { openExchange, USDC, WSOL } from "./stand-in.ts";

const BUY = { from: "SOL", to: "USDC", amount: "1" };
const DEFAULT_IMPACT = { maxPriceImpactPercent: undefined };

describe.skipIf(!HAS_SURFPOOL)("a swap's terms", () => {
  let exchange, node, usdc;
  beforeAll(async () => {
    exchange = await openExchange();
    ({ node, usdc } = exchange);
    exchange.prices[WSOL] = { usd: "100" };
  });

  /** The price moves after the simulation, as the transaction is on its way. */
  const payOnLanding = (units) => exchange.beforeLanding(() => exchange.fillTill(usdc, units));

  /** A wallet with no policy, whose owner has approved at least 99.5 USDC for 1 SOL. */
  async function approved() {
    const purser = await exchange.start({}, null);
    await exchange.offer(usdc, 100_000_000n);
    const { status, operationId } = await purser.call("swap", BUY);
    expect(status).toBe("needs_approval");
    const { sheet } = await decideAsOwner(purser, operationId);
    expect(sheet.receives).toEqual([{ token: USDC, amount: "99.5" }]);
    return purser;
  }

  test.each([
    [{ slippageBps: 301 }, "0.001", /slippage of 301 bps is over the maximum of 300/],
    [{}, "0.0301", /price impact of 3\.01% is over the maximum of 3%/],
    [{}, "-0.2", /price impact of 20%/],
    [{}, undefined, /price impact is not known/],
  ])("%o with an impact of %s follows overLimit", async (order, priceImpactPct, reason) => {
    await exchange.offer(usdc, 100_000_000n, { priceImpactPct });
    const [asking, refusing] = [
      await exchange.start({}, DEFAULT_IMPACT),
      await exchange.start({}, { ...DEFAULT_IMPACT, overLimit: "refuse" }),
    ];
    const result = await asking.call("swap", { ...BUY, ...order });
    expect(result).toMatchObject({ status: "needs_approval", message: expect.stringMatching(reason) });
    expect(await refusing.refusal("swap", { ...BUY, ...order })).toMatch(/^POLICY_REFUSED/);
    for (const { address } of [asking, refusing]) expect(await node.lamports(address)).toBe(100n * SOL);
  });

  test.each([
    [300, "0.03", { ...DEFAULT_IMPACT, recipients: [] }],
    [500, "0.1", { maxSlippageBps: 500, maxPriceImpactPercent: 10 }],
  ])("%s bps and an impact of %s go ahead under %o", async (slippageBps, priceImpactPct, policy) => {
    await exchange.offer(usdc, 100_000_000n, { priceImpactPct });
    const purser = await exchange.start({}, policy);
    expect(await purser.call("swap", { ...BUY, slippageBps })).toMatchObject({ status: "confirmed", slippageBps });
  });

  test("what is sold counts against its limit, and what is bought needs none", async () => {
    const purser = await exchange.start({}, { limits: { SOL: { perDay: "1.5" } } });
    await exchange.offer(usdc, 100_000_000n);
    expect((await purser.call("swap", BUY)).status).toBe("confirmed");
    await exchange.offer(usdc, 100_000_000n);
    expect((await purser.call("swap", { ...BUY, amount: "0.5" })).message).toMatch(/over the limit of 1\.5 a day/);
  });

  test.each([
    [99_800_000n, "99.5006", 30],
    [99_500_000n, "99.5", 0],
    [101_000_000n, "100.495", 50],
  ])(
    "after approval a quote of %s goes ahead unasked, with a minimum of %s",
    async (quote, minReceived, slippageBps) => {
      const purser = await approved();
      await exchange.offer(usdc, quote);
      expect(await purser.call("swap", BUY)).toMatchObject({ status: "confirmed", minReceived, slippageBps });
      expect(await node.tokens(purser.address, USDC)).toBe(quote);
    },
  );

  test("an approved minimum of SOL holds too", async () => {
    const purser = await exchange.start({}, null);
    await usdc.give(purser.address, 1_000_000n);
    const sell = { from: "USDC", to: "SOL", amount: "1" };
    const approveThenOffer = async (lamports) => {
      await exchange.offer(exchange.sol, SOL);
      await decideAsOwner(purser, (await purser.call("swap", sell)).operationId);
      await exchange.offer(exchange.sol, lamports);
    };
    await approveThenOffer(994_999_999n);
    expect(await purser.refusal("swap", sell)).toMatch(/^PRICE_MOVED/);
    await approveThenOffer(995_000_000n);
    expect(await purser.call("swap", sell)).toMatchObject({ status: "confirmed", received: "0.995" });
  });

  test("a quote under the approved minimum signs nothing, and a repeat asks anew", async () => {
    const purser = await approved();
    await exchange.offer(usdc, 99_499_999n);
    expect(await purser.refusal("swap", BUY)).toMatch(
      /^PRICE_MOVED: .*99\.499999 USDC, under the 99\.5 that the owner/,
    );
    expect((await purser.call("swap", BUY)).status).toBe("needs_approval");
    expect(await node.lamports(purser.address)).toBe(100n * SOL);
  });

  test("the chain itself enforces the approved minimum, not the fresh quote's", async () => {
    const purser = await approved();
    await exchange.offer(usdc, 99_800_000n);
    payOnLanding(99_499_999n);
    const result = await purser.call("swap", BUY);
    expect(result).toMatchObject({ status: "failed", message: expect.stringMatching(/past the slippage limit/) });
    expect([result.received, result.rent]).toEqual([undefined, undefined]);
    expect(await node.tokens(purser.address, USDC)).toBe(0n);
    expect(await node.lamports(purser.address)).toBe(100n * SOL - BigInt(Math.round(result.fee * 1e9)));
  });

  test("what is reported is what landed, not what was simulated", async () => {
    const purser = await exchange.start();
    await exchange.offer(usdc, 100_000_000n);
    payOnLanding(99_612_345n);
    expect(await purser.call("swap", BUY)).toMatchObject({
      expectedReceived: "100",
      received: "99.612345",
      warnings: [],
    });
  });

  test("minReceived narrows the slippage, and never widens it", async () => {
    const purser = await exchange.start();
    await exchange.offer(usdc, 100_000_000n);
    const preview = (order) => purser.call("swap", { ...BUY, ...order, dryRun: true });
    expect(await preview({ minReceived: "1" })).toMatchObject({ minReceived: "99.5", slippageBps: 50 });
    await expect(preview({ minReceived: "100.000001" })).rejects.toThrow(/^PRICE_MOVED: .*under minReceived/);
    await expect(preview({ slippageBps: 10_000 })).rejects.toThrow(/^INVALID_INPUT: This swap could return nothing/);
    payOnLanding(99_899_999n);
    const result = await purser.call("swap", { ...BUY, minReceived: "99.9" });
    expect(result).toMatchObject({ status: "failed", minReceived: "99.9", slippageBps: 10 });
  });
});
