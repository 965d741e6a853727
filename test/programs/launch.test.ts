import { fetchDigitalAsset, mplTokenMetadata } from "@metaplex-foundation/mpl-token-metadata";
import { createUmi } from "@metaplex-foundation/umi-bundle-defaults";
import { expect, test } from "vitest";
import { HAS_SURFPOOL, NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";
import { findProgram } from "./binary.ts";
import { inVault, WSOL } from "./meteora-setup.ts";
import { makePool } from "./stake-pool-setup.ts";

const programs = ["Token Metadata", "Lock", "Meteora", "Stake Pool"].map(findProgram);
const PLACES = programs.every(Boolean) ? [...NODES, ...(HAS_SURFPOOL ? ["fork"] : [])] : [];
const COIN = 1_000_000n;

/** A chain with the real programs and a stake pool. The fork begins with neither, and copies them from Surfpool. */
async function openChain(place) {
  const source = await openNode(place === "fork" ? "surfpool" : place);
  for (const program of programs) program.deploy(source);
  const staking = await makePool(source);
  if (place !== "fork") return { node: source, staking, settings: {} };
  const relay = await startRelay(source, { cluster: "mainnet" });
  const settings = { PURSER_SANDBOX_FORK: "true", MAINNET_RPC_URL: relay.url };
  return { node: await openNode("sandbox"), staking, settings, mainnet: { node: source, relay } };
}

test.each(PLACES)("a launch on the %s: mint, vest, open a pool, trade, withdraw, stake", async (place) => {
  const { node, staking, settings, mainnet } = await openChain(place);
  const [founder, buyer, colleague] = [await node.start(settings), await node.start(settings), newAddress()];
  async function done(purser, tool, input) {
    const result = await purser.call(tool, input);
    expect(result, tool).toMatchObject({ status: "confirmed" });
    return result;
  }

  const coin = { name: "Harbour Coin", symbol: "HRB", decimals: 6, initialSupply: "1000000", mintable: false };
  const { mint } = await done(founder, "create_token", { ...coin, standard: "metaplex" });
  const coins = (owner) => node.tokens(owner, mint);
  expect(await fetchDigitalAsset(createUmi(node.url, "confirmed").use(mplTokenMetadata()), mint)).toMatchObject({
    metadata: { name: "Harbour Coin", symbol: "HRB" },
    mint: { supply: 1_000_000n * COIN, mintAuthority: { __option: "None" } },
  });

  const grant = { token: mint, amount: "200000", to: colleague, until: "2040-01-01" };
  const { address: escrow } = await done(founder, "vest_tokens", grant);
  expect([await coins(escrow), await coins(founder.address)]).toEqual([200_000n * COIN, 800_000n * COIN]);

  const opening = { tokenA: mint, amountA: "500000", tokenB: "SOL", amountB: "20", feeBps: 100 };
  const { pool, price, positionNft } = await done(founder, "create_pool", opening);
  const pooled = () => Promise.all([inVault(node, pool, mint), inVault(node, pool, WSOL)]);
  expect([price, await pooled()]).toEqual(["0.00004", [500_000n * COIN, 20n * SOL]]);
  const { positions } = await founder.call("get_portfolio");
  expect(positions).toContainEqual(expect.objectContaining({ kind: "pool", address: pool }));

  // A fifth of the pool's coins, less its fee of 1%. Its price range is wide but not endless, which costs a trace more.
  const purchase = { from: "SOL", to: mint, amount: "5" };
  const { expectedReceived } = await buyer.call("get_swap_quote", purchase);
  expect((await done(buyer, "swap", purchase)).received).toBe(expectedReceived);
  const bought = await coins(buyer.address);
  expect(Number(bought) / 1e6).toBeCloseTo(99_000, 3);
  expect(await pooled()).toEqual([500_000n * COIN - bought, 25n * SOL]);

  const before = await node.lamports(founder.address);
  await done(founder, "remove_liquidity", { pool });
  // Meteora keeps a fifth of the fee.
  const [coinsLeft, solLeft] = await pooled();
  expect([Number(coinsLeft), Number(solLeft)]).toEqual([expect.closeTo(200e6, -1), expect.closeTo(0, -1)]);
  expect(await coins(founder.address)).toBe(800_000n * COIN - bought - coinsLeft);
  expect((await node.lamports(founder.address)) - before).toBeGreaterThan(25n * SOL);
  expect(await node.account(positionNft)).toBeNull();

  await done(founder, "liquid_stake", { pool: staking.pool, amount: "10" });
  const [staked, unstaked] = [await node.lamports(staking.reserve), await node.lamports(founder.address)];
  expect(await node.tokens(founder.address, staking.mint)).toBe(10n * SOL);
  await done(founder, "liquid_unstake", { pool: staking.pool, amount: "all" });
  expect(await node.tokens(founder.address, staking.mint)).toBe(0n);
  expect(staked - (await node.lamports(staking.reserve))).toBe(10n * SOL);
  expect((await node.lamports(founder.address)) - unstaked).toBeGreaterThan(10n * SOL - 100_000n);

  const period = { since: "2000-01-01", until: "2100-01-01", token: mint };
  const { entries } = await founder.call("get_statement", period);
  expect(entries.map(({ kind }) => kind)).toEqual([
    "mint",
    expect.stringMatching(/deposit|sent/),
    "deposit",
    "withdrawal",
  ]);

  if (!mainnet) return;
  const reads = ["getGenesisHash", "getMultipleAccounts", "getTokenAccountsByOwner"];
  expect(mainnet.relay.requests.filter(({ method }) => !reads.includes(method))).toEqual([]);
  for (const address of [mint, escrow, pool]) expect(await mainnet.node.account(address)).toBeNull();
});
