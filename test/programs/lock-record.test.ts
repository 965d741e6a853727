import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { replayWallet } from "../multisig/replay.ts";
import { createMint } from "../support/mints.ts";
import { newAddress } from "../support/nodes.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { asText, lockCalls, REPLAYS } from "../vesting/replay.ts";
import { findProgram } from "./binary.ts";
import { openLockNode } from "./lock-setup.ts";

const program = findProgram("Lock");

test.runIf(program)("each step lands; RECORD_REPLAYS=true keeps what the program did", async () => {
  const { node, plant } = await openLockNode("sandbox", program);
  const [wallet, other, relay, to] = [replayWallet(), node.newWallet(), await startRelay(node), newAddress()];
  node.fund(`${wallet.publicKey}`);
  const mint = await createMint(node, other);
  for (const { publicKey } of [wallet, other]) await mint.give(publicKey, 100_000_000n);
  await mint.give(to, 0n);
  // Four parts of ten have vested in each, and the next is not due for centuries, so a replay does not age.
  const slow = {
    vestingStartTime: 1n,
    cliffTime: 1n,
    frequency: 10n ** 10n,
    cliffUnlockAmount: 4_000_000n,
    numberOfPeriod: 6n,
  };
  const incoming = await plant(mint, other, wallet.publicKey, 1_000_000n, { ...slow, cancelMode: 1 });
  const outgoing = await plant(mint, wallet, to, 1_000_000n, { ...slow, cancelMode: 1 });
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
    ["vest_tokens", { token: mint.address, amount: "7", to, until: "2300-01-01", cliff: "2300-01-02" }],
    ["claim_vested", { address: incoming }],
    ["cancel_vesting", { address: outgoing }],
  ]) {
    const first = relay.requests.length;
    const asked = (name) =>
      relay.requests.slice(first).flatMap(({ method, params }) => (method === name ? [params[0]] : []));
    const read = () => [...new Set(asked("getMultipleAccounts").flat())];
    let before;
    relay.fault = async ({ method }) => {
      if (method === "sendTransaction") before ??= await snapshot(read());
    };
    expect(await purser.call(tool, input)).toMatchObject({ status: "confirmed" });
    const calls = lockCalls(asked("sendTransaction")[0]).map(asText);
    steps.push({ tool, input, calls, before, after: await snapshot(read()) });
  }
  expect([await node.tokens(wallet.publicKey, mint.address), await node.tokens(to, mint.address)]).toEqual([
    93_000_000n,
    4_000_000n,
  ]);
  if (process.env.RECORD_REPLAYS === "true")
    writeFileSync(REPLAYS, `${JSON.stringify({ programSha256: program.sha256, steps }, null, 2)}\n`);
});
