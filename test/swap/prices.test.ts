import { beforeAll, describe, expect, test } from "vitest";
import { serveLoopback } from "../support/loopback.ts";
import { HAS_SURFPOOL, newAddress, SOL } from "../support/nodes.ts";
import { OFFLINE } from "../support/purser.ts";
import { openExchange, USDC, WSOL } from "./stand-in.ts";

const BUY = { from: "SOL", to: "USDC", amount: "1" };
const STRICT = { maxPriceImpactPercent: undefined, overLimit: "refuse" };

describe.runIf(HAS_SURFPOOL)("what a swap may buy, and at what price", () => {
  let exchange, node, usdc, coin;
  beforeAll(async () => {
    exchange = await openExchange();
    ({ node, usdc } = exchange);
    coin = await exchange.newToken();
    exchange.prices[WSOL] = { usd: "150" };
  });

  test("a quote is held against an independent price, whatever impact it states", async () => {
    const purser = await exchange.start({}, STRICT);
    for (const [units, dollars] of [
      [1000n, "0.001"],
      [145_499_999n, "145.499999"],
    ]) {
      await exchange.offer(usdc, units);
      expect(await purser.refusal("swap", BUY)).toContain(`gives $150 for $${dollars}, a loss over the maximum of 3%`);
    }
    expect(await node.lamports(purser.address)).toBe(100n * SOL);
    await exchange.offer(usdc, 145_500_000n);
    expect(await purser.call("swap", BUY)).toMatchObject({ status: "confirmed", received: "145.5" });
    expect(exchange.requests.map(({ path }) => path)).not.toContain("/price/v3");
  });

  test.each([
    [null, "no price service lists it"],
    [{ usd: "NaN" }, "no price service lists it"],
    [{ usd: "1", liquidity: "49999" }, "its market is too thin"],
    [{ usd: "1", liquidity: null }, "its market is too thin"],
  ])("a price of %o is a reason to ask", async (price, why) => {
    exchange.prices[coin.address] = price;
    await exchange.offer(coin, 150_000_000n);
    const result = await (await exchange.start()).call("swap", { ...BUY, to: coin.address });
    expect(result).toMatchObject({ status: "needs_approval", message: expect.stringContaining(why) });
    delete exchange.prices[coin.address];
  });

  test("DexScreener is asked when CoinGecko fails, and the owner when both do", async () => {
    const pair = (address, priceUsd, usd) => {
      return { chainId: "solana", pairAddress: "p", baseToken: { address }, priceUsd, liquidity: { usd } };
    };
    const pairs = [pair(WSOL, "1", 60_000), pair(WSOL, "150", 9e6), pair(USDC, "1", 9e6)];
    const url = await serveLoopback((_request, response) => response.end(JSON.stringify(pairs)));
    const blind = await exchange.start({ GECKOTERMINAL_BASE_URL: OFFLINE }, STRICT);
    const second = await exchange.start({ GECKOTERMINAL_BASE_URL: OFFLINE, DEXSCREENER_BASE_URL: url }, STRICT);
    await exchange.offer(usdc, 100_000_000n);
    expect(await blind.refusal("swap", BUY)).toContain("no price service answered");
    expect(await second.refusal("swap", BUY)).toContain("gives $150 for $100");
  });

  test.each([
    ["recipients", () => ({ recipients: [newAddress()] }), [true, false]],
    [
      "recipients and a limit for it",
      () => ({ recipients: [], limits: { SOL: { perDay: 9 }, [coin.address]: { perDay: 1 } } }),
      [true, true],
    ],
    ["recipients and any", () => ({ recipients: [], buy: "Any" }), [true, true]],
    ["a list", () => ({ buy: [coin.address] }), [false, true]],
    ["neither", () => ({}), [true, true]],
  ])("a policy with %s says whether USDC and a stranger's token may be bought", async (_name, policy, allowed) => {
    const purser = await exchange.start({}, { limits: { SOL: { perDay: "9" } }, ...policy() });
    for (const [index, token] of [usdc, coin].entries()) {
      await exchange.offer(token, 150_000_000n);
      const { status, message } = await purser.call("swap", { ...BUY, to: token.address });
      expect(status).toBe(allowed[index] ? "confirmed" : "needs_approval");
      if (!allowed[index]) expect(message).toMatch(/not among the tokens that the policy lets it buy/);
      expect(await node.tokens(purser.address, token.key)).toBe(allowed[index] ? 150_000_000n : 0n);
    }
  });

  test("get_wallet shows the list, and an unknown symbol in it stops signing", async () => {
    const purser = await exchange.start({}, { buy: ["usdc", "WSOL", coin.address] });
    expect((await purser.call("get_wallet")).buy).toEqual(["USDC", "SOL", coin.address]);
    purser.setPolicy({ buy: ["WIF"] });
    expect(await purser.refusal("swap", BUY)).toMatch(/^POLICY_REFUSED: policy.json, buy.WIF: not a built-in symbol/);
  });
});
