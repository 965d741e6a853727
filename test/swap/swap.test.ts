import * as spl from "@solana/spl-token";
import {
  AddressLookupTableAccount,
  ComputeBudgetProgram,
  Keypair,
  SystemProgram,
  VersionedTransaction,
} from "@solana/web3.js";
import { beforeAll, describe, expect, test } from "vitest";
import { HAS_SURFPOOL, newAddress, openNode, SOL } from "../support/nodes.ts";
import { runExamples } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { asJson, JUPITER, move, openExchange, POOL, USDC, WSOL } from "./stand-in.ts";

const lamportsOf = (sol) => BigInt(Math.round(sol * 1e9));

/** What Agave adds to a simulation's reply, and Surfpool leaves null. */
async function startingBalances(node, wire) {
  const { message } = VersionedTransaction.deserialize(Buffer.from(wire, "base64"));
  const tables = message.addressTableLookups.map(async ({ accountKey: key }) => {
    const state = AddressLookupTableAccount.deserialize((await node.account(key)).data);
    return new AddressLookupTableAccount({ key, state });
  });
  const keys = message.getAccountKeys({ addressLookupTableAccounts: await Promise.all(tables) });
  const accounts = await Promise.all(
    keys
      .keySegments()
      .flat()
      .map((key) => node.account(key)),
  );
  return {
    preBalances: accounts.map((account) => Number(account?.lamports ?? 0)),
    preTokenBalances: accounts.flatMap((account, accountIndex) => {
      if (account?.data.length !== spl.ACCOUNT_SIZE) return [];
      const { mint, owner, amount } = spl.AccountLayout.decode(account.data);
      return { accountIndex, mint, owner, uiTokenAmount: { amount: String(amount) } };
    }),
  };
}

