import { describe, expect, test } from "vitest";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { runExamples, startPurser } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

describe.each(NODES)("the wallet on %s", async (name) => {
  const node = await openNode(name);

  test("get_wallet shows the limits and what is left of them", async () => {
    const purser = await node.start();
    purser.setPolicy({ limits: { sol: { perOperation: "1", perDay: 2 } } });
    await purser.call("transfer", { to: newAddress(), amount: "0.5" });
    expect(await purser.call("get_wallet")).toMatchObject({
      address: purser.address,
      canSign: true,
      limits: [{ token: "SOL", perOperation: "1", perDay: "2", spentToday: "0.500005", leftToday: "1.499995" }],
    });
  });

  test("with no key it reads, and offers no signing tool", async () => {
    const purser = await startPurser({ RPC_URL: node.url });
    expect(await purser.call("get_wallet")).toMatchObject({ address: null, canSign: false });
    expect(await purser.call("get_balance", { owner: String(node.newWallet().publicKey) })).toMatchObject({
      amount: "100",
    });
    expect(await purser.refusal("get_balance")).toMatch(/SOLANA_PRIVATE_KEY/);
    expect((await purser.client.listTools()).tools.map((tool) => tool.name)).not.toContain("transfer");
  });

  test("an airdrop arrives", async () => {
    const purser = await node.start();
    expect(await purser.call("request_airdrop", { amount: 1.005 })).toMatchObject({
      status: "confirmed",
      amount: "1.005",
    });
    expect(await node.lamports(purser.address)).toBe(100n * SOL + 1_005_000_000n);
  });

  test("an empty faucet is named, and mainnet has none", async () => {
    const [devnet, mainnet] = [
      await startRelay(node, { cluster: "devnet" }),
      await startRelay(node, { cluster: "mainnet" }),
    ];
    devnet.fault = ({ method }) => (method === "requestAirdrop" ? { status: 429 } : undefined);
    expect(await (await node.start({ RPC_URL: devnet.url })).refusal("request_airdrop")).toMatch(
      /^RATE_LIMITED.*faucet\.solana\.com/,
    );
    expect(await (await node.start({ RPC_URL: mainnet.url })).refusal("request_airdrop")).toMatch(/^UNSUPPORTED/);
    expect([devnet.count("requestAirdrop"), mainnet.count("requestAirdrop")]).toEqual([1, 0]);
  });

  test("get_operations lists payments and refusals, newest first", async () => {
    const purser = await node.start();
    const paid = await purser.call("transfer", { to: newAddress(), amount: "1" });
    await purser.refusal("transfer", { to: newAddress(), amount: "1000" });
    const { operations } = await purser.call("get_operations");
    expect(operations).toMatchObject([
      { status: "refused", message: expect.stringMatching(/^INSUFFICIENT_FUNDS/) },
      { status: "confirmed", signature: paid.signature },
    ]);
    expect((await purser.call("get_operations", { operationId: paid.operationId })).operations).toMatchObject([
      { changes: paid.changes },
    ]);
    expect(await (await node.start()).refusal("get_operations", { operationId: paid.operationId })).toMatch(
      /^NOT_FOUND/,
    );
  });

  test("the examples run", async () =>
    runExamples(await node.start(), ["get_wallet", "get_operations", "request_airdrop"]));
});
