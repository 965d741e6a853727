import { base58 } from "@scure/base";
import { PublicKey } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { skipAhead } from "../support/clock.ts";
import { journalSettings } from "../support/journal.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { startRelay } from "../support/relay.ts";

describe.each(NODES)("paying once on %s", async (name) => {
  const node = await openNode(name);
  const start = async (settings, options) => node.start({ ...(await journalSettings()), ...settings }, options);

  test("a repeated key returns the first outcome, after a restart too", async () => {
    const purser = await start();
    const payment = { to: newAddress(), amount: "1", idempotencyKey: "invoice-17" };
    const first = await purser.call("transfer", payment);
    await purser.close();
    const repeat = await (await start(purser.env, { wallet: purser.wallet })).call("transfer", {
      ...payment,
      amount: 1.0,
    });
    expect(first.duplicate).toBeUndefined();
    expect(repeat).toMatchObject({ ...first, duplicate: true });
    expect(await node.lamports(payment.to)).toBe(SOL);
  });

  test("the same key with other arguments, or for another tool, is refused", async () => {
    const [purser, to] = [await start(), newAddress()];
    await purser.call("transfer", { to, amount: "1", idempotencyKey: "k" });
    expect(await purser.refusal("transfer", { to, amount: "2", idempotencyKey: "k" })).toMatch(/^KEY_REUSED/);
    expect(await purser.refusal("create_token", { name: "A", symbol: "A", idempotencyKey: "k" })).toMatch(
      /^KEY_REUSED/,
    );
    expect(await node.lamports(to)).toBe(SOL);
  });

  test("a refused call does not use its key up", async () => {
    const [purser, to] = [await start(), newAddress()];
    await purser.refusal("transfer", { to, amount: "1000", idempotencyKey: "k" });
    expect(await purser.call("transfer", { to, amount: "1", idempotencyKey: "k" })).toMatchObject({
      status: "confirmed",
    });
  });

  test("without a key, an equal call however spelt is a repeat, and says how to pay again", async () => {
    const [purser, to] = [await start(), newAddress()];
    const { signature } = await purser.call("transfer", { to, amount: "0.5" });
    for (const spelling of [
      { amount: 0.5 },
      { amount: "0,50 SOL", token: "sol" },
      { amount: ".5", to: ` ${to} `, dryRun: false },
    ]) {
      const repeat = await purser.call("transfer", { to, ...spelling });
      expect(repeat).toMatchObject({
        duplicate: true,
        signature,
        message: expect.stringMatching(/new idempotencyKey/),
      });
    }
    expect(await node.lamports(to)).toBe(SOL / 2n);
  });

  test("after two minutes an equal call pays again with a warning, but a key still holds", async () => {
    const [purser, to] = [await start(), newAddress()];
    await purser.call("transfer", { to, amount: "1", idempotencyKey: "k" });
    skipAhead(121_000);
    expect(await purser.call("transfer", { to, amount: "1", idempotencyKey: "k" })).toMatchObject({ duplicate: true });
    const again = await purser.call("transfer", { to, amount: "1" });
    expect(again).toMatchObject({
      status: "confirmed",
      warnings: [expect.stringMatching(/equal operation was confirmed/)],
    });
    expect(await node.lamports(to)).toBe(2n * SOL);
  });

  test("a payment that confirms after its call answered pending is a repeat until that is heard", async () => {
    const relay = await startRelay(node);
    relay.fault = ({ method }) => (method === "getSignatureStatuses" ? { status: 502 } : undefined);
    const [purser, payment] = [
      await start({ RPC_URL: relay.url, PURSER_WAIT_SECONDS: "4" }),
      { to: newAddress(), amount: "1" },
    ];
    expect(await purser.call("transfer", payment)).toMatchObject({ status: "pending" });
    relay.fault = undefined;
    await expect
      .poll(() => withJournal(purser, async (journal) => (await journal.entries(1))[0].operation.state), {
        timeout: 30_000,
      })
      .toBe("confirmed");
    skipAhead(11 * 60 * 60_000);
    expect(await purser.call("transfer", payment)).toMatchObject({ status: "confirmed", duplicate: true });
    expect(await node.lamports(payment.to)).toBe(SOL);
    skipAhead(121_000);
    await purser.call("transfer", payment);
    expect(await node.lamports(payment.to)).toBe(2n * SOL);
  });

  test("ten equal calls at once pay once, even when they ask for everything", async () => {
    const [purser, to] = [await start(), newAddress()];
    const results = await Promise.all(Array.from({ length: 10 }, () => purser.call("transfer", { to, amount: "all" })));
    expect(new Set(results.map(({ status, signature }) => `${status} ${signature}`)).size).toBe(1);
    expect(results.filter(({ duplicate }) => !duplicate)).toHaveLength(1);
    expect(await node.lamports(to)).toBe(100n * SOL - 5000n);
  });

  test("equal payments under different keys get their own signatures, on one blockhash", async () => {
    const relay = await startRelay(node);
    let blockhash = null;
    relay.fault = ({ method, forward }) => {
      if (method !== "getLatestBlockhash" || relay.count(method) > 12) return;
      blockhash ??= forward();
      return blockhash;
    };
    const [purser, to] = [await start({ RPC_URL: relay.url }), newAddress()];
    const results = await Promise.all(
      Array.from({ length: 12 }, (_, n) => purser.call("transfer", { to, amount: "1", idempotencyKey: `k${n}` })),
    );
    expect(new Set(results.map(({ signature }) => signature)).size).toBe(12);
    expect(await node.lamports(to)).toBe(12n * SOL);
  });

  test("keys and repeats are kept apart by wallet", async () => {
    const [first, to] = [await start(), newAddress()];
    const { SOLANA_PRIVATE_KEY: _, ...shared } = first.env;
    for (const purser of [first, await start(shared)])
      await purser.call("transfer", { to, amount: "1", idempotencyKey: "k" });
    expect(await node.lamports(to)).toBe(2n * SOL);
  });

  test("three processes racing one key pay once", async () => {
    const [first, to] = [await start({}, { spawn: true }), newAddress()];
    const all = [
      first,
      ...(await Promise.all([1, 2].map(() => start(first.env, { spawn: true, wallet: first.wallet })))),
    ];
    for (const round of [1, 2, 3]) {
      const results = await Promise.all(
        all.map((purser) => purser.call("transfer", { to, amount: "1", idempotencyKey: `race-${round}` })),
      );
      expect(new Set(results.map(({ status, signature }) => `${status} ${signature}`)).size).toBe(1);
    }
    expect(await node.lamports(to)).toBe(3n * SOL);
  });

  test("a recipient that resembles one paid before is warned of", async () => {
    const [purser, known] = [await start(), newAddress()];
    await purser.call("transfer", { to: known, amount: "1" });
    const middles = Array.from(
      { length: 50 },
      () => `${known.slice(0, 4)}${newAddress().slice(4, known.length - 4)}${known.slice(-4)}`,
    );
    const twin = middles.find((text) => base58.decode(text).length === 32 && PublicKey.isOnCurve(text));
    const { warnings } = await purser.call("transfer", { to: twin, amount: "1", dryRun: true });
    expect(warnings).toEqual([expect.stringContaining(`${twin} resembles ${known}`)]);
    expect((await purser.call("transfer", { to: known, amount: "2" })).warnings).toEqual([]);
  });
});
