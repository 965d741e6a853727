import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { skipAhead } from "../support/clock.ts";
import { journalSettings } from "../support/journal.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";

const HOUR = 60 * 60 * 1000;

describe.each(NODES)("limits on %s", async (name) => {
  const node = await openNode(name);
  async function start(policy, settings, options) {
    const purser = await node.start({ ...(await journalSettings()), ...settings }, options);
    if (policy) purser.setPolicy(policy);
    return purser;
  }
  const pay = (purser, amount, more) => purser.call("transfer", { to: newAddress(), amount, ...more });
  const spent = async (purser) => (await purser.call("get_wallet")).limits[0].spentToday;

  test("a limit counts the fee, to the lamport", async () => {
    const purser = await start({ limits: { SOL: { perOperation: "1" } }, overLimit: "refuse" });
    expect(await pay(purser, "0.999995")).toMatchObject({ status: "confirmed" });
    await expect(pay(purser, "0.999995001")).rejects.toThrow(
      /^POLICY_REFUSED: It takes 1.000000001 SOL, over the limit of 1/,
    );
    expect(await node.lamports(purser.address)).toBe(99n * SOL);
  });

  test("of two 1.5 SOL sends at once under a 2 SOL daily limit, one goes ahead", async () => {
    const purser = await start({ limits: { SOL: { perDay: "2" } } });
    const results = await Promise.all([pay(purser, "1.5"), pay(purser, "1.5")]);
    expect(results.map(({ status }) => status).sort()).toEqual(["confirmed", "needs_approval"]);
    expect(await node.lamports(purser.address)).toBe(98_499_995_000n);
  });

  test("three processes racing one daily limit never pass it", async () => {
    const policy = { limits: { SOL: { perDay: "5" } }, overLimit: "refuse" };
    const first = await start(policy, {}, { spawn: true });
    const all = [
      first,
      ...(await Promise.all([1, 2].map(() => start(policy, first.env, { spawn: true, wallet: first.wallet })))),
    ];
    const results = await Promise.allSettled(all.flatMap((purser) => [1, 2, 3, 4, 5].map(() => pay(purser, "0.7"))));
    expect(results.filter(({ value }) => value?.status === "confirmed")).toHaveLength(7);
    expect(results.filter(({ reason }) => /^POLICY_REFUSED/.test(reason?.message))).toHaveLength(8);
    expect(await node.lamports(first.address)).toBe(100n * SOL - 7n * 700_005_000n);
  });

  test("the day is a rolling 24 hours", async () => {
    const relay = await startRelay(node);
    const purser = await start({ limits: { SOL: { perDay: "3" } } }, { RPC_URL: relay.url });
    await pay(purser, "1");
    skipAhead(23 * HOUR);
    expect(await spent(purser)).toBe("1.000005");
    expect(await pay(purser, "2")).toMatchObject({ status: "needs_approval" });
    skipAhead(HOUR + 1000);
    expect(await spent(purser)).toBe("0");
    expect(await pay(purser, "2")).toMatchObject({ status: "confirmed" });
    expect(await spent(purser)).toBe("2.000005");
  });

  test("a pending payment counts", async () => {
    const relay = await startRelay(node);
    relay.fault = ({ method }) => (method === "sendTransaction" ? { status: 502 } : undefined);
    const purser = await start(
      { limits: { SOL: { perDay: "2" } } },
      { RPC_URL: relay.url, PURSER_WAIT_SECONDS: "3", PURSER_HOME: undefined },
    );
    expect(await pay(purser, "1.5")).toMatchObject({ status: "pending" });
    expect(await pay(purser, "1")).toMatchObject({ status: "needs_approval" });
  });

  test("a token needs a limit of its own, and its rent counts as SOL", async () => {
    const purser = await start({ limits: { SOL: { perDay: "1" } } });
    const mint = await createMint(node, node.newWallet());
    await mint.give(purser.address, 100_000_000n);
    const send = (amount) => pay(purser, amount, { token: mint.address });
    expect(await send("1")).toMatchObject({
      status: "needs_approval",
      message: expect.stringMatching(/no limit for token/),
    });

    purser.setPolicy({ limits: { SOL: { perDay: "1" }, [mint.address]: { perDay: "25" } } });
    const { changes } = await send("25");
    expect(`-${await spent(purser)}`).toBe(
      changes.find(({ owner, token }) => owner === purser.address && token === "SOL").amount,
    );
    expect(await send("0.000001")).toMatchObject({ status: "needs_approval" });
    expect(await node.tokens(purser.address, mint.key)).toBe(75_000_000n);
  });

  test("only listed recipients are paid unasked, through their token accounts too", async () => {
    const [friend, mint] = [newAddress(), await createMint(node, node.newWallet())];
    const purser = await start({
      limits: { SOL: { perDay: "9" }, [mint.address]: { perDay: "9" } },
      recipients: [friend],
      overLimit: "refuse",
    });
    await mint.give(purser.address, 5_000_000n);
    await pay(purser, "1", { to: friend });
    await pay(purser, "1", { to: friend, token: mint.address });
    await expect(pay(purser, "1")).rejects.toThrow(/not among the policy's recipients/);
    const strangers = String(await mint.give(newAddress(), 0n));
    await expect(pay(purser, "1", { to: strangers, token: mint.address })).rejects.toThrow(
      /not among the policy's recipients/,
    );
    expect([await node.lamports(friend), await node.tokens(purser.address, mint.key)]).toEqual([SOL, 4_000_000n]);
  });

  test("the file is reread, and a dry run says what it would decide", async () => {
    const purser = await start({ limits: { SOL: { perOperation: "1" } } });
    expect((await pay(purser, "2", { dryRun: true })).warnings).toEqual([
      expect.stringMatching(/would need the owner's approval/),
    ]);
    rmSync(join(purser.home, "policy.json"));
    expect(await pay(purser, "2")).toMatchObject({ status: "confirmed" });
  });

  test("with no file mainnet asks about everything, and its totals are its own", async () => {
    const local = await start();
    await pay(local, "1");
    const mainnet = await start(
      undefined,
      { ...local.env, RPC_URL: (await startRelay(node, { cluster: "mainnet" })).url },
      { wallet: local.wallet },
    );
    expect(await pay(mainnet, "0.01")).toMatchObject({ network: "mainnet", status: "needs_approval" });
    mainnet.setPolicy({ limits: { SOL: { perDay: "1" } } });
    expect([await spent(local), await spent(mainnet)]).toEqual(["1.000005", "0"]);
    expect((await pay(mainnet, "0.02")).explorerUrl).toMatch(/^https:\/\/explorer\.solana\.com\/tx\/\w+$/);
  });

  test("nothing is signed when SOLANA_NETWORK and the genesis hash disagree", async () => {
    const relay = await startRelay(node, { cluster: "mainnet" });
    const purser = await start({ limits: { SOL: { perDay: "9" } } }, { RPC_URL: relay.url, SOLANA_NETWORK: "devnet" });
    await expect(pay(purser, "1")).rejects.toThrow(
      /SOLANA_NETWORK is devnet, but the node's genesis hash says mainnet/,
    );
    expect(relay.count("sendTransaction")).toBe(0);
  });
});
