import { expect, test, vi } from "vitest";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { spawnPurser } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

test("a new process finishes a payment that an earlier one left pending, with no call made", async () => {
  const node = await openNode("sandbox");
  const relay = await startRelay(node);
  const first = await node.start({ RPC_URL: relay.url }, { spawn: true });
  const to = newAddress();
  relay.fault = ({ method }) => (method === "sendTransaction" ? "hang" : undefined);
  const call = first.raw("transfer", { to, amount: "1" }).catch(() => {});
  await vi.waitUntil(() => relay.count("sendTransaction") > 0, 60_000);
  process.kill(first.pid, "SIGKILL");
  await call;
  expect(await node.lamports(to)).toBe(0n);

  relay.fault = undefined;
  await spawnPurser(first.env);
  await vi.waitUntil(async () => (await node.lamports(to)) === SOL, 60_000);
});
