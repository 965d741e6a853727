import { expect, test } from "vitest";
import { MINT, POOL, Reply, signatureOf, startMarket } from "../market/stand-in.ts";
import { createToken, openMainnet, validator } from "../support/mainnet.ts";
import { newAddress, SOL } from "../support/nodes.ts";
import { startPurser } from "../support/purser.ts";
import { busyHour, MOON, wanderingCandles } from "./views-market.ts";
import { auditView, openView, resize, SHOWS_VIEWS, showCall } from "./views-support.ts";

const MARKUP = "<img src=x onerror=alert(1)>";
const mainnet = await openMainnet();
const { node, relay, usdc } = mainnet;
const LIMITS = { limits: { SOL: { perOperation: "5" }, USDC: { perOperation: "500" } } };

async function openMarket(routes) {
  const market = await startMarket(routes, { COINGECKO_CALLS_PER_MINUTE: "999" });
  return { ...(await startPurser(market.env, SHOWS_VIEWS)), routes };
}

/** How many pixels of the view's charts are in the colour of a rise. */
const risingPixels = ({ frame }) =>
  frame.locator("canvas").evaluateAll(
    (canvases) =>
      canvases
        .filter(({ width, height }) => width && height)
        .flatMap((canvas) => [
          ...new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer),
        ])
        .filter((pixel) => pixel === 0xff8ea012).length,
  );

test("the price chart follows the pointer, loads other ranges, and keeps its chart when one fails", async () => {
  const market = await openMarket({ ohlcv: wanderingCandles(MOON, 0.0421) });
  const view = await showCall(market, "get_price_history", { address: POOL, limit: 48 });
  await view.shows(/MOON price\s+\$0\.0421 −2\.85%/);
  await auditView(view, "prices");
  await expect.poll(() => risingPixels(view), { timeout: 60_000 }).toBeGreaterThan(500);

  await view.frame.getByRole("img").hover();
  await view.shows(/3 Mar 2026, \d\d:00, closed at \$0\.0\d+/);
  await view.frame.getByRole("button", { name: "Month" }).click();
  await view.shows(/4h candles/);
  expect(view.calls).toEqual([{ name: "get_price_history", address: POOL, interval: "4h", limit: 180 }]);

  market.routes.ohlcv = new Reply(404, { errors: [] });
  await view.frame.getByRole("button", { name: "Year" }).click();
  await view.shows(/no pool.*4h candles/s);
  expect(await view.frame.getByRole("button", { pressed: true }).innerText()).toBe("Month");
});

test("a tiny price keeps its digits, a symbol stays text, and a host that offers nothing gets no controls", async () => {
  const market = await openMarket({ ohlcv: wanderingCandles({ address: MINT, symbol: "<b>X</b>" }, 1.2345e-9) });
  const view = await showCall(market, "get_price_history", { address: POOL }, {});
  await view.shows(/<b>X<\/b> price\s+\$0\.0000000012345/);
  await auditView(view, "prices-tiny");
  expect(await view.frame.locator("h1 b, button, a").count()).toBe(0);
});

test("a pool's trades show the flow and three lists, and the host opens a link", async () => {
  const market = await openMarket({ "/trades": busyHour() });
  const view = await showCall(market, "get_pool_trades", { poolAddress: POOL });
  const { summary, largestTrades, topTraders } = view.result;
  const written = (usd) => Math.abs(usd).toLocaleString("en-US", { style: "currency", currency: "USD" });
  await view.shows(`${written(summary.netFlowUsd)} net ${summary.netFlowUsd < 0 ? "selling" : "buying"}`);
  await auditView(view, "trades");
  await expect.poll(() => risingPixels(view), { timeout: 60_000 }).toBeGreaterThan(200);

  await view.frame.getByRole("link", { name: "12:00:00" }).click();
  await expect
    .poll(() => view.page.evaluate("opened"), { timeout: 60_000 })
    .toEqual([`https://explorer.solana.com/tx/${signatureOf(0)}`]);
  await view.frame.getByRole("button", { name: "Largest" }).click();
  await view.shows(written(largestTrades[0].volumeUsd));
  await view.frame.getByRole("button", { name: "Top traders" }).click();
  await view.shows(written(topTraders[0].buyVolumeUsd));
  expect(view.calls).toEqual([]);

  market.routes["/trades"] = { data: [] };
  await view.give(await market.raw("get_pool_trades", { poolAddress: MINT }));
  await view.shows(/no trades for this pool/);
});

