import { lendingPda } from "@jup-ag/lend";
import * as earn from "@jup-ag/lend/earn";
import { TOKEN_PROGRAM_ID } from "@solana/spl-token";
import { Connection, PublicKey } from "@solana/web3.js";
import BN from "bn.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { USDC } from "../../src/core/known-tokens.ts";
import { deposit, redeem, updatePrices, withdraw } from "../../src/tools/lend/instructions.ts";
import { asMarket } from "../../src/tools/lend/layouts.ts";
import { marketAddress } from "../../src/tools/lend/markets.ts";
import { rewardsBps, sharesForDeposit, sharesToWithdraw, worthOf } from "../../src/tools/lend/quotes.ts";
import { PROGRAMS } from "../programs/programs.js";
import { expectReplayed, readSteps, replay } from "../staking/replay.ts";
import { openNode } from "../support/nodes.ts";

const steps = readSteps(new URL("lend-replays.json", import.meta.url));
const mint = steps[0].input.token;
const asset = new PublicKey(mint);

/** The chain after a deposit, with Jupiter's client on it. */
async function openWithClient() {
  const { node, purser } = await replay(steps[1], PROGRAMS.Lend);
  const [connection, signer] = [new Connection(node.url, "confirmed"), purser.wallet.publicKey];
  const address = marketAddress(mint);
  const market = asMarket({ ...(await node.account(address)), address, owner: PROGRAMS.Lend });
  return { node, purser, connection, signer, market, client: earn.getLendingProgram({ connection, signer }) };
}

test.each(steps)("$tool of $input.amount does as the real programs did", (step) => expectReplayed(step, PROGRAMS.Lend));

test("addresses and instructions are those of Jupiter's client", async () => {
  expect(marketAddress(USDC)).toBe(`${lendingPda.getLending(new PublicKey(USDC))}`);
  const { connection, signer, market, client } = await openWithClient();
  const lender = { wallet: `${signer}`, tokenProgram: `${TOKEN_PROGRAM_ID}` };
  const [first, second] = [2n ** 63n + 5n, 77n];
  const [going, coming] = [
    await earn.getDepositContext({ asset, signer, connection }),
    await earn.getWithdrawContext({ asset, signer, connection }),
  ];
  const theirs = (method, accounts) =>
    client.methods[method](new BN(`${first}`), new BN(`${second}`))
      .accounts(accounts)
      .instruction();
  expect(deposit(market, lender, first, second)).toEqual(await theirs("depositWithMinAmountOut", going));
  expect(withdraw(market, lender, first, second)).toEqual(await theirs("withdrawWithMaxSharesBurn", coming));
  expect(redeem(market, lender, first, second)).toEqual(await theirs("redeemWithMinAmountOut", coming));
  expect(updatePrices(market)).toEqual(await client.methods.updateRate().accounts(going).instruction());
});

test("rates are those of Jupiter's client, for drawn reserves and rewards", async () => {
  const { node, purser, connection, market, client } = await openWithClient();
  async function patch(type, address, fields) {
    const account = await node.account(address);
    const state = { ...client.coder.accounts.decode(type, account.data), ...fields };
    node.setAccount(address, { ...account, data: await client.coder.accounts.encode(type, state) });
  }
  const big = (least, most) => fc.bigInt(least, most).map((value) => new BN(`${value}`));
  const reserves = fc.record({
    borrowRate: fc.nat(15_000),
    feeOnInterest: fc.nat(10_000),
    supplyExchangePrice: big(11n * 10n ** 11n, 2n * 10n ** 12n),
    borrowExchangePrice: big(10n ** 12n, 2n * 10n ** 12n),
    totalSupplyWithInterest: big(10n ** 14n, 10n ** 15n),
    totalBorrowWithInterest: big(10n ** 13n, 10n ** 14n),
  });
  const property = fc.asyncProperty(reserves, big(0n, 30_000_000n), async (reserve, yearlyReward) => {
    await patch("tokenReserve", market.reserve, reserve);
    const running = { startTime: new BN(1_700_000_000), duration: new BN(8_000_000_000) };
    await patch("lendingRewardsRateModel", market.rewardsModel, { yearlyReward, ...running });
    const { supplyRate, rewardsRate } = await earn.getLendingTokenDetails({
      lendingToken: new PublicKey(market.receiptMint),
      connection,
    });
    const rates = {
      yearlyPercent: supplyRate.add(rewardsRate).toNumber() / 100,
      rewardsPercent: rewardsRate.toNumber() / 100,
    };
    expect((await purser.call("get_lending_rates")).markets).toMatchObject([{ token: mint, ...rates }]);
  });
  await fc.assert(property, { seed: 17, numRuns: 5, endOnFailure: true });
  const { positions } = await purser.call("get_portfolio");
  expect(positions).toMatchObject([{ kind: "loan", address: market.address, holdings: [{ token: mint }] }]);
  expect(Number(positions[0].holdings[0].amount)).toBeCloseTo(Number(steps[0].input.amount), 5);
});

test("rewards run for their time, then the next ones do, up to the program's cap", () => {
  const rewards = {
    leastTotal: 100n,
    start: 1000n,
    duration: 500n,
    yearly: 20n,
    nextDuration: 31_536_000n,
    nextAmount: 70n,
  };
  const at = (now, total = 1000n) => rewardsBps(rewards, total, now);
  expect([999n, 1000n, 1499n, 1500n, 31_537_500n].map((now) => at(now))).toEqual([0n, 200n, 200n, 700n, 0n]);
  expect([at(1000n, 99n), at(1500n, 100n), rewardsBps({ ...rewards, nextDuration: 0n }, 1000n, 1500n)]).toEqual([
    0n,
    5000n,
    0n,
  ]);
});

test("no round trip gains, and what a receipt is worth can be withdrawn with it", () => {
  const price = fc.bigInt(10n ** 12n, 3n * 10n ** 12n);
  const property = fc.property(
    fc.record({ price, liquidityPrice: price }),
    fc.bigInt(1n, 10n ** 18n),
    (market, units) => {
      expect(worthOf(market, sharesForDeposit(market, units))).toBeLessThanOrEqual(units);
      expect(sharesToWithdraw(market, worthOf(market, units))).toBeLessThanOrEqual(units);
      expect(worthOf(market, sharesToWithdraw(market, units))).toBeGreaterThanOrEqual(units);
    },
  );
  fc.assert(property, { seed: 17, numRuns: 200 });
});

test("without the program the tools say how to get it", async () => {
  const purser = await (await openNode("sandbox")).start();
  const input = { token: "USDC", amount: "1" };
  for (const call of [["get_lending_rates"], ["lend", input], ["withdraw_lent", input]])
    expect(await purser.refusal(...call)).toMatch(/^UNSUPPORTED.*Jupiter Lend.*PURSER_SANDBOX_FORK=true/);
});
