import { describe, expect, test } from "vitest";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { startRelay } from "../support/relay.ts";

const TOOL = "pay_in_stages";

describe.each(NODES)("on %s", async (name) => {
  const node = await openNode(name);

  async function start(options) {
    const relay = await startRelay(node);
    const settings = { RPC_URL: relay.url, PURSER_HOME: undefined, PURSER_PLUGINS: "test/support/staged-plugin.js" };
    // An account cannot be opened with 1 lamport, so the second stage can be simulated only after the first.
    return { ...(await node.start(settings, options)), relay, input: { to: newAddress(), lamports: [1e9, 1, 1e9] } };
  }

  test("each stage is planned once the one before has landed, and all are one operation", async () => {
    const { call, input } = await start();
    const preview = await call(TOOL, { ...input, dryRun: true });
    expect(preview.warnings.join()).toContain("This is one stage");
    const result = await call(TOOL, input);
    expect(result).toMatchObject({ status: "confirmed", seen: "1000000001", warnings: [] });
    expect(result.changes).toContainEqual({ owner: input.to, token: "SOL", amount: "2.000000001" });
    expect(await call(TOOL, input)).toMatchObject({ duplicate: true, operationId: result.operationId });
    expect(await node.lamports(input.to)).toBe(2n * SOL + 1n);
  });

  test("the stages count together against perOperation", async () => {
    const purser = await start();
    const { call, input, setPolicy } = purser;
    setPolicy({ limits: { SOL: { perOperation: "1.5" } }, overLimit: "refuse" });
    const stopped = await call(TOOL, input);
    expect(stopped).toMatchObject({ status: "expired", message: expect.stringMatching(/1\.5.*Part of it is done/) });
    expect(await node.lamports(input.to)).toBe(SOL + 1n);

    setPolicy({ limits: { SOL: { perOperation: "1.5" } } });
    expect(await call(TOOL, input)).toMatchObject({ status: "needs_approval", operationId: stopped.operationId });
    await decideAsOwner(purser, stopped.operationId);
    expect(await call(TOOL, input)).toMatchObject({ status: "confirmed", operationId: stopped.operationId });
    expect(await node.lamports(input.to)).toBe(2n * SOL + 1n);
  });

  test("nothing follows a stage that fails on landing", async () => {
    const { call, input, relay, address } = await start();
    relay.fault = ({ method }) => {
      if (method === "sendTransaction" && relay.count(method) === 1)
        node.setAccount(address, { lamports: SOL / 2n, owner: "1".repeat(32), data: Buffer.alloc(0) });
    };
    expect(await call(TOOL, input)).toMatchObject({ status: "failed" });
    expect([relay.count("simulateTransaction"), await node.lamports(input.to)]).toEqual([1, 0n]);
  });

  test("after a crash, a repeat carries on where it stopped", async () => {
    const { call, input, relay, pid, env, wallet } = await start({ spawn: true });
    const sent = new Set();
    relay.fault = ({ method, params }) => {
      if (method !== "sendTransaction" || sent.add(params[0]).size < 2) return undefined;
      relay.fault = undefined;
      process.kill(pid, "SIGKILL");
    };
    await expect(call(TOOL, input)).rejects.toThrow();
    expect(await (await node.start(env, { wallet })).call(TOOL, input)).toMatchObject({ status: "confirmed" });
    expect(await node.lamports(input.to)).toBe(2n * SOL + 1n);
  });
});
