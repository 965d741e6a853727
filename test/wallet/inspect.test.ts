import { Authorized, Keypair, PublicKey, StakeProgram, SystemProgram } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { stakeStateAt } from "../../src/tools/stake/stake-accounts.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { runExamples } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { derive } from "./fixtures.ts";

describe.each(NODES)("on %s", async (name) => {
  const node = await openNode(name);
  const purser = await node.start();
  const inspect = (address) => purser.call("inspect_address", { address: String(address) });

  test("inspect_address tells wallets, programs and keyless addresses apart", async () => {
    expect(await inspect(purser.address)).toMatchObject({ kind: "wallet", solBalance: "100" });
    const unused = await inspect(newAddress());
    expect(unused).toMatchObject({ kind: "unused", solBalance: "0" });
    expect(unused.note?.includes("sandbox") ?? false).toBe(name === "sandbox");
    expect(await inspect(derive(newAddress(), "vault"))).toMatchObject({ kind: "program-derived" });
    const program = await inspect("TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb");
    expect(program).toMatchObject({ kind: "program", summary: expect.stringContaining("The Token-2022 program") });
    const [address, owner] = [newAddress(), newAddress()];
    node.setAccount(address, { lamports: SOL, owner, data: Buffer.alloc(9) });
    expect(await inspect(address)).toMatchObject({ kind: "data-account", ownerProgram: owner, dataBytes: 9 });
  });

  test("inspect_address names who controls a mint, a token account, a stake account and a nonce", async () => {
    const { wallet, address } = purser;
    const [mint, holder] = [await createMint(node, wallet), newAddress()];
    const account = await mint.give(holder, 2_500_000n);
    expect(await inspect(mint.address)).toMatchObject({
      kind: "mint",
      decimals: 6,
      supply: "2.5",
      authorities: { "mint authority": address },
    });
    expect(await inspect(account)).toMatchObject({
      kind: "token-account",
      token: mint.address,
      amount: "2.5",
      authorities: { owner: holder },
    });

    const [stake, nonce, fromPubkey] = [Keypair.generate(), Keypair.generate(), wallet.publicKey];
    const authorized = new Authorized(fromPubkey, new PublicKey(holder));
    const instructions = [
      StakeProgram.createAccount({ fromPubkey, stakePubkey: stake.publicKey, authorized, lamports: 2e9 }),
      SystemProgram.createNonceAccount({
        fromPubkey,
        noncePubkey: nonce.publicKey,
        authorizedPubkey: fromPubkey,
        lamports: 1e9,
      }),
    ];
    await node.send(instructions, [wallet, stake, nonce]);
    expect(await inspect(stake.publicKey)).toMatchObject({
      kind: "stake-account",
      state: "inactive",
      authorities: { staker: address, withdrawer: holder },
    });
    expect(await inspect(nonce.publicKey)).toMatchObject({
      kind: "nonce-account",
      authorities: { "nonce authority": address },
    });
    await runExamples(purser, ["inspect_address", "get_network_status"], { [EXAMPLE.mint]: mint.address });
  });

  test("get_network_status follows the chain", async () => {
    await node.advanceEpochs(2);
    const [before, status, after] = [
      await node.rpc("getEpochInfo"),
      await purser.call("get_network_status"),
      await node.rpc("getEpochInfo", { commitment: "processed" }),
    ];
    expect(status).toMatchObject({ health: "ok", epoch: Number(after.epoch), feeLevel: "none", unavailable: [] });
    expect(status.slot).toBeGreaterThanOrEqual(Number(before.absoluteSlot));
    expect(status.slot).toBeLessThanOrEqual(Number(after.absoluteSlot));
  });

  test("get_network_status works out the pace and fees, and survives a node that is behind or silent", async () => {
    const relay = await startRelay(node, { cluster: "mainnet" });
    const relayed = await node.start({ RPC_URL: relay.url, PURSER_WAIT_SECONDS: "6" });
    const sample = {
      slot: 1,
      numSlots: 300,
      samplePeriodSecs: 60,
      numTransactions: 240_000,
      numNonVoteTransactions: 60_000,
    };
    const answers = {
      getHealth: { error: { code: -32005, message: "Node is behind by 42 slots" } },
      getRecentPerformanceSamples: { result: [sample, { ...sample, numTransactions: 120_000 }] },
      getRecentPrioritizationFees: {
        result: [0, 0, 20_000, 20_000].map((prioritizationFee) => ({ slot: 1, prioritizationFee })),
      },
    };
    relay.fault = ({ method }) => answers[method];
    expect(await relayed.call("get_network_status")).toMatchObject({
      health: "unhealthy",
      tps: 3000,
      userTps: 1000,
      slotMs: 200,
      feeLevel: "medium",
      priorityMicroLamports: 20_000,
    });

    answers.getHealth = { error: { code: -32601, message: "Method not found" } };
    answers.getRecentPerformanceSamples = "hang";
    expect(await relayed.call("get_network_status")).toMatchObject({
      health: "unknown",
      tps: null,
      feeLevel: "medium",
    });
  });
});

test.each([
  [5n, undefined, 5n, "activating"],
  [5n, undefined, 6n, "active"],
  [2n ** 64n - 1n, undefined, 0n, "active"],
  [5n, 7n, 7n, "deactivating"],
  [5n, 7n, 8n, "inactive"],
  [5n, 5n, 5n, "inactive"],
])(
  "stake delegated in epoch %s and deactivated in %s is, in %s, %s",
  (activationEpoch, deactivationEpoch, epoch, state) => {
    expect(stakeStateAt({ delegation: { activationEpoch, deactivationEpoch } }, epoch)).toBe(state);
  },
);
