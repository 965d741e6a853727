import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { getAccount } from "../../src/chain/accounts.ts";
import { defineRead, z } from "../../src/index.ts";
import { findExposures } from "../../src/spend/exposure/exposed-accounts.ts";
import { proposalAddress } from "../../src/tools/squads/addresses.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { REPLAYS, replayWallet, squadsCalls } from "./replay.ts";

const { steps } = JSON.parse(readFileSync(REPLAYS, "utf8"));

function accountOf(text) {
  const [lamports, owner, data] = text.split(" ");
  return { lamports: Number(lamports), owner, data: [data, "base64"], executable: false, rentEpoch: 0 };
}

/** A chain as it stood before a step, where simulating Squads gives the accounts that the real program left. */
async function replay({ before, after }, extensions) {
  const node = await openNode("sandbox");
  for (const [address, text] of Object.entries(before)) {
    const account = accountOf(text);
    node.setAccount(address, { ...account, data: Buffer.from(account.data[0], "base64") });
  }
  const [relay, simulated] = [await startRelay(node), []];
  relay.fault = ({ method, params }) => {
    const calls = method === "simulateTransaction" ? squadsCalls(params[0]) : [];
    if (calls.length === 0) return undefined;
    simulated.push(...calls);
    const accounts = params[1].accounts.addresses.map((address) => (after[address] ? accountOf(after[address]) : null));
    const value = { err: null, logs: [], unitsConsumed: 50_000, innerInstructions: [], accounts };
    return { result: { context: { slot: 1 }, value } };
  };
  const purser = await node.start(
    { PURSER_HOME: newHome(), RPC_URL: relay.url },
    { wallet: replayWallet(), extensions },
  );
  return { purser, simulated };
}

test.each(steps)("$tool makes the calls that the program took, and is judged on the vault's payment", async (step) => {
  const { purser, simulated } = await replay(step);
  const { to } = steps[0].input;
  const preview = async (perOperation, recipients) => {
    purser.setPolicy({ limits: { SOL: { perOperation } }, recipients });
    return purser.call(step.tool, { ...step.input, dryRun: true });
  };
  const allowed = await preview("2.1", [to]);
  // With no starting balances in the reply, Purser simulates a second time.
  expect([...new Set(simulated)]).toEqual(step.calls);
  expect(allowed.summary).toContain(`${step.input.amount ?? 2} SOL`);
  expect(allowed.warnings.join()).not.toContain("approval");
  expect((await preview("0.2", [to])).warnings.join()).toContain("owner's approval");
  expect((await preview("2.1", [step.input.multisig])).warnings.join()).toMatch(new RegExp(`approval.*${to}`));
});

test("the multisig and the allowance read as the program left them", async () => {
  const [proposed, , executed, spent] = steps;
  const { purser } = await replay({ before: { ...executed.after, ...spent.after } });
  const { multisig } = proposed.input;
  expect(await purser.call("get_multisig", { address: multisig })).toMatchObject({
    threshold: 1,
    vaultSol: "97.75",
    members: [{ address: purser.address, may: ["propose", "vote", "execute"] }],
    spendingLimits: [{ token: "SOL", amount: "1", period: "day", spenders: [purser.address] }],
    proposals: [{ index: 2, status: "executed", approved: [purser.address] }],
  });
  expect((await purser.call("get_wallet")).allowances).toMatchObject([{ multisig, amount: "1" }]);
  expect(await purser.refusal("spend_from_vault", { ...spent.input, amount: "2" })).toMatch(
    /left of 1 SOL, and renews at 2/,
  );
  expect(await purser.refusal("vote_proposal", { multisig, index: 2, vote: "approve" })).toContain("is executed");
  expect(await purser.refusal("get_multisig", { address: purser.address })).toContain("not a Squads v4 multisig");
  expect(await purser.refusal("create_multisig", { members: [purser.address], threshold: 2 })).toContain("threshold");
});

test("a swap's route that is given a proposal could cast a member's vote, so that counts as an exposure", async () => {
  const { multisig } = steps[1].input;
  const address = proposalAddress(multisig, 2n);
  const exposures = defineRead({
    name: "exposures",
    title: "Exposures",
    description: "The powers that a signature has over the proposal.",
    toolset: "extras",
    input: { signer: z.string() },
    output: { powers: z.array(z.string()) },
    async run({ signer }, { chain }) {
      const before = await getAccount(chain, address);
      const found = await findExposures(chain, signer, [{ address, before, after: before }], [multisig, address]);
      return { powers: found.map(({ power }) => power) };
    },
  });
  const { purser } = await replay(steps[1], { actions: [exposures] });
  expect((await purser.call("exposures", { signer: purser.address })).powers).toEqual(["multisig"]);
  expect((await purser.call("exposures", { signer: newAddress() })).powers).toEqual([]);
});
