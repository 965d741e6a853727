import { expect, test } from "vitest";
import { HAS_SURFPOOL, openNode } from "../support/nodes.ts";
import { openExchange, USDC } from "../swap/stand-in.ts";

test.runIf(HAS_SURFPOOL)("the faucet's USDC is swapped on the fork, and mainnet is only read", async () => {
  const [exchange, node] = [await openExchange(), await openNode("sandbox")];
  const coin = await exchange.newToken({ decimals: 9 });
  await exchange.offer(coin, 2_000_000_000n);
  const purser = await node.start({
    PURSER_SANDBOX_FORK: "true",
    MAINNET_RPC_URL: exchange.relay.url,
    JUPITER_BASE_URL: exchange.url,
    JUPITER_CALLS_PER_MINUTE: "999",
    GECKOTERMINAL_BASE_URL: exchange.pricesUrl,
    COINGECKO_CALLS_PER_MINUTE: "999",
  });
  await purser.call("request_airdrop", { token: "USDC", amount: "5" });
  const swapped = await purser.call("swap", { from: "USDC", to: coin.address, amount: "2" });
  expect(swapped).toMatchObject({ status: "confirmed", network: "sandbox", received: "2" });
  const held = (chain) => Promise.all([USDC, coin.address].map((mint) => chain.tokens(purser.address, mint)));
  expect([await held(node), await held(exchange.node)]).toEqual([
    [3_000_000n, 2_000_000_000n],
    [0n, 0n],
  ]);

  // The copy of the pool is empty now, whatever mainnet's holds.
  await exchange.offer(coin, 1_000_000_000n);
  expect(await purser.refusal("swap", { from: "USDC", to: coin.address, amount: "1" })).toMatch(/Nothing was sent/);
  expect(await held(node)).toEqual([3_000_000n, 2_000_000_000n]);
  expect(await purser.refusal("swap", { from: "USDC", to: "JUP", amount: "1" })).toMatch(/mint address/);
  const methods = new Set(exchange.relay.requests.map(({ method }) => method));
  for (const read of ["getGenesisHash", "getMultipleAccounts", "getTokenAccountsByOwner"]) methods.delete(read);
  expect([...methods]).toEqual([]);
});
