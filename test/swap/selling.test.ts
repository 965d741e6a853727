import { Keypair } from "@solana/web3.js";
import { beforeAll, describe, expect, test } from "vitest";
import { HAS_SURFPOOL, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { openExchange } from "./stand-in.ts";

describe.runIf(HAS_SURFPOOL)("selling", () => {
  let exchange, usdc, sol, coin;
  beforeAll(async () => {
    exchange = await openExchange();
    ({ usdc, sol } = exchange);
    coin = await exchange.newToken();
  });
  const venue = { terms: ({ calls, user }) => void calls.push(coin.open(Keypair.generate().publicKey, user)) };
  const SELL = { from: "USDC", to: "SOL", amount: "1" };
  async function seller(policy) {
    const purser = await exchange.start({}, policy);
    await usdc.give(purser.address, 10_000_000n);
    return purser;
  }

  test("a small sale for SOL may pay a venue's rent", async () => {
    const purser = await seller();
    await exchange.offer(sol, SOL / 10n, venue);
    expect((await purser.call("swap", SELL)).status).toBe("confirmed");
  });

  test("received is what the swap brought, with a venue's rent", async () => {
    const purser = await seller();
    await exchange.offer(sol, SOL, venue);
    expect((await purser.call("swap", SELL)).received).toBe("1");
  });

  test("sales that fail cannot pass the SOL limit", async () => {
    const purser = await seller({
      limits: { SOL: { perDay: "0.000006" }, USDC: { perDay: "1" } },
      overLimit: "refuse",
    });
    for (let i = 0; i < 4; i++) {
      await exchange.offer(sol, SOL);
      exchange.relay.fault = async ({ method }) => {
        if (method !== "sendTransaction") return;
        exchange.relay.fault = undefined;
        await exchange.fillTill(sol, 1n);
      };
      await purser.call("swap", SELL).catch(() => {});
    }
    exchange.relay.fault = undefined;
    expect(100n * SOL - (await exchange.node.lamports(purser.address))).toBeLessThanOrEqual(6000n);
    await expect(purser.call("swap", SELL)).rejects.toThrow(/^POLICY_REFUSED.*0.000006 a day/);
  });

  test("a route over 64 accounts is asked for again, shorter", async () => {
    const purser = await seller();
    await exchange.offer(coin, 1_000_000n, {
      reply(reply) {
        if (exchange.requests.at(-1).query.maxAccounts) return;
        const extra = Array.from({ length: 54 }, () => Keypair.generate().publicKey);
        reply.swapInstruction.accounts.push(
          ...extra.map((key) => ({ pubkey: String(key), isSigner: false, isWritable: false })),
        );
        Object.assign(reply.addressesByLookupTableAddress, exchange.lookupTable(extra));
      },
    });
    expect((await purser.call("swap", { ...SELL, to: coin.address })).status).toBe("confirmed");
    expect(exchange.requests.at(-1).query.maxAccounts).toBe("32");
  });

  test("an approved sale for SOL is not asked again for nothing", async () => {
    const purser = await seller(null);
    await exchange.offer(sol, SOL, venue);
    await decideAsOwner(purser, (await purser.call("swap", SELL)).operationId);
    await exchange.offer(sol, 996_000_000n, venue);
    expect((await purser.call("swap", SELL)).status).toBe("confirmed");
  });
});
