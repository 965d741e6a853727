import { rmSync } from "node:fs";
import { join } from "node:path";
import { TOKEN_PROGRAM_ID } from "@solana/spl-token";
import { PublicKey, SystemProgram } from "@solana/web3.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { formatSol } from "../../src/core/amounts.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";

const FEE = 5000n;

describe.each(NODES)("transfer of SOL on %s", async (name) => {
  const node = await openNode(name);
  const purser = await node.start();
  const rent = await node.rent(0);

  /** A refusal, after which the wallet holds what it held before. */
  async function refusal(input) {
    const before = await node.lamports(purser.address);
    const text = await purser.refusal("transfer", input);
    expect(text).toMatch(/Nothing was sent/);
    expect(await node.lamports(purser.address)).toBe(before);
    return text;
  }

  test("reports what the chain then holds", async () => {
    const [to, before] = [newAddress(), await node.lamports(purser.address)];
    const result = await purser.call("transfer", { to, amount: "1.5" });
    expect(result).toMatchObject({
      network: node.network,
      status: "confirmed",
      fee: "0.000005",
      warnings: [],
      received: "1.5",
    });
    expect(result.changes).toEqual([
      { owner: purser.address, token: "SOL", amount: "-1.500005" },
      { owner: to, token: "SOL", amount: "1.5" },
    ]);
    expect(await node.lamports(purser.address)).toBe(before - 1_500_000_000n - FEE);
    expect((await node.rpc("getSignatureStatuses", [result.signature])).value[0].err).toBeNull();
  });

  test.each([
    ["1.005", 1_005_000_000n],
    [1.005, 1_005_000_000n],
    [8.2, 8_200_000_000n],
    [0.0041, 4_100_000n],
    [" 1.50 ", 1_500_000_000n],
    [".5", 500_000_000n],
    ["0,5", 500_000_000n],
    ["0.5 SOL", 500_000_000n],
  ])("%j arrives as exactly %d lamports", async (amount, lamports) => {
    const to = newAddress();
    await purser.call("transfer", { to, amount, token: null, memo: "" });
    expect(await node.lamports(to)).toBe(lamports);
  });

  test.each([
    ["1,500", /ambiguous/],
    ["1abc", /not a decimal number/],
    ["$5", /currency/],
    ["-1", /negative/],
    ["0", /zero/],
    ["1.0000000001", /10 decimals/],
    ["5 USDC", /unit other than SOL/],
    ["1,000.50", /^INSUFFICIENT_FUNDS.*"all"/],
  ])("%j is refused with its cause", async (amount, cause) => {
    expect(await refusal({ to: newAddress(), amount })).toMatch(cause);
  });

  test.each(["tokn", "mint"])("%s for token moves no SOL", async (misspelt) => {
    expect(await refusal({ to: newAddress(), amount: "1", [misspelt]: newAddress() })).toMatch(
      /^INVALID_INPUT.*token\?/,
    );
  });

  test("too little for a new address is refused with an amount that works", async () => {
    const to = newAddress();
    expect(await refusal({ to, amount: "0.0001" })).toContain(`Send at least ${formatSol(rent)} SOL`);
    await purser.call("transfer", { to, amount: formatSol(rent) });
    await purser.call("transfer", { to, amount: "0.000000001" });
    expect(await node.lamports(to)).toBe(rent + 1n);
  });

  test("leaving dust is refused with an amount that works", async () => {
    const own = await node.start();
    const most = formatSol(100n * SOL - FEE - rent);
    const text = await own.refusal("transfer", { to: newAddress(), amount: "99.9999" });
    expect(text).toContain(`rent minimum of ${formatSol(rent)} SOL`);
    expect(text).toContain(`at most ${most} SOL`);
    await own.call("transfer", { to: newAddress(), amount: most });
    expect(await node.lamports(own.address)).toBe(rent);
  });

  test("all leaves exactly zero, also when the market asks a priority fee", async () => {
    const relay = await startRelay(node);
    relay.fault = ({ method }) =>
      method === "getRecentPrioritizationFees" ? { result: [{ slot: 1, prioritizationFee: 900_000 }] } : undefined;
    const [own, to] = [await node.start({ RPC_URL: relay.url }), newAddress()];
    expect(await own.call("transfer", { to, amount: "ALL" })).toMatchObject({
      status: "confirmed",
      amount: "99.999995",
    });
    expect([await node.lamports(own.address), await node.lamports(to)]).toEqual([0n, 100n * SOL - FEE]);
    expect(await own.refusal("transfer", { to: newAddress(), amount: "all" })).toMatch(/^INSUFFICIENT_FUNDS.*Add SOL/);
  });

  test("a priority fee follows the market, stays under maxFee and is reported exactly", async () => {
    const relay = await startRelay(node);
    relay.fault = ({ method }) =>
      method === "getRecentPrioritizationFees" ? { result: [{ slot: 1, prioritizationFee: 1e12 }] } : undefined;
    const own = await node.start({ RPC_URL: relay.url });
    own.setPolicy({ limits: { SOL: { perDay: "10" } }, maxFee: "0.0000055" });
    // Servers on one sandbox share a home, and so a policy.
    onTestFinished(() => rmSync(join(own.home, "policy.json")));
    const { fee } = await own.call("transfer", { to: newAddress(), amount: "1" });
    const paid = 99n * SOL - (await node.lamports(own.address));
    expect(fee).toBe(formatSol(paid));
    expect(paid).toBeGreaterThan(FEE);
    expect(paid).toBeLessThanOrEqual(5500n);
  });

  test("a mint, a program or a token account is an unsafe recipient, even with allowProgramOwner", async () => {
    const mint = await createMint(node, node.newWallet());
    const account = await mint.give(newAddress(), 1n);
    for (const to of [mint.key, TOKEN_PROGRAM_ID, SystemProgram.programId, account]) {
      expect(await refusal({ to: String(to), amount: "1", allowProgramOwner: true })).toMatch(/^UNSAFE_RECIPIENT/);
    }
  });

  test("a program-derived address is explained, and allowed on request", async () => {
    const to = PublicKey.findProgramAddressSync([Buffer.from("vault")], new PublicKey(newAddress()))[0].toBase58();
    expect(await refusal({ to, amount: "1" })).toMatch(/^UNSAFE_RECIPIENT.*program-derived.*allowProgramOwner/);
    await purser.call("transfer", { to, amount: "1", allowProgramOwner: "true" });
    expect(await node.lamports(to)).toBe(SOL);
  });

  test("a memo goes on chain as it was written", async () => {
    const memo = "Rechnung № 17\n<b>ü</b>";
    const { signature, summary } = await purser.call("transfer", { to: newAddress(), amount: "1", memo });
    const { transaction } = await node.rpc("getTransaction", signature, {
      encoding: "base64",
      commitment: "confirmed",
    });
    expect(Buffer.from(transaction[0], "base64").includes(memo)).toBe(true);
    expect(summary).toContain("«Rechnung № 17 <b>ü</b>»");
    expect(await refusal({ to: newAddress(), amount: "1", memo: "é".repeat(251) })).toMatch(/at most 500 bytes/);
  });

  test("a dry run shows the changes and signs nothing", async () => {
    const to = newAddress();
    const result = await purser.call("transfer", { to, amount: "2", dryRun: true });
    expect(result).toMatchObject({ status: "preview", changes: [{ amount: "-2.000005" }, { owner: to, amount: "2" }] });
    expect(result.signature).toBeUndefined();
    expect(await node.lamports(to)).toBe(0n);
  });

  test("two round trips come before the send, simulation included", async () => {
    const relay = await startRelay(node);
    const own = await node.start({ RPC_URL: relay.url });
    const pay = () => own.call("transfer", { to: newAddress(), amount: "1" });
    await pay();
    expect(await relay.roundTrips(pay, "sendTransaction")).toBe(2);
  });
});
