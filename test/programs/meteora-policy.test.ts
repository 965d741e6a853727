import { derivePositionAddress, derivePositionNftAccount } from "@meteora-ag/cp-amm-sdk";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { TOKEN_PROGRAM_ID } from "@solana/spl-token";
import { PublicKey, Transaction } from "@solana/web3.js";
import { beforeAll, describe, expect, test } from "vitest";
import { removeLiquidity } from "../../src/tools/meteora/instructions.ts";
import { newAddress, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { startPrices } from "../support/prices.ts";
import { startRelay } from "../support/relay.ts";
import { findProgram } from "./binary.ts";
import { inVault, openMeteoraNode, openPool, startAlone, startWithCoin, stateOf, WSOL } from "./meteora-setup.ts";
import { PROGRAMS } from "./programs.js";

const program = findProgram("Meteora");
const ASK = { limits: {} };

describe.runIf(program)("pools and the owner", () => {
  let node;
  beforeAll(async () => {
    node = await openMeteoraNode("sandbox", program);
  });
  async function approve(purser, tool, input) {
    const { status, operationId } = await purser.call(tool, input);
    expect(status).toBe("needs_approval");
    return (await decideAsOwner(purser, operationId)).sheet;
  }

  /** A pool, and another wallet that moves its price by selling SOL or coins. */
  async function busyPool(options) {
    const opened = await openPool(node, {}, options);
    const trader = await startAlone(node);
    await opened.coin.give(trader.address, 10n ** 12n);
    const [sol, coin] = ["SOL", opened.coin.address];
    const trade = (from, to) => (amount) => trader.call("swap", { from, to, amount, idempotencyKey: newAddress() });
    return { ...opened, trader, raise: trade(sol, coin), lower: trade(coin, sol) };
  }

  test("the sheet shows the opening price, and says when the market's is far from it", async () => {
    const [prices, sheets] = [await startPrices(), []];
    const { maker, coin } = await startWithCoin(node, {
      settings: prices.settings,
      capabilities: { elicitation: {} },
      prepare: (client) =>
        client.setRequestHandler(
          ElicitRequestSchema,
          ({ params }) => sheets.push(params.message) && { action: "cancel" },
        ),
    });
    prices.listed[coin.address] = { usd: "2" };
    maker.setPolicy({ limits: { SOL: { perDay: "50" }, [coin.address]: { perDay: "5000" } } });
    const input = { tokenA: coin.address, amountA: "1000", tokenB: "SOL", amountB: "10" };
    await approve(maker, "create_pool", input);
    const [sheet] = sheets;
    expect(sheet).toContain("The opening price is 0.01 SOL for each");
    expect(sheet).toContain("far from the market's, which is 0.02 SOL for each");
    const { status, pool } = await maker.call("create_pool", input);
    expect([status, await inVault(node, pool, WSOL)]).toEqual(["confirmed", 10n * SOL]);
  });

  test("an approval fixes the least that a swap or a withdrawal gives", async () => {
    const { maker, coin, pool, raise, lower } = await busyPool();
    maker.setPolicy(ASK);
    const [buy, remove] = [
      { from: "SOL", to: coin.address, amount: "0.1" },
      { pool, percent: 50 },
    ];
    const { receives } = await approve(maker, "swap", buy);
    await raise("0.01");
    expect(await maker.call("swap", buy)).toMatchObject({ status: "confirmed", minReceived: receives[0].amount });

    await approve(maker, "remove_liquidity", remove);
    await lower("50");
    const before = await inVault(node, pool, WSOL);
    expect(await maker.refusal("remove_liquidity", remove)).toMatch(/^PRICE_MOVED: The position now gives .* approved/);
    expect(await inVault(node, pool, WSOL)).toBe(before);
  });

  test.each(["its own", "a new"])("an approval fixes the most that goes into %s position", async (which) => {
    const { maker, coin, pool, raise } = await busyPool();
    const adder = which === "a new" ? await startAlone(node) : maker;
    await coin.give(adder.address, 10n ** 9n);
    adder.setPolicy(ASK);
    const input = { pool, token: coin.address, amount: "100" };
    await approve(adder, "add_liquidity", input);
    await raise("0.01");
    const added = await adder.call("add_liquidity", input);
    expect(added.status).toBe("confirmed");
    expect(Number(added.deposits[1].maxAmount)).toBeLessThanOrEqual(1.005000001);
    expect(Number(added.deposits[1].maxAmount)).toBeGreaterThan(1.0045);

    const again = { ...input, idempotencyKey: "again" };
    await approve(adder, "add_liquidity", again);
    await raise("1");
    expect((await adder.call("add_liquidity", again)).status).toBe("needs_approval");
  });

  test("a price that moves as the transaction lands fails it, in words", async () => {
    const relay = await startRelay(node);
    const { maker, coin, pool, raise } = await busyPool({ settings: { RPC_URL: relay.url } });
    for (const [tool, input] of [
      ["swap", { from: "SOL", to: coin.address, amount: "0.1" }],
      ["add_liquidity", { pool, token: "SOL", amount: "1" }],
      ["remove_liquidity", { pool }],
    ]) {
      relay.fault = async ({ method }) => {
        if (method !== "sendTransaction") return;
        relay.fault = undefined;
        await raise("1");
      };
      expect(await maker.text(tool, input)).toContain("the pool's price moved past the slippage limit");
    }
    expect(await inVault(node, pool, WSOL)).toBe(13n * SOL);
    expect(await node.tokens(maker.address, coin.address)).toBe(999_000_000_000n);
  });

  test("with Meteora trusted, another's transaction that reaches a position is still put to the owner", async () => {
    const { maker, coin, pool, opened, trader } = await busyPool();
    await trader.call("wrap_sol", { amount: "1" });
    const nft = new PublicKey(opened.positionNft);
    const position = derivePositionAddress(nft);
    const tokens = [coin.address, WSOL].map((address) => ({ address, program: `${TOKEN_PROGRAM_ID}` }));
    const at = { wallet: trader.address, pool, tokens, nft: `${nft}`, nftAccount: `${derivePositionNftAccount(nft)}` };
    const { unlockedLiquidity } = await stateOf(node, "position", position);
    // It pays into the trader's accounts, and the maker signs.
    const emptying = removeLiquidity(at, BigInt(`${unlockedLiquidity}`), [0n, 0n]);
    emptying.keys.find(({ isSigner }) => isSigner).pubkey = maker.wallet.publicKey;
    const { value } = await node.rpc("getLatestBlockhash");
    const built = new Transaction({ feePayer: maker.wallet.publicKey, recentBlockhash: value.blockhash }).add(emptying);
    const transaction = built.serialize({ requireAllSignatures: false }).toString("base64");
    maker.setPolicy({ limits: { SOL: { perDay: "50" } }, trustedPrograms: [PROGRAMS.Meteora], overLimit: "refuse" });
    expect(await maker.refusal("send_transaction", { transaction })).toMatch(
      new RegExp(`^POLICY_REFUSED.*${position}, whose NFT holder is the wallet`, "s"),
    );
    expect(await inVault(node, pool, WSOL)).toBe(10n * SOL);
  });

  test("a deposit is put to the owner where a narrow range makes it lose, or the pool has yet to open", async () => {
    const prices = await startPrices();
    const { coin, pool } = await openPool(node);
    const adder = await startAlone(node, prices.settings);
    await coin.give(adder.address, 10n ** 9n);
    prices.listed[coin.address] = { usd: "0.955" };
    adder.setPolicy({ limits: { SOL: { perDay: "50" }, [coin.address]: { perDay: "5000" } }, recipients: [] });
    const stored = await node.account(pool);
    const [LOWEST, HIGHEST, OPENS_AT] = [424, 440, 472];
    async function warningsWith(...fields) {
      const data = Buffer.from(stored.data);
      for (const [offset, bytes] of fields) data.set(bytes, offset);
      node.setAccount(pool, { ...stored, data });
      return (await adder.call("add_liquidity", { pool, token: "SOL", amount: "1", dryRun: true })).warnings.join(" ");
    }
    const { sqrtPrice } = await stateOf(node, "pool", pool);
    const near = (parts) => sqrtPrice.add(sqrtPrice.divn(parts)).toArray("le", 16);
    expect(await warningsWith()).not.toContain("approval");
    expect(await warningsWith([LOWEST, near(-10_000)], [HIGHEST, near(1_000_000)])).toMatch(
      /approval.*price impact of 4\.4\d*%/,
    );
    expect(await warningsWith([OPENS_AT, [0, 0, 0, 0, 1]])).toMatch(/approval.*has yet to open/);
  });

  test("a position that is given away is an outflow, and is then its new holder's", async () => {
    const { maker, pool, opened, trader } = await busyPool();
    maker.setPolicy({ limits: { SOL: { perDay: "50" } } });
    const gift = { to: trader.address, token: opened.positionNft, amount: "1" };
    await approve(maker, "transfer", gift);
    expect((await maker.call("transfer", gift)).status).toBe("confirmed");
    expect(await maker.refusal("remove_liquidity", { pool })).toContain("no position");
    expect(await trader.call("remove_liquidity", { pool })).toMatchObject({
      status: "confirmed",
      closesPosition: true,
    });
    expect(await inVault(node, pool, WSOL)).toBeLessThan(3n);
  });
});
