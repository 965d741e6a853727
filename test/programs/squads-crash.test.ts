import { expect, test } from "vitest";
import { newAddress, SOL } from "../support/nodes.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { findProgram } from "./binary.ts";
import { makeMultisig, openSquadsNode } from "./squads-setup.ts";

const program = findProgram("Squads");

test.each(program ? ["before", "after"] : [])(
  "killed %s each step reaches the node, repeats make one proposal and one payment",
  async (moment) => {
    const node = await openSquadsNode("sandbox", program);
    const [wallet, relay, to] = [node.newWallet(), await startRelay(node), newAddress()];
    const { multisig, lastIndex } = await makeMultisig(node, [wallet], 1);
    const settings = { PURSER_HOME: newHome(), RPC_URL: relay.url };
    const start = () => node.start(settings, { wallet, spawn: true });
    let purser = await start();
    purser.setPolicy({ limits: { SOL: { perDay: "1.5" } } });
    for (const [tool, input] of [
      ["propose_transfer", { multisig, to, amount: "1" }],
      ["vote_proposal", { multisig, index: 1, vote: "approve" }],
      ["execute_proposal", { multisig, index: 1 }],
    ]) {
      relay.fault = async ({ method, forward }) => {
        if (method !== "sendTransaction") return undefined;
        relay.fault = undefined;
        if (moment === "after") await forward();
        process.kill(purser.pid, "SIGKILL");
        return "reset";
      };
      await expect(purser.call(tool, input)).rejects.toThrow(/closed/i);
      purser = await start();
      expect(await purser.call(tool, input)).toMatchObject({ status: "confirmed", index: 1 });
    }
    expect([await lastIndex(), await node.lamports(to)]).toEqual([1, SOL]);
  },
);
