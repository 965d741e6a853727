import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { connectClient, spawnHttp } from "../support/clients.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { testEnv } from "../support/purser.ts";

const POLICY = { limits: { SOL: { perOperation: "0.5" } } };
const YES = { action: "accept", content: { approve: true } };

async function guardedNode() {
  const node = await openNode("sandbox");
  const env = testEnv(node.settings());
  writeFileSync(join(node.home, "policy.json"), JSON.stringify(POLICY));
  return { node, env };
}

describe("a 2026-07-28 request written by hand", () => {
  let node;
  let url;
  beforeAll(async () => {
    const guarded = await guardedNode();
    node = guarded.node;
    url = (await spawnHttp(guarded.env)).url;
  });

  async function transfer(input, extra = {}, capabilities = { elicitation: {} }) {
    const _meta = {
      "io.modelcontextprotocol/protocolVersion": "2026-07-28",
      "io.modelcontextprotocol/clientInfo": { name: "test", version: "0" },
      "io.modelcontextprotocol/clientCapabilities": capabilities,
    };
    const headers = {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": "2026-07-28",
      "mcp-method": "tools/call",
      "mcp-name": "transfer",
    };
    const params = { name: "transfer", arguments: input, _meta, ...extra };
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    return (await (await fetch(url, { method: "POST", headers, body })).json()).result;
  }
  const yes = (requestState) => ({ requestState, inputResponses: { approval: YES } });

  test.each([undefined, "made-up"])("an unasked yes with the state %s signs nothing", async (state) => {
    const to = newAddress();
    expect(await transfer({ to, amount: "1" }, yes(state))).toMatchObject({ resultType: "input_required" });
    expect(await node.lamports(to)).toBe(0n);
  });

  test("a yes does not carry over to changed arguments", async () => {
    const to = newAddress();
    const { requestState } = await transfer({ to, amount: "1" });
    expect(await transfer({ to, amount: "9" }, yes(requestState))).toMatchObject({ resultType: "input_required" });
    expect(await node.lamports(to)).toBe(0n);
  });

  test("a replayed yes pays once", async () => {
    const input = { to: newAddress(), amount: "1" };
    const { requestState } = await transfer(input);
    const paid = await transfer(input, yes(requestState));
    expect(paid.structuredContent.status).toBe("confirmed");
    expect(JSON.stringify(paid)).not.toContain(requestState);
    expect((await transfer(input, yes(requestState))).structuredContent.duplicate).toBe(true);
    const anew = await transfer({ ...input, idempotencyKey: "second" }, yes(requestState));
    expect(anew.resultType).toBe("input_required");
    expect(await node.lamports(input.to)).toBe(SOL);
  });

  test.each(["waiting", "lapsed"])("a no to a %s request stands although the limit was raised", async (state) => {
    const input = { to: newAddress(), amount: "1" };
    const { requestState } = await transfer(input);
    if (state === "lapsed") {
      await withJournal({ env: { PURSER_HOME: node.home } }, async (journal) => {
        const [{ id, approval }] = await journal.awaiting();
        await journal.amendRequest(id, approval.id, (now) => ({ ...now, approval: { ...approval, expiresAt: 0 } }));
      });
    }
    const setPolicy = (policy) => writeFileSync(join(node.home, "policy.json"), JSON.stringify(policy));
    setPolicy({ limits: { SOL: { perOperation: "5" } } });
    onTestFinished(() => setPolicy(POLICY));
    const result = await transfer(input, { requestState, inputResponses: { approval: { action: "decline" } } });
    expect(await node.lamports(input.to)).toBe(0n);
    expect(result.structuredContent?.status ?? result.resultType).toBe(
      state === "lapsed" ? "input_required" : "declined",
    );
  });

  test.each([{}, { elicitation: { url: {} } }])("a client with %j is not asked", async (capabilities) => {
    const result = await transfer({ to: newAddress(), amount: "1" }, {}, capabilities);
    expect(result.structuredContent.status).toBe("needs_approval");
  });
});

test("a 2026 host is asked about a stage that follows one already paid", async () => {
  const { node, env } = await guardedNode();
  const answer = vi.fn(() => YES);
  const staged = { ...env, PURSER_PLUGINS: "test/support/staged-plugin.js" };
  const purser = await connectClient({ era: "2026", via: "stdio" }, staged, { answer });
  const to = newAddress();
  expect(await purser.call("pay_in_stages", { to, lamports: [1e8, 9e8] })).toMatchObject({ status: "confirmed" });
  expect([answer.mock.calls.length, await node.lamports(to)]).toEqual([1, SOL]);
});

test.each(["2025", "2026"])("PURSER_APPROVAL=page never takes a %s host's word", async (era) => {
  const { node, env } = await guardedNode();
  const answer = vi.fn(() => YES);
  const purser = await connectClient({ era, via: "stdio" }, { ...env, PURSER_APPROVAL: "page" }, { answer });
  const to = newAddress();
  expect((await purser.call("transfer", { to, amount: "1" })).status).toBe("needs_approval");
  expect(answer).not.toHaveBeenCalled();
  expect(await node.lamports(to)).toBe(0n);
});

test.each([
  ["stays silent", () => new Promise(() => {})],
  ["fails", () => Promise.reject(new Error("No dialog here"))],
])("a host that %s leaves the operation waiting", async (_name, handler) => {
  const node = await openNode("sandbox");
  const prepare = (client) => client.setRequestHandler(ElicitRequestSchema, handler);
  const purser = await node.start({ PURSER_WAIT_SECONDS: "5" }, { capabilities: { elicitation: {} }, prepare });
  purser.setPolicy(POLICY);
  const to = newAddress();
  expect((await purser.call("transfer", { to, amount: "1" })).status).toBe("needs_approval");
  expect(await node.lamports(to)).toBe(0n);
});
