import { deriveTokenVaultAddress } from "@meteora-ag/cp-amm-sdk";
import { PublicKey } from "@solana/web3.js";
import { expect } from "vitest";
import { coder } from "../liquidity/makers.ts";
import { createMint } from "../support/mints.ts";
import { openNode } from "../support/nodes.ts";
import { newHome } from "../support/purser.ts";

export const WSOL = "So11111111111111111111111111111111111111112";

export async function openMeteoraNode(name, program) {
  const node = await openNode(name);
  program.deploy(node);
  return node;
}

/** A server with a wallet, a journal and a policy of its own. */
export const startAlone = (node, settings, options) =>
  node.start({ PURSER_HOME: newHome(), RPC_URL: node.url, ...settings }, options);

/** A server whose wallet holds a million of a new six-decimal coin. */
export async function startWithCoin(node, { settings, mint, ...options } = {}) {
  const maker = await startAlone(node, settings, options);
  const coin = await createMint(node, node.newWallet(), mint);
  await coin.give(maker.address, 10n ** 12n);
  return { maker, coin };
}

/** The same, once it has opened a pool of 1,000 coins and 10 SOL. `terms` change the arguments of create_pool. */
export async function openPool(node, terms = {}, options = {}) {
  const { maker, coin } = await startWithCoin(node, options);
  const input = { tokenA: coin.address, amountA: "1000", tokenB: "SOL", amountB: "10", ...terms };
  const opened = await maker.call("create_pool", input);
  expect(opened).toMatchObject({ status: "confirmed" });
  return { maker, coin, opened, pool: opened.pool };
}

/** A `pool` or a `position`, as the makers' client reads it. */
export const stateOf = async (node, kind, address) => coder.accounts.decode(kind, (await node.account(address)).data);

/** The base units of a mint in a pool's vault. */
export async function inVault(node, pool, mint) {
  const vault = await node.account(deriveTokenVaultAddress(new PublicKey(mint), new PublicKey(pool)));
  return vault.data.readBigUInt64LE(64);
}
