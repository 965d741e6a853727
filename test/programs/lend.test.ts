import { getDepositIx, getLendingTokenDetails } from "@jup-ag/lend/earn";
import * as spl from "@solana/spl-token";
import { PublicKey } from "@solana/web3.js";
import BN from "bn.js";
import { beforeAll, describe, expect, test } from "vitest";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { newHome, runExamples } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { spentToday } from "../tokens/support.ts";
import { findLendPrograms, openLendNode } from "./lend-setup.ts";
import { PROGRAMS } from "./programs.js";
import { builtElsewhere } from "./squads-setup.ts";

const programs = findLendPrograms();
const CONFIRMED = { status: "confirmed" };
const MILLION = 1_000_000n;
const lamportsOf = (sol) => BigInt(Math.round(Number(sol) * 1e9));

describe.each(programs ? NODES : [])("Jupiter Lend on %s", (name) => {
  let node, admin, connection, openMarket, pauseAll;
  beforeAll(async () => {
    ({ node, admin, connection, openMarket, pauseAll } = await openLendNode(name, programs));
  });
  const start = (url = node.url) => node.start({ PURSER_HOME: newHome(), RPC_URL: url });

  /** A new market, and a wallet with 1,000 of its token. */
  async function startWithTokens({ url, mint } = {}) {
    const [purser, market] = [await start(url), await openMarket(mint)];
    await market.token.give(purser.address, 1000n * MILLION);
    const balances = () => Promise.all([market.mint, market.receipt].map((one) => node.tokens(purser.address, one)));
    return { purser, balances, ...market };
  }

  test("a token goes in, earns and comes out to the base unit, and shows in the portfolio, history and statement", async () => {
    const { purser, balances, mint, market, receipt, token, earn, inVault, vault } = await startWithTokens();
    const limits = { SOL: { perDay: "0.01" }, [mint]: { perDay: "150" }, [receipt]: { perDay: "150" } };
    purser.setPolicy({ limits, recipients: [newAddress()], overLimit: "refuse" });
    const lent = await purser.call("lend", { token: mint, amount: "100" });
    expect(lent, lent.message).toMatchObject({
      ...CONFIRMED,
      market,
      to: receipt,
      minReceived: "99.989997",
      received: "100",
    });
    expect([await balances(), await inVault()]).toEqual([[900n * MILLION, 100n * MILLION], 100n * MILLION]);
    expect(await spentToday(purser, mint)).toBe("100");
    expect(await purser.refusal("lend", { token: mint, amount: "51" })).toMatch(/^POLICY_REFUSED/);

    await earn(2500);
    await node.send([spl.createMintToInstruction(token.key, vault, admin.publicKey, 25n * MILLION)], [admin]);
    expect(await purser.refusal("withdraw_lent", { token: mint, amount: "125.000001" })).toMatch(/has 125 of .* lent/);
    const part = await purser.call("withdraw_lent", { token: mint, amount: "50" });
    expect(part, part.message).toMatchObject({ ...CONFIRMED, amount: "40", minReceived: "50", received: "50" });
    expect([await balances(), await spentToday(purser, receipt)]).toEqual([[950n * MILLION, 60n * MILLION], "40"]);

    const position = { protocol: "Jupiter Lend", address: market, holdings: [{ token: mint, amount: "75" }] };
    expect((await purser.call("get_portfolio")).positions).toMatchObject([{ ...position, kind: "loan" }]);
    expect(await purser.call("inspect_address", { address: market })).toMatchObject({ kind: "lending-market" });
    const told = async ({ signature }) => (await purser.call("explain_transaction", { signature })).summary;
    expect(await told(lent)).toMatch(/ent through Jupiter Lend, paid 100 of .* and received 100 /);
    expect(await told(part)).toMatch(/ithdrew from Jupiter Lend, paid 40 .* and received 50 of/);
    const statement = await purser.call("get_statement", { since: "2020-01-01", until: "2100-01-01", token: mint });
    expect(statement.positions).toMatchObject([position]);
    expect(statement.entries.filter(({ counterparty }) => counterparty === market)).toMatchObject([
      { kind: "deposit", amount: "-100" },
      { kind: "withdrawal", amount: "50" },
    ]);

    expect(await purser.call("withdraw_lent", { token: mint, amount: "all" })).toMatchObject({ received: "75" });
    expect(await balances()).toEqual([1025n * MILLION, 0n]);
    expect(await purser.refusal("withdraw_lent", { token: mint, amount: "1" })).toMatch(
      /^INSUFFICIENT_FUNDS.*has 0 of/,
    );
  });

  test("SOL is wrapped and unwrapped on the way, and wrapped SOL that was there stays", async () => {
    const { receipt } = await openMarket({ key: spl.NATIVE_MINT, program: spl.TOKEN_PROGRAM_ID });
    const purser = await start();
    const lent = await purser.call("lend", { token: "SOL", amount: "3" });
    expect(lent, lent.message).toMatchObject({ ...CONFIRMED, received: "3" });
    expect(await node.lamports(purser.address)).toBe(97n * SOL - lamportsOf(lent.fee) - lamportsOf(lent.rent));
    expect((await purser.call("get_portfolio")).positions).toMatchObject([
      { holdings: [{ token: "SOL", amount: "3" }] },
    ]);
    for (const [amount, lamports] of [
      ["1", SOL],
      ["all", 2n * SOL],
    ]) {
      const had = await node.lamports(purser.address);
      const { fee, received } = await purser.call("withdraw_lent", { token: "SOL", amount });
      expect([(await node.lamports(purser.address)) - had + lamportsOf(fee), lamportsOf(received)]).toEqual([
        lamports,
        lamports,
      ]);
      if (amount === "1") await purser.call("wrap_sol", { amount: "5" });
    }
    expect([await node.tokens(purser.address, receipt), await node.tokens(purser.address, spl.NATIVE_MINT)]).toEqual([
      0n,
      5n * SOL,
    ]);
  });

  test("the examples run on a Token-2022 market", async () => {
    const token = await createMint(node, admin, { program: spl.TOKEN_2022_PROGRAM_ID });
    const { purser, balances, mint } = await startWithTokens({ mint: token });
    await runExamples(purser, ["get_lending_rates", "lend", "withdraw_lent"], { USDC: mint });
    expect(await balances()).toEqual([1000n * MILLION, 0n]);
  });

  test("rates are those of Jupiter's client, and what is borrowed cannot be withdrawn", async () => {
    const { purser, mint, receipt, borrowHalf, reward } = await startWithTokens();
    await purser.call("lend", { token: mint, amount: "all" });
    await borrowHalf();
    await reward(20n * MILLION);
    const { markets } = await purser.call("get_lending_rates");
    const rates = { yearlyPercent: 6.5, rewardsPercent: 2, totalLent: "1000", available: "500" };
    expect(markets[0]).toEqual({ token: mint, receiptToken: receipt, ...rates });
    const theirs = await getLendingTokenDetails({ lendingToken: new PublicKey(receipt), connection });
    expect([`${theirs.supplyRate}`, `${theirs.rewardsRate}`]).toEqual(["450", "200"]);
    expect(await purser.refusal("withdraw_lent", { token: mint, amount: "501" })).toMatch(
      /can pay out 500 .* borrowers/,
    );
    expect(await purser.call("withdraw_lent", { token: mint, amount: "100" })).toMatchObject({ received: "100" });
  });

  test("the policy's buy binds the receipt, and another's deposit is put to the owner", async () => {
    const { purser, balances, mint, receipt, token } = await startWithTokens();
    await purser.call("lend", { token: mint, amount: "1" });
    const limits = { SOL: { perDay: "1" }, [mint]: { perDay: "100" } };
    purser.setPolicy({ limits, recipients: [newAddress()], overLimit: "refuse" });
    expect(await purser.refusal("lend", { token: mint, amount: "2" })).toMatch(new RegExp(`buys.*${receipt}`));
    purser.setPolicy({ limits, overLimit: "refuse" });
    const deposit = await getDepositIx({
      amount: new BN(1000),
      asset: token.key,
      signer: purser.wallet.publicKey,
      connection,
    });
    expect(await purser.refusal("send_transaction", await builtElsewhere(node, purser.wallet, deposit))).toMatch(
      new RegExp(`^POLICY_REFUSED.*${PROGRAMS.Lend}`),
    );
    expect(await balances()).toEqual([999n * MILLION, MILLION]);
  });

  test("the least amount that the owner approved binds a new quote, and the chain enforces it", async () => {
    const relay = await startRelay(node);
    const { purser, balances, mint, earn } = await startWithTokens({ url: relay.url });
    purser.setPolicy({ limits: { SOL: { perDay: "1" } } });
    async function approve(amount) {
      await decideAsOwner(purser, (await purser.call("lend", { token: mint, amount })).operationId);
      return { token: mint, amount };
    }
    const first = await approve("100");
    await earn(1);
    expect(await purser.call("lend", first)).toMatchObject({ ...CONFIRMED, minReceived: "99.989997" });
    const had = await balances();

    const second = await approve("200");
    await earn(10);
    expect(await purser.refusal("lend", second)).toMatch(/^PRICE_MOVED/);
    const third = await approve("300");
    relay.fault = async ({ method }) => {
      if (method !== "sendTransaction") return;
      relay.fault = undefined;
      await earn(10);
    };
    expect(await purser.text("lend", third)).toContain("price moved past the limit");
    expect(await balances()).toEqual(had);
  });

  test.runIf(name === "surfpool")(
    "a fork copies the market and its programs, and leaves the original as it was",
    async () => {
      const [{ mint, receipt, token, inVault }, fork] = [await openMarket(), await openNode("sandbox")];
      const mainnet = await startRelay(node, { cluster: "mainnet" });
      const purser = await fork.start({ PURSER_SANDBOX_FORK: "true", MAINNET_RPC_URL: mainnet.url });
      await token.give(purser.address, 5n * MILLION);
      expect(await purser.call("lend", { token: mint, amount: "5" })).toMatchObject(CONFIRMED);
      expect((await purser.call("get_lending_rates")).markets).toContainEqual(
        expect.objectContaining({ token: mint, totalLent: "5" }),
      );
      expect(await purser.call("withdraw_lent", { token: mint, amount: "2" })).toMatchObject(CONFIRMED);
      expect([await fork.tokens(purser.address, receipt), await inVault()]).toEqual([3n * MILLION, 0n]);
    },
  );

  test("errors are in words", async () => {
    const { purser, mint, receipt } = await startWithTokens();
    expect(await purser.refusal("lend", { token: receipt, amount: "1" })).toMatch(/^NOT_FOUND.*no market/);
    expect(await purser.refusal("lend", { token: mint, amount: "0.000002" })).toContain("nothing back");
    expect(await purser.refusal("lend", { token: mint, amount: "0.000009" })).toContain("too small for the market");
    pauseAll(true);
    const paused = await purser.refusal("lend", { token: mint, amount: "1" });
    pauseAll(false);
    expect(paused).toContain("paused the market");
  });
});