describe.skipIf(!HAS_SURFPOOL)("swap", () => {
  let exchange, node, usdc, sol, coin, taxed, rent;
  beforeAll(async () => {
    exchange = await openExchange();
    ({ node, usdc, sol } = exchange);
    coin = await exchange.newToken({ decimals: 9 });
    const initialize = (mint) => [spl.createInitializeTransferFeeConfigInstruction(mint, null, null, 100, 10n ** 12n)];
    taxed = await exchange.newToken({ extensions: [spl.ExtensionType.TransferFeeConfig], initialize });
    rent = await node.rent(spl.ACCOUNT_SIZE);
  });

  async function holding(token, units) {
    const purser = await exchange.start();
    await token.give(purser.address, units);
    return purser;
  }
  const setLamports = ({ address }, lamports) =>
    node.setAccount(address, { lamports, owner: SystemProgram.programId, data: [] });

  test.each([false, true])(
    "1 USDC is a million base units, and what arrived is reported (shared: %s)",
    async (shared) => {
      const purser = await holding(usdc, 5_000_000n);
      await exchange.offer(coin, 2_000_000_000n, { pays: 1_995_000_001n, shared });
      const result = await purser.call("swap", { from: "usdc", to: coin.address, amount: "1 USDC" });

      expect(result).toMatchObject({
        status: "confirmed",
        network: "mainnet",
        summary: `Swap 1 USDC for at least 1.99 of ${coin.address}.`,
        from: USDC,
        amount: "1",
        expectedReceived: "2",
        minReceived: "1.99",
        received: "1.995000001",
        slippageBps: 50,
        priceImpactPercent: 0.1,
        route: ["Test Pool"],
      });
      expect(exchange.requests.at(-1).query).toMatchObject({ amount: "1000000", slippageBps: "50" });
      expect(await node.tokens(purser.address, USDC)).toBe(4_000_000n);
      expect(await node.tokens(purser.address, coin.key)).toBe(1_995_000_001n);
      expect(lamportsOf(result.rent)).toBe(rent);
      expect(await node.lamports(purser.address)).toBe(100n * SOL - rent - lamportsOf(result.fee));
      expect(result.warnings.join()).toMatch(/freeze authority/);
    },
  );

  test.each([undefined, 0n, 3n * SOL])("SOL goes in and out, and leaves %s wrapped lamports alone", async (held) => {
    const purser = await (held === undefined ? exchange.start() : holding(sol, held));
    const wrapped = () => node.account(sol.accountOf(purser.address));
    const before = await wrapped();

    await exchange.offer(usdc, 150_000_000n);
    const bought = await purser.call("swap", { from: "SOL", to: "USDC", amount: 1.005 });
    expect(bought).toMatchObject({ status: "confirmed", received: "150", warnings: [] });
    const left = 100n * SOL - 1_005_000_000n - rent - lamportsOf(bought.fee);
    expect(await node.lamports(purser.address)).toBe(left);
    expect(await wrapped()).toEqual(before);

    await exchange.offer(sol, SOL, { pays: SOL + 7n });
    const sold = await purser.call("swap", { from: "USDC", to: "SOL", amount: "all" });
    expect(sold).toMatchObject({ status: "confirmed", amount: "150", minReceived: "0.995", received: "1.000000007" });
    expect(await node.lamports(purser.address)).toBe(left + SOL + 7n - lamportsOf(sold.fee));
    expect(await node.tokens(purser.address, USDC)).toBe(0n);
    expect(await wrapped()).toEqual(before);
  });

  test("WSOL is bought and sold as a token", async () => {
    const purser = await holding(usdc, 1_000_000n);
    await exchange.offer(sol, SOL, { pays: 995_000_000n });
    expect(await purser.call("swap", { from: "USDC", to: "WSOL", amount: "1" })).toMatchObject({ received: "0.995" });
    await exchange.offer(usdc, 3n);
    await purser.call("swap", { from: "WSOL", to: "USDC", amount: "0.4" });
    expect(await node.tokens(purser.address, WSOL)).toBe(595_000_000n);
  });

  test("all SOL keeps enough to sell again", async () => {
    const purser = await exchange.start();
    await exchange.offer(usdc, 1_000_000n);
    const result = await purser.call("swap", { from: "SOL", to: "USDC", amount: "all" });
    expect(result).toMatchObject({ status: "confirmed", amount: "99.99", warnings: [expect.stringMatching(/0\.01/)] });
    await exchange.offer(sol, SOL);
    expect(await purser.call("swap", { from: "USDC", to: "SOL", amount: "all" })).toMatchObject({ received: "1" });
  });

  test("a route through another token opens its account, and the rent is told apart from the SOL received", async () => {
    const purser = await holding(coin, SOL);
    await exchange.offer(sol, SOL, {
      pays: 995_000_000n,
      terms: ({ calls, user }) => calls.push(move(usdc, usdc.accountOf(user), usdc.till, user)),
      reply: ({ setupInstructions }, { user }) => setupInstructions.push(asJson(usdc.open(user))),
    });
    const result = await purser.call("swap", { from: coin.address, to: "SOL", amount: "1" });
    expect(result).toMatchObject({ status: "confirmed", received: "0.995" });
    expect(lamportsOf(result.rent)).toBe(rent);
    expect(await node.lamports(purser.address)).toBe(100n * SOL + 995_000_000n - rent - lamportsOf(result.fee));
  });

  test("an exchange may charge the rent of an account of its own, up to a bound", async () => {
    const purser = await exchange.start();
    const opening = (count) => ({
      terms: ({ calls, user }) =>
        calls.push(...Array.from({ length: count }, () => coin.open(Keypair.generate().publicKey, user))),
    });
    const order = { from: "SOL", to: "USDC", amount: "1" };
    await exchange.offer(usdc, 1_000_000n, opening(3));
    expect(await purser.refusal("swap", order)).toMatch(/^UNEXPECTED_EFFECTS: .* SOL would leave/);
    await exchange.offer(usdc, 1_000_000n, opening(1));
    const { fee } = await purser.call("swap", order);
    expect(await node.lamports(purser.address)).toBe(99n * SOL - 2n * rent - lamportsOf(fee));
  });

  test.each([
    ["SOL", "USDC", -SOL],
    ["USDC", "SOL", SOL],
  ])("an exchange may grow an account of its own for %s to %s, and that rent is counted", async (from, to, traded) => {
    const purser = await holding(usdc, 1_000_000n);
    const { till, program } = await exchange.newToken({ program: spl.TOKEN_2022_PROGRAM_ID });
    const grow = spl.createReallocateInstruction(
      till,
      purser.wallet.publicKey,
      [spl.ExtensionType.MemoTransfer],
      POOL,
      [],
      program,
    );
    const before = await node.lamports(till);
    const [token, units] = to === "SOL" ? [sol, SOL] : [usdc, 1_000_000n];
    await exchange.offer(token, units, { terms: ({ calls }) => calls.push(grow) });
    const result = await purser.call("swap", { from, to, amount: "1" });
    const grown = (await node.lamports(till)) - before;
    expect(grown).toBeGreaterThan(0n);
    expect(result).toMatchObject({ status: "confirmed", received: "1", warnings: [] });
    expect(await node.lamports(purser.address)).toBe(100n * SOL + traded - grown - lamportsOf(result.fee));
  });

  test.each([
    [50_000, "0.005", 50_000n],
    [82e9, "0.005", 1_000_000n],
    [82e9, "0.000005", 0n],
  ])("Jupiter's compute price of %s under a maxFee of %s is bid as %s", async (microLamports, maxFee, bid) => {
    const purser = await exchange.start({}, { maxFee });
    const computeBudgetInstructions = [asJson(ComputeBudgetProgram.setComputeUnitPrice({ microLamports }))];
    await exchange.offer(usdc, 1000n, { reply: (reply) => void Object.assign(reply, { computeBudgetInstructions }) });
    expect((await purser.call("swap", { from: "SOL", to: "USDC", amount: "1" })).status).toBe("confirmed");
    const [wire] = exchange.relay.requests.findLast(({ method }) => method === "sendTransaction").params;
    const { data } = VersionedTransaction.deserialize(Buffer.from(wire, "base64")).message.compiledInstructions.at(-1);
    expect(Buffer.from(data).readBigUInt64LE(1)).toBe(bid);
  });

  test("a transfer fee is warned of, and what is received is net of it", async () => {
    const purser = await exchange.start();
    await exchange.offer(taxed, 99_000_000n, { pays: 100_000_000n });
    const result = await purser.call("swap", { from: "SOL", to: taxed.address, amount: "1" });
    expect(result.received).toBe("99");
    expect(result.warnings.join()).toMatch(/transfer fee of 1%/);
    await exchange.offer(sol, SOL);
    await purser.call("swap", { from: taxed.address, to: "SOL", amount: "all" });
    expect(await node.tokens(purser.address, taxed.key)).toBe(0n);
  });

  test.each([0n, 1_000_000n])("tokens outside the associated account, which has %s, are sold too", async (inside) => {
    const purser = await (inside ? holding(usdc, inside) : exchange.start());
    const { data, ...account } = await node.account(usdc.till);
    purser.wallet.publicKey.toBuffer().copy(data, 32);
    data.writeBigUInt64LE(2_000_000n, 64);
    node.setAccount(newAddress(), { ...account, data });
    await exchange.offer(coin, SOL);
    const result = await purser.call("swap", { from: "USDC", to: coin.address, amount: "all" });
    expect(result).toMatchObject({ status: "confirmed", amount: inside ? "3" : "2" });
    expect(await node.tokens(purser.address, USDC)).toBe(0n);
  });

  test("the priority fee is capped, and leaves room for rent that comes back", async () => {
    const [rich, poor] = [await holding(usdc, 1n), await holding(usdc, 1n)];
    setLamports(poor, rent + 6000n);
    const spike = [{ slot: 1, prioritizationFee: 82_000_000_000 }];
    exchange.relay.fault = ({ method }) => (method === "getRecentPrioritizationFees" ? { result: spike } : undefined);
    const fees = [];
    for (const purser of [rich, poor]) {
      await exchange.offer(sol, SOL);
      const { status, fee } = await purser.call("swap", { from: "USDC", to: "SOL", amount: "all" });
      expect(status).toBe("confirmed");
      fees.push(lamportsOf(fee));
    }
    exchange.relay.fault = undefined;
    expect(fees[0]).toBeGreaterThan(6000n);
    expect(fees[0]).toBeLessThan(200_000n);
    expect(fees[1]).toBe(6000n);
  });

  test("a pool that never rests is no obstacle on a node that reports starting balances", async () => {
    const purser = await holding(sol, SOL);
    await exchange.offer(usdc, 1_000_000n);
    let trades = 0n;
    exchange.relay.fault = async ({ method, params, forward }) => {
      if (method !== "simulateTransaction") return;
      await exchange.fillTill(usdc, 1_000_000n + ++trades);
      const balances = await startingBalances(node, params[0]);
      const { result } = JSON.parse((await forward()).text);
      return { result: { ...result, value: { ...result.value, ...balances } } };
    };
    const result = await purser.call("swap", { from: "SOL", to: "USDC", amount: "1" });
    exchange.relay.fault = undefined;
    expect(result).toMatchObject({ status: "confirmed", received: "1.000001" });
  });

  test("a route that is too long is asked for again, shorter", async () => {
    const purser = await exchange.start();
    const padding = (count) =>
      Array.from({ length: count }, () => ({ pubkey: newAddress(), isSigner: false, isWritable: false }));
    const order = { from: "SOL", to: "USDC", amount: "1" };
    await exchange.offer(usdc, 5n, { reply: ({ swapInstruction }) => swapInstruction.accounts.push(...padding(40)) });
    expect(await purser.refusal("swap", order)).toMatch(/^UNSUPPORTED: .*does not fit/);
    exchange.quote.reply = ({ swapInstruction }) =>
      swapInstruction.accounts.push(...padding(exchange.requests.at(-1).query.maxAccounts ? 0 : 40));
    expect((await purser.call("swap", order)).status).toBe("confirmed");
  });

  test("a preview signs nothing, and a repeat swaps once", async () => {
    const purser = await exchange.start();
    const order = { from: "SOL", to: "USDC", amount: "1" };
    await exchange.offer(usdc, 1_000_000n);
    const preview = await purser.call("swap", { ...order, dryRun: true });
    expect(preview).toMatchObject({ status: "preview", expectedReceived: "1" });
    expect(preview.received).toBeUndefined();
    expect(await node.lamports(purser.address)).toBe(100n * SOL);

    const { signature } = await purser.call("swap", order);
    await exchange.offer(usdc, 2_000_000n);
    const repeat = await purser.call("swap", { ...order, to: USDC, amount: 1, slippageBps: "50" });
    expect(repeat).toMatchObject({ duplicate: true, signature, received: "1" });
    expect(await node.tokens(purser.address, USDC)).toBe(1_000_000n);
  });

  test("after a cancellation, the same sale with another slippage is put to the owner", async () => {
    const [purser, cancel] = [await exchange.start(), new AbortController()];
    const order = { from: "SOL", to: "USDC", amount: "1" };
    await exchange.offer(usdc, 1_000_000n);
    exchange.relay.fault = ({ method }) => void (method === "sendTransaction" && cancel.abort());
    await expect(purser.call("swap", order, { signal: cancel.signal })).rejects.toThrow(/abort/i);
    exchange.relay.fault = undefined;
    await expect.poll(() => node.tokens(purser.address, USDC), { timeout: 30_000 }).toBe(1_000_000n);
    await exchange.offer(usdc, 1_000_000n);
    expect(await purser.call("swap", { ...order, slippageBps: 60 })).toMatchObject({
      status: "needs_approval",
      message: expect.stringMatching(/call ended without an outcome/),
    });
  });

  test("what cannot work is refused before Jupiter is asked", async () => {
    const purser = await holding(usdc, 1_000_000n);
    const asked = exchange.requests.length;
    for (const [order, reason] of [
      [{ amount: "2" }, /^INSUFFICIENT_FUNDS: The wallet has 1 USDC/],
      [{ from: "SOL", to: "USDC", amount: "100" }, /^INSUFFICIENT_FUNDS: The wallet has 100 SOL/],
      [{ amount: "0.0000001" }, /^INVALID_INPUT: .*7 decimals/],
      [{ amount: "1 SOL" }, /^INVALID_INPUT: .*unit other than USDC/],
      [{ to: USDC }, /^INVALID_INPUT: .*same token/],
      [{ from: "WSOL" }, /^INVALID_INPUT: .*unwrap_sol/],
      [{ to: "WIF" }, /^INVALID_INPUT: .*mint address/],
      [{ to: String(JUPITER) }, /^INVALID_INPUT: .*not a token mint/],
      [{ slippageBps: 0.5 }, /^INVALID_INPUT: .*slippageBps/],
      [{ minReceived: "0.0000000001" }, /^INVALID_INPUT: .*10 decimals/],
    ])
      expect(await purser.refusal("swap", { from: "USDC", to: "SOL", amount: "1", ...order })).toMatch(reason);
    expect(exchange.requests.length).toBe(asked);
  });

  test("a wallet that cannot advance the rent is told how much it lacks", async () => {
    const purser = await holding(usdc, 1n);
    setLamports(purser, rent + 4000n);
    await exchange.offer(sol, SOL);
    const text = await purser.refusal("swap", { from: "USDC", to: "SOL", amount: "all" });
    expect(text).toMatch(/^INSUFFICIENT_FUNDS: .* 0\.000001 SOL short/);
  });

  test("the examples run", async () => {
    const purser = await holding(usdc, 25_000_000n);
    await exchange.offer(usdc, SOL);
    await exchange.offer(sol, SOL);
    await runExamples(purser, ["get_swap_quote", "swap"]);
  });

  test.each(["sandbox", "devnet"])("on %s it is refused at once", async (network) => {
    const other = await openNode("sandbox");
    const rpc = network === "devnet" ? { RPC_URL: (await startRelay(other, { cluster: network })).url } : {};
    const purser = await other.start({ ...rpc, JUPITER_BASE_URL: exchange.url });
    const asked = exchange.requests.length;
    const text = await purser.refusal("swap", { from: "SOL", to: "USDC", amount: "1" });
    expect(text).toMatch(new RegExp(`^UNSUPPORTED: Jupiter runs only on mainnet, and this wallet is on ${network}`));
    expect(exchange.requests.length).toBe(asked);
  });
});
