import { getDepositIx } from "@jup-ag/lend/earn";
import { createMintToInstruction } from "@solana/spl-token";
import BN from "bn.js";
import { describe, expect, test } from "vitest";
import { replayWallet } from "../multisig/replay.ts";
import { startRecording } from "../staking/replay.ts";
import { findLendPrograms, openLendNode } from "./lend-setup.ts";
import { PROGRAMS } from "./programs.js";
import { expectPaidOnce, FAULTS, runOracle } from "./receipt-trials.ts";
import { builtElsewhere } from "./squads-setup.ts";

const programs = findLendPrograms();
const MILLION = 1_000_000n;

describe.runIf(programs)("lending", () => {
  test.each(FAULTS)("with %s, a repeat lends once and withdraws once", async (fault) => {
    const { node, openMarket } = await openLendNode("sandbox", programs);
    const [wallet, { mint, token }] = [node.newWallet(), await openMarket()];
    await token.give(wallet.publicKey, 10n * MILLION);
    const calls = [
      ["lend", { token: mint, amount: "3" }, 7n * MILLION],
      ["withdraw_lent", { token: mint, amount: "1" }, 8n * MILLION],
      ["withdraw_lent", { token: mint, amount: "all" }, 10n * MILLION],
    ];
    await expectPaidOnce(node, wallet, fault, calls, () => node.tokens(wallet.publicKey, mint));
  });

  test("no drawn call, or move of the price, takes more than the policy allows", async () => {
    const { node, admin, connection, openMarket } = await openLendNode("sandbox", programs);
    const { mint, receipt, token, vault, earn } = await openMarket();
    await node.send([createMintToInstruction(token.key, vault, admin.publicKey, 1000n * MILLION)], [admin]);
    let hasLent = false;
    const endings = await runOracle(node, "lend", 60, async ({ pick, chance }, purser) => {
      if (!hasLent) {
        await token.give(purser.address, 1000n * MILLION);
        await purser.call("lend", { token: mint, amount: "8" });
        hasLent = true;
      }
      if (chance(0.5)) await earn(pick([1, 7, 130]));
      const meddle = pick([undefined, () => earn(1), () => earn(50)]);
      const input = { token: mint, amount: pick(["0.00005", "1", "2.123457"]) };
      const lending = { tool: "lend", input, from: mint, to: receipt, decimals: 6, meddle };
      if (chance(0.5)) return lending;
      const amount = pick([input.amount, input.amount, "all"]);
      if (chance(0.8))
        return { ...lending, tool: "withdraw_lent", input: { ...input, amount }, from: receipt, to: mint };
      const deposit = await getDepositIx({
        amount: new BN(1000),
        asset: token.key,
        signer: purser.wallet.publicKey,
        connection,
      });
      return { ...lending, tool: "send_transaction", input: await builtElsewhere(node, purser.wallet, deposit) };
    });
    expect(Math.min(...Object.values(endings)), JSON.stringify(endings)).toBeGreaterThan(1);
  }, 300_000);

  test("each call lands; RECORD_REPLAYS=true keeps what the programs did", async () => {
    const { node, admin, openMarket } = await openLendNode("sandbox", programs);
    const { mint, token, vault, earn } = await openMarket();
    const { run, save } = await startRecording(node, PROGRAMS.Lend);
    await token.give(replayWallet().publicKey, 100n * MILLION);
    await node.send([createMintToInstruction(token.key, vault, admin.publicKey, 10n * MILLION)], [admin]);
    await earn(137);
    await run("lend", { token: mint, amount: "71.234567" });
    await earn(29);
    await run("withdraw_lent", { token: mint, amount: "12.345678" });
    await run("withdraw_lent", { token: mint, amount: "all" });
    save(new URL("../lending/lend-replays.json", import.meta.url), programs);
  });
});
