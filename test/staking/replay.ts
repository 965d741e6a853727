import { readFileSync, writeFileSync } from "node:fs";
import { Transaction } from "@solana/web3.js";
import { expect } from "vitest";
import { replayWallet } from "../multisig/replay.ts";
import { openNode } from "../support/nodes.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

// Records what a real program does in each simulation of a call, and plays that back on a node that lacks it.

/** A transaction's calls to one program, as text. */
const callsIn = (wire, program) =>
  Transaction.from(Buffer.from(wire, "base64"))
    .instructions.filter(({ programId }) => `${programId}` === program)
    .map(({ keys, data }) => `${keys.map(({ pubkey }) => pubkey).join(" ")} ${data.toString("base64")}`)
    .join("\n");

const isKept = (account) => account?.lamports && !account.executable;
const asText = (account) => (isKept(account) ? `${account.lamports} ${account.owner} ${account.data[0]}` : null);

function accountOf(text) {
  const [lamports, owner, data] = text.split(" ");
  return { lamports: Number(lamports), owner, data: [data, "base64"], executable: false, rentEpoch: 0 };
}

/** `run` makes a call that must land. `save` keeps them all, where RECORD_REPLAYS is true. */
export async function startRecording(node, program, settings = {}) {
  const [wallet, relay, steps] = [replayWallet(), await startRelay(node), []];
  node.fund(`${wallet.publicKey}`);
  const purser = await node.start({ PURSER_HOME: newHome(), RPC_URL: relay.url, ...settings }, { wallet });
  async function run(tool, input) {
    const [before, simulations] = [{}, {}];
    const epoch = Number((await node.rpc("getEpochInfo")).epoch);
    relay.fault = async ({ method, params, forward }) => {
      const reply = await forward();
      const value = JSON.parse(reply.text).result?.value;
      const named = (addresses, accounts) =>
        Object.fromEntries(addresses.map((key, at) => [key, asText(accounts[at])]));
      if (method === "getMultipleAccounts") Object.assign(before, named(params[0], value));
      if (method === "simulateTransaction")
        simulations[callsIn(params[0], program)] = named(params[1].accounts.addresses, value.accounts);
      return reply;
    };
    await purser.call(tool, { ...input, dryRun: true });
    relay.fault = undefined;
    const { status, summary, received } = await purser.call(tool, input);
    expect(status).toBe("confirmed");
    const kept = Object.entries(before).filter(([address, text]) => text && !address.startsWith("Sysvar"));
    steps.push({ tool, input, epoch, summary, received, before: Object.fromEntries(kept), simulations });
  }
  function save(file, programs) {
    const programSha256 = programs.map(({ sha256 }) => sha256);
    if (process.env.RECORD_REPLAYS === "true")
      writeFileSync(file, `${JSON.stringify({ programSha256, steps }, null, 2)}\n`);
  }
  return { purser, run, save };
}

export const readSteps = (file) => JSON.parse(readFileSync(file, "utf8")).steps;

/** A chain as it stood before a step. A simulation that the real program never ran reaches the node, and fails there. */
export async function replay({ before, simulations, epoch }, program, { cluster, ...settings } = {}) {
  const node = await openNode("sandbox");
  node.fund(`${replayWallet().publicKey}`);
  const behind = epoch - Number((await node.rpc("getEpochInfo")).epoch);
  if (behind > 0) await node.advanceEpochs(behind);
  for (const [address, text] of Object.entries(before)) {
    const account = accountOf(text);
    node.setAccount(address, { ...account, data: Buffer.from(account.data[0], "base64") });
  }
  const relay = await startRelay(node, { cluster });
  relay.fault = ({ method, params }) => {
    const after = method === "simulateTransaction" && simulations[callsIn(params[0], program)];
    if (!after) return undefined;
    const accounts = params[1].accounts.addresses.map((address) => after[address] && accountOf(after[address]));
    const value = { err: null, logs: [], unitsConsumed: 50_000, innerInstructions: [], accounts };
    return { result: { context: { slot: 1 }, value } };
  };
  const env = { PURSER_HOME: newHome(), RPC_URL: relay.url, ...settings };
  return { node, relay, purser: await node.start(env, { wallet: replayWallet() }) };
}

/** The tool makes the calls that the program took, quotes what it paid, and is held to the limits and to `buy`. */
export async function expectReplayed(step, program) {
  const { purser } = await replay(step, program);
  const preview = (policy) => {
    purser.setPolicy(policy);
    return purser.call(step.tool, { ...step.input, dryRun: true });
  };
  const { summary, expectedReceived, from, to } = await preview({ limits: {} });
  expect([summary, expectedReceived]).toEqual([step.summary, step.received]);
  const limits = (perOperation) => ({ SOL: { perOperation: "1" }, [from]: { perOperation } });
  const reasons = async (policy) => (await preview(policy)).warnings.join();
  expect(await reasons({ limits: limits("1000"), recipients: [program], buy: [to] })).not.toContain("approval");
  expect(await reasons({ limits: limits("0.5") })).toContain("owner's approval");
  expect(await reasons({ limits: limits("1000"), buy: [from] })).toMatch(/approval.*It buys/);
}
