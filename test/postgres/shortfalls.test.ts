import { expect, test } from "vitest";
import { journalSettings } from "../support/journal.ts";
import { HAS_SURFPOOL, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { openExchange } from "../swap/stand-in.ts";

test.runIf(HAS_SURFPOOL)("a swap that lands worse holds another replica's swaps until the owner approves", async () => {
  const [exchange, shared] = [await openExchange(), await journalSettings()];
  const { usdc, sol } = exchange;
  const first = await exchange.start(shared);
  const second = await exchange.start(shared, {}, { wallet: first.wallet });
  const user = first.wallet.publicKey;
  await usdc.give(user, 100_000_000n);
  async function sell(replica, amount, ...hops) {
    await exchange.offer(sol, SOL, { terms: ({ calls }) => calls.push(...hops) });
    return replica.call("swap", { from: "USDC", to: "SOL", amount });
  }

  await sell(first, "1", await exchange.takingSol(user, 12_000_000n));
  const held = await sell(second, "2");
  expect(held).toMatchObject({ status: "needs_approval", message: expect.stringContaining("short of 0.007 SOL") });
  await decideAsOwner(second, held.operationId);
  expect((await sell(first, "3")).status).toBe("confirmed");
  expect(await exchange.node.tokens(user, usdc.key)).toBe(96_000_000n);
});
