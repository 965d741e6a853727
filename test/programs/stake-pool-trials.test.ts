import { Transaction } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { startRecording } from "../staking/replay.ts";
import { openNode, SOL } from "../support/nodes.ts";
import { findProgram } from "./binary.ts";
import { PROGRAMS } from "./programs.js";
import { expectPaidOnce, FAULTS, runOracle } from "./receipt-trials.ts";
import { makePool } from "./stake-pool-setup.ts";

const program = findProgram("Stake Pool");

async function openPoolNode() {
  const node = await openNode("sandbox");
  program.deploy(node);
  return node;
}

describe.runIf(program)("liquid staking", () => {
  test.each(FAULTS)("with %s, a repeat stakes once and unstakes once", async (fault) => {
    const node = await openPoolNode();
    const [wallet, { pool, mint }] = [node.newWallet(), await makePool(node)];
    const calls = [
      ["liquid_stake", { pool, amount: "3" }, 3n * SOL],
      ["liquid_unstake", { pool, amount: "1" }, 2n * SOL],
    ];
    await expectPaidOnce(node, wallet, fault, calls, () => node.tokens(wallet.publicKey, mint));
  });

  test("no drawn pool, or what its manager does next, takes more than the policy allows", async () => {
    const node = await openPoolNode();
    const fees = [0, 0, 0, 10, 10, 50, 300, 5000, 10_000];
    const endings = await runOracle(node, "stake pool", 60, async ({ pick, chance }, { wallet }) => {
      const made = await makePool(node, { withdrawalBps: pick(fees), referralPercent: pick([0, 50]) });
      const { pool, mint, deposit } = made;
      await node.send(deposit(wallet, 3n * SOL), [wallet]);
      node.setAccount(wallet.publicKey, { ...(await node.account(wallet.publicKey)), lamports: 100n * SOL });
      await made.setDepositFee(pick(fees));
      if (chance(0.3)) await made.reward(pick([1n, SOL]));
      if (chance(0.3)) await node.advanceEpochs(1);
      const meddle = pick([
        undefined,
        () => made.setDepositFee(pick([5, 60, 9000])),
        () => made.setDepositFee(9000),
        () => made.reward(SOL).then(() => node.send([made.update()], [made.manager])),
      ]);
      const input = { pool, amount: pick(["0.000001", "1", "2.123456789"]) };
      const staking = { tool: "liquid_stake", input, from: "SOL", to: mint, decimals: 9, meddle };
      if (chance(0.5)) return staking;
      if (chance(0.7)) return { ...staking, tool: "liquid_unstake", from: mint, to: "SOL" };
      const { value } = await node.rpc("getLatestBlockhash");
      const foreign = new Transaction({ feePayer: wallet.publicKey, recentBlockhash: value.blockhash });
      const wire = foreign.add(...deposit(wallet, SOL)).serialize({ requireAllSignatures: false });
      return { ...staking, tool: "send_transaction", input: { transaction: wire.toString("base64") } };
    });
    expect(Math.min(...Object.values(endings)), JSON.stringify(endings)).toBeGreaterThan(1);
  }, 300_000);

  test("each call lands; RECORD_REPLAYS=true keeps what the program did", async () => {
    const node = await openPoolNode();
    const made = await makePool(node, { depositBps: 17, withdrawalBps: 13, referralPercent: 40, capacity: 1 });
    const { run, save } = await startRecording(node, PROGRAMS["Stake Pool"]);
    const { pool } = made;
    await run("liquid_stake", { pool, amount: "7.123456789" });
    await made.addValidator();
    await made.reward(333_333_333n);
    await node.advanceEpochs(1);
    await run("liquid_stake", { pool, amount: "1.000000007" });
    await run("liquid_unstake", { pool, amount: "2.987654321" });
    save(new URL("../staking/pool-replays.json", import.meta.url), [program]);
  });
});
