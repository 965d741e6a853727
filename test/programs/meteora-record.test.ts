import { writeFileSync } from "node:fs";
import { deriveCustomizablePoolAddress } from "@meteora-ag/cp-amm-sdk";
import { PublicKey } from "@solana/web3.js";
import { expect, test } from "vitest";
import { meteoraCalls, REPLAYS } from "../liquidity/replay.ts";
import { replayWallet } from "../multisig/replay.ts";
import { startRelay } from "../support/relay.ts";
import { findProgram } from "./binary.ts";
import { inVault, openMeteoraNode, startWithCoin, WSOL } from "./meteora-setup.ts";

const program = findProgram("Meteora");

test.runIf(program)("a pool's life lands at each step; RECORD_REPLAYS=true keeps what the program did", async () => {
  const node = await openMeteoraNode("sandbox", program);
  const [wallet, relay] = [replayWallet(), await startRelay(node)];
  node.fund(`${wallet.publicKey}`);
  const { maker, coin } = await startWithCoin(node, { wallet, settings: { RPC_URL: relay.url } });
  const pool = `${deriveCustomizablePoolAddress(coin.key, new PublicKey(WSOL))}`;
  async function snapshot(addresses) {
    const accounts = await Promise.all(addresses.map(async (address) => [address, await node.account(address)]));
    const kept = accounts.filter(([address, account]) => account && !account.executable && !/^Sysvar/.test(address));
    return Object.fromEntries(
      kept.map(([address, { lamports, owner, data }]) => [address, `${lamports} ${owner} ${data.toString("base64")}`]),
    );
  }

  const [steps, addresses] = [[], new Set()];
  let before;
  for (const [tool, input] of [
    ["create_pool", { tokenA: coin.address, amountA: "1000", tokenB: "SOL", amountB: "10" }],
    ["swap", { from: "SOL", to: coin.address, amount: "0.1" }],
    ["add_liquidity", { pool, token: coin.address, amount: "100" }],
    ["remove_liquidity", { pool, percent: 0 }],
    ["remove_liquidity", { pool }],
  ]) {
    before ??= await snapshot([maker.address, coin.address, `${coin.accountOf(maker.address)}`]);
    const first = relay.requests.length;
    const { status, summary } = await maker.call(tool, input);
    expect(status).toBe("confirmed");
    const simulations = relay.requests.slice(first).filter(({ method }) => method === "simulateTransaction");
    const [wire, { accounts }] = simulations.at(-1).params;
    for (const address of accounts.addresses) addresses.add(address);
    steps.push({ tool, input, summary, calls: meteoraCalls(wire), after: await snapshot([...addresses]) });
  }
  expect(await inVault(node, pool, WSOL)).toBeLessThan(3n);
  if (process.env.RECORD_REPLAYS === "true")
    writeFileSync(REPLAYS, `${JSON.stringify({ programSha256: program.sha256, before, steps }, null, 2)}\n`);
});
