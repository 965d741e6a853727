import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { signerFromSeed } from "../../src/spend/signer.ts";
import { runCommand } from "../support/clients.ts";
import { journalSettings } from "../support/journal.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { startRelay } from "../support/relay.ts";

const HOUR = 3_600_000;
const PRELOAD = ["--import", new URL("../support/wrong-clock.js", import.meta.url).href];
const PATIENTLY = { timeout: 20_000, interval: 100 };
// The chain runs in this process, so it keeps the right time.
const node = await openNode("sandbox");

/** `cluster` makes the chain a public one, whose clock Purser trusts. */
async function start(cluster, policy) {
  const relay = await startRelay(node, { cluster });
  const settings = { ...(await journalSettings()), RPC_URL: relay.url, PURSER_HOME: undefined };
  const purser = await node.start(settings, { spawn: true, nodeArgs: PRELOAD });
  purser.setPolicy(policy ?? { limits: { SOL: { perDay: "2.5" } }, overLimit: "refuse" });
  const setClock = (ms) => {
    writeFileSync(join(purser.home, "next"), String(ms));
    renameSync(join(purser.home, "next"), join(purser.home, "clock-error"));
  };
  const spentToday = async () => (await purser.call("get_wallet")).limits[0].spentToday;
  return { ...purser, relay, setClock, spentToday };
}
const payment = (amount = "1") => ({ to: newAddress(), amount });
const command = ({ env }, ...args) => runCommand(args, { ...env, NODE_OPTIONS: PRELOAD.join(" ") });

test("a clock set back does not stop the polling and resending", async () => {
  const purser = await start();
  let sends = 0;
  purser.relay.fault = ({ method }) => (method === "sendTransaction" && ++sends <= 2 ? { result: "lost" } : undefined);
  const paying = purser.call("transfer", payment());
  await expect.poll(() => sends, PATIENTLY).toBeGreaterThan(1);
  purser.setClock(-HOUR);
  expect(await paying).toMatchObject({ status: "confirmed" });
});

test("on a local chain, the day's total is back when a clock that was ahead is put right", async () => {
  const purser = await start();
  await purser.call("transfer", payment());
  purser.setClock(25 * HOUR);
  await purser.call("transfer", payment());
  purser.setClock(0);
  expect(await purser.spentToday()).toBe("2.00001");
  expect(await purser.refusal("transfer", payment())).toMatch(/^POLICY_REFUSED/);
  await purser.call("transfer", payment("0.25"));
  expect(await purser.spentToday()).toBe("2.250015");
  purser.setClock(50 * HOUR);
  expect(await purser.spentToday()).toBe("0");
});

test.each([25, -25, 24 * 365])("a clock %d hours out frees no limit, and pays nothing twice", async (hours) => {
  const [purser, first, second] = [await start("devnet"), payment(), payment()];
  await purser.call("transfer", first);
  purser.setClock(hours * HOUR);
  expect(await purser.call("transfer", first)).toMatchObject({ duplicate: true });
  expect(await purser.refusal("transfer", payment("2"))).toMatch(/^POLICY_REFUSED/);
  await purser.call("transfer", second);

  purser.setClock(0);
  expect(await purser.call("transfer", second)).toMatchObject({ duplicate: true });
  expect(await purser.spentToday()).toBe("2.00001");
  const [{ time }] = (await purser.call("get_operations")).operations;
  expect(Math.abs(Date.parse(time) - Date.now())).toBeLessThan(HOUR);
  expect([await node.lamports(first.to), await node.lamports(second.to)]).toEqual([SOL, SOL]);
});

test("with a clock that is wrong from the start, requests can be decided here and elsewhere, and doctor warns", async () => {
  const [purser, wanted] = [await start("devnet", { limits: { SOL: { perOperation: "0.5" } } }), payment()];
  purser.setClock(-2 * HOUR);
  await decideAsOwner(purser, (await purser.call("transfer", wanted)).operationId);
  const { operationId } = await purser.call("transfer", payment());
  purser.setClock(2 * HOUR);
  expect(await purser.call("transfer", wanted)).toMatchObject({ status: "confirmed" });
  expect((await command(purser, "deny", operationId)).stdout).toMatch(/^Declined/);
  expect((await command(purser, "doctor")).stdout).toMatch(/warn.*clock is 7[12]\d\d s ahead of the chain's/);
});

test("a process whose clock is ahead leaves another's reservation alone", async () => {
  const ahead = await start();
  await ahead.call("transfer", payment("0.1"));
  ahead.setClock(HOUR);
  const inner = signerFromSeed(ahead.wallet.secretKey.subarray(0, 32));
  const sign = (message) =>
    ahead
      .call("get_operations")
      .then(() => sleep(200))
      .then(() => inner.sign(message));
  const other = await node.start(ahead.env, { wallet: ahead.wallet, extensions: { signer: { ...inner, sign } } });
  expect(await other.call("transfer", payment())).toMatchObject({ status: "confirmed" });
});
