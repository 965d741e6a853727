import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { REPLAYS, replayWallet, squadsCalls } from "../multisig/replay.ts";
import { newAddress, SOL } from "../support/nodes.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { findProgram } from "./binary.ts";
import { makeMultisig, openSquadsNode } from "./squads-setup.ts";

const program = findProgram("Squads");

test.runIf(program)("a payment lands at each step; RECORD_REPLAYS=true keeps what the program did", async () => {
  const node = await openSquadsNode("sandbox", program);
  const [wallet, relay, to] = [replayWallet(), await startRelay(node), newAddress()];
  node.fund(`${wallet.publicKey}`);
  const { multisig, allow } = await makeMultisig(node, [wallet], 1);
  await allow(wallet.publicKey, Number(SOL));
  const purser = await node.start({ PURSER_HOME: newHome(), RPC_URL: relay.url }, { wallet });
  async function snapshot(addresses) {
    const accounts = await Promise.all(addresses.map(async (address) => [address, await node.account(address)]));
    const kept = accounts.filter(([address, account]) => account && !address.startsWith("Sysvar"));
    return Object.fromEntries(
      kept.map(([address, { lamports, owner, data }]) => [address, `${lamports} ${owner} ${data.toString("base64")}`]),
    );
  }

  const steps = [];
  for (const [tool, input] of [
    ["propose_transfer", { multisig, to, amount: "2" }],
    ["vote_proposal", { multisig, index: 2, vote: "approve" }],
    ["execute_proposal", { multisig, index: 2 }],
    ["spend_from_vault", { multisig, to, amount: "0.25" }],
  ]) {
    const first = relay.requests.length;
    await purser.call(tool, { ...input, dryRun: true });
    const asked = (name) =>
      relay.requests.slice(first).flatMap(({ method, params }) => (method === name ? [params[0]] : []));
    const [addresses, calls] = [
      [...new Set(asked("getMultipleAccounts").flat())],
      asked("simulateTransaction").flatMap(squadsCalls),
    ];
    const before = await snapshot(addresses);
    expect(await purser.call(tool, input)).toMatchObject({ status: "confirmed" });
    steps.push({ tool, input, calls, before, after: await snapshot(addresses) });
  }
  expect(await node.lamports(to)).toBe(2_250_000_000n);
  if (process.env.RECORD_REPLAYS === "true")
    writeFileSync(REPLAYS, `${JSON.stringify({ programSha256: program.sha256, steps }, null, 2)}\n`);
});
