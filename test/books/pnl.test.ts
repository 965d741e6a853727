import { createTransferInstruction } from "@solana/spl-token";
import { Keypair, SystemProgram } from "@solana/web3.js";
import { expect, test } from "vitest";
import { holdingsAfter } from "../../src/tools/books/fifo.ts";
import { addressOf, poolRow, Reply, startMarket, WSOL } from "../market/stand-in.ts";
import { skipAhead } from "../support/clock.ts";
import { createMint } from "../support/mints.ts";
import { openNode } from "../support/nodes.ts";
import { runExamples, tempFolder } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { expectShort, wholeStatement } from "./support.ts";

const HOUR_MS = 3_600_000;

function after(opening, moves, since = 0) {
  const entries = moves.map(([kind, units, usd], time) => ({ kind, token: "T", units, usd, time }));
  const { units, cost, realised, unitsWithoutCost, goneWithoutCost, goneWithoutPrice } = holdingsAfter(
    new Map([["T", opening]]),
    entries,
    since,
  ).get("T");
  return { units, cost, realised, unitsWithoutCost, goneWithoutCost, goneWithoutPrice };
}

test("the oldest lot goes first", () => {
  // 10 at 1 and 10 at 3. Selling 15 at 4 brings 60 for a cost of 10 + 15, and leaves 5 that cost 15.
  const moves = [
    ["swap", 10n, 10n],
    ["swap", 10n, 30n],
    ["swap", -15n, -60n],
  ];
  expect(after(0n, moves)).toMatchObject({ units: 5n, cost: 15n, realised: 35n });
  // Burning the rest loses its cost, which is all that counts from then on.
  expect(after(0n, [...moves, ["burn", -5n, -20n]])).toMatchObject({ units: 0n, cost: 0n, realised: 20n });
  expect(after(0n, [...moves, ["burn", -5n, -20n]], 3)).toMatchObject({ realised: -15n });
});

test("a cost that does not divide is not rounded away", () => {
  const sale = ["swap", -1n, -50n];
  expect(after(0n, [["swap", 3n, 100n], sale, sale, sale])).toMatchObject({ cost: 0n, realised: 50n });
});

test("what has no cost or no price is counted apart, never as zero", () => {
  // Of the 6 sold for 60, 4 were there from the start. The other 2 cost 10 and brought 20.
  const moves = [
    ["swap", 4n, 20n],
    ["sent", -6n, -60n],
    ["sent", -1n],
    ["received", 7n],
  ];
  expect(after(4n, moves)).toEqual({
    units: 8n,
    cost: 5n,
    realised: 10n,
    unitsWithoutCost: 7n,
    goneWithoutCost: 4n,
    goneWithoutPrice: 1n,
  });
});

test("from the chain and the market's prices, as worked out here", async () => {
  const node = await openNode("sandbox");
  const relay = await startRelay(node, { cluster: "mainnet" });
  // The sandbox's history is whole, as an archive node's is.
  relay.fault = ({ method }) => (method === "getFirstAvailableBlock" ? { result: 0 } : undefined);
  const [dealer, trader] = [node.newWallet(), Keypair.generate()];
  const owner = trader.publicKey.toBase58();
  const [coin, junk] = [await createMint(node, dealer), await createMint(node, dealer)];
  const [theirs, mine] = [await coin.give(dealer.publicKey, 10n ** 12n), await coin.give(owner, 0n)];
  const candles = [];
  function nextDay(solUsd) {
    skipAhead(24 * HOUR_MS);
    candles.push([Math.floor(Date.now() / HOUR_MS) * 3600, solUsd, solUsd, solUsd, solUsd, 1]);
  }
  const sol = (from, to, whole) =>
    SystemProgram.transfer({ fromPubkey: from.publicKey, toPubkey: to.publicKey, lamports: whole * 1e9 });
  const coins = (from, to, signer, whole) => createTransferInstruction(from, to, signer.publicKey, whole * 1e6);
  const trade = (...instructions) => node.send(instructions, [dealer, trader]);

  nextDay(100);
  await node.send([sol(dealer, trader, 10)], [dealer]);
  await trade(sol(trader, dealer, 1), coins(theirs, mine, dealer, 100));
  nextDay(150);
  await trade(sol(trader, dealer, 2), coins(theirs, mine, dealer, 100));
  await junk.give(owner, 5_000_000n);
  nextDay(200);
  const since = new Date(Date.now() - HOUR_MS).toISOString();
  await trade(coins(mine, theirs, trader, 150), sol(dealer, trader, 3));

  const routes = {
    [`/tokens/${WSOL}/pools`]: { data: [poolRow(1, {}, [WSOL, addressOf("usd")])] },
    "/ohlcv/hour": { data: { attributes: { ohlcv_list: candles } } },
    "/token_price/": { data: { attributes: { token_prices: { [WSOL]: "210", [coin.address]: "5" } } } },
  };
  const settings = { RPC_URL: relay.url, PURSER_FILES_DIR: tempFolder(), COINGECKO_CALLS_PER_MINUTE: "999" };
  const purser = await startMarket(routes, settings);
  const result = await purser.raw("get_pnl", { owner });
  expectShort(result);
  // The coin: 100 for $100 and 100 for $300; 150 sold for $600 had cost $250; 50 are left, at $150, worth $250.
  // SOL: 10 at $100; 1 spent at $100 and 2 at $150 gain $100; 7 at $100 and 3 at $200 are left, worth $2,100.
  expect(result.structuredContent).toMatchObject({
    complete: true,
    realisedUsd: "450",
    unrealisedUsd: "900",
    tokens: [
      { token: "SOL", amount: "10", costUsd: "1300", valueUsd: "2100", realisedUsd: "100", unrealisedUsd: "800" },
      { token: coin.address, amount: "50", costUsd: "150", realisedUsd: "350", unrealisedUsd: "100" },
      { token: junk.address, amount: "5", costUsd: null, unrealisedUsd: null, heldWithoutCost: "5" },
    ],
    note: expect.stringContaining("no known cost"),
  });
  expect(await purser.call("get_pnl", { owner, since })).toMatchObject({ realisedUsd: "350" });
  const one = await purser.call("get_pnl", { owner, token: coin.address });
  expect(one).toMatchObject({ realisedUsd: "350", unrealisedUsd: "100", totalTokens: 1 });

  const { entries } = await wholeStatement(purser, { owner });
  expect(entries.map(({ valueUsd }) => valueUsd)).toEqual(["1000", "-100", "100", "-300", "300", null, "600", "-600"]);
  expect(entries[5]).toMatchObject({ token: junk.address, flag: "spam" });

  const down = await startMarket({ ...routes, "/ohlcv/hour": new Reply(400, {}) }, settings);
  const blind = await down.call("get_pnl", { owner });
  expect(blind).toMatchObject({ complete: false, realisedUsd: "0", reasons: [expect.stringContaining("are missing")] });
});

test("on a test network nothing has a cost, and it says so", async () => {
  const purser = await (await openNode("sandbox")).start();
  expect(await purser.call("get_pnl")).toMatchObject({
    tokens: [{ token: "SOL", costUsd: null, heldWithoutCost: "100" }],
    note: expect.stringContaining("test network"),
  });
  await runExamples(purser, ["get_pnl"]);
});
