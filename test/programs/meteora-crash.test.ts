import { deriveCustomizablePoolAddress } from "@meteora-ag/cp-amm-sdk";
import { PublicKey } from "@solana/web3.js";
import { expect, test } from "vitest";
import { createMint } from "../support/mints.ts";
import { SOL } from "../support/nodes.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { findProgram } from "./binary.ts";
import { inVault, openMeteoraNode, stateOf, WSOL } from "./meteora-setup.ts";

const program = findProgram("Meteora");

test.each(program ? ["killed before", "killed after", "unanswered after"] : [])(
  "%s each step reaches the node, a repeat opens, trades, adds and removes once",
  async (fault) => {
    const node = await openMeteoraNode("sandbox", program);
    const [wallet, relay, coin] = [node.newWallet(), await startRelay(node), await createMint(node, node.newWallet())];
    await coin.give(wallet.publicKey, 10n ** 12n);
    const pool = `${deriveCustomizablePoolAddress(coin.key, new PublicKey(WSOL))}`;
    const [settings, spawn] = [{ PURSER_HOME: newHome(), RPC_URL: relay.url }, fault.startsWith("killed")];
    const start = () => node.start(settings, { wallet, spawn });
    let purser = await start();
    for (const [tool, input, lamports] of [
      ["create_pool", { tokenA: coin.address, amountA: "1000", tokenB: "SOL", amountB: "10" }, 10n * SOL],
      ["swap", { from: "SOL", to: coin.address, amount: "1" }, 11n * SOL],
      ["add_liquidity", { pool, token: "SOL", amount: "1" }, 12n * SOL],
      ["remove_liquidity", { pool, percent: 50 }, 6n * SOL + 1n],
    ]) {
      relay.fault = async ({ method, forward }) => {
        if (method !== "sendTransaction") return undefined;
        relay.fault = undefined;
        if (fault.endsWith("after")) await forward();
        if (spawn) process.kill(purser.pid, "SIGKILL");
        return spawn ? "reset" : { status: 504 };
      };
      if (spawn) {
        await expect(purser.call(tool, input)).rejects.toThrow(/closed/i);
        purser = await start();
      } else await purser.call(tool, input);
      expect(await purser.call(tool, input)).toMatchObject({ status: "confirmed" });
      expect(await inVault(node, pool, WSOL)).toBe(lamports);
    }
    expect(`${(await stateOf(node, "pool", pool)).metrics.totalPosition}`).toBe("1");
  },
);