test("the portfolio shows exact amounts and values, and a stranger's token with its mint", async () => {
  const purser = await mainnet.start({}, LIMITS, SHOWS_VIEWS);
  await usdc.give(purser.wallet.publicKey, 8_250_500_000n);
  const roast = await createToken(mainnet, purser, "Roastery Points", "ROAST");
  mainnet.prices[roast] = { usd: "0.0031" };
  purser.setPolicy({ limits: { SOL: { perOperation: "50" } } });
  await purser.call("stake_sol", { amount: "20", validator });
  const view = await showCall(purser, "get_portfolio", {});
  await view.shows(/USDC\s+8,250\.5\s+[\d.]+%\s+\$8,250\.50.*Stake.*20[.\d]* SOL/s);
  await auditView(view, "portfolio");

  const mint = await createToken(mainnet, purser, MARKUP, "USDC");
  await view.give(await purser.raw("get_portfolio"));
  await view.shows(`${MARKUP}${mint.slice(0, 4)}…${mint.slice(-4)}`);
  await view.shows("imitates a known symbol");
  expect(await view.frame.locator("img").count()).toBe(0);
  await resize(view, 340, "light");
});

test("a receipt names each status, and offers nothing to press", async () => {
  const purser = await mainnet.start({}, LIMITS, SHOWS_VIEWS);
  await usdc.give(purser.wallet.publicKey, 2_000_000_000n);
  const to = newAddress();
  await usdc.give(to, 0n);
  const view = await openView(purser, "transfer", {});
  async function expectReceipt(title, server, input) {
    await view.give(await server.raw("transfer", { to, ...input }));
    await view.frame.getByRole("heading", { name: title, exact: true }).waitFor();
    await auditView(view, title.toLowerCase().replace(" ", "-"));
    return view.text();
  }

  const payment = { token: "USDC", amount: "120" };
  expect(await expectReceipt("Preview", purser, { ...payment, dryRun: true })).toContain("Would change by");
  const confirmed = await expectReceipt("Confirmed", purser, payment);
  expect(confirmed).toMatch(new RegExp(`This wallet\\s+−120 USDC.*${to}\\s+\\+120 USDC`, "s"));
  expect(await node.tokens(to, usdc.address)).toBe(120_000_000n);
  expect(await expectReceipt("Not done", purser, { amount: "1000" })).toContain("Nothing was sent");

  const waiting = await expectReceipt("Needs approval", purser, { token: "USDC", amount: "750" });
  expect(waiting).toContain("Would change by");
  await view.frame.getByText("Why, and how to approve").click();
  await view.shows(/over the limit of 500.*purser approve/s);
  expect(await view.frame.locator("button, a, input, form").count()).toBe(0);

  const empty = { lamports: SOL / 100n, owner: "1".repeat(32), data: Buffer.alloc(0) };
  mainnet.beforeLanding(() => node.setAccount(purser.address, empty));
  expect(await expectReceipt("Failed", purser, { amount: "2" })).not.toContain("+2 SOL");

  const hasty = await mainnet.start({ PURSER_WAIT_SECONDS: "12" }, LIMITS, SHOWS_VIEWS);
  relay.fault = ({ method }) => (method === "sendTransaction" ? { status: 504 } : undefined);
  expect(await expectReceipt("Pending", hasty, { amount: "1.5" })).toMatch(/Do not pay again.*Would change by/s);
  relay.fault = undefined;

  const offMainnet = await startPurser({}, SHOWS_VIEWS);
  await view.give(await offMainnet.raw("sign_message", { message: "Sign in" }));
  await view.shows(/Done\s+This call moved no funds\.\s+sandbox · test money/);

  await view.page.evaluate(() => window.bridge.sendToolCancelled({}));
  await view.shows(/Outcome unknown/);
  expect(view.calls).toEqual([]);
});
