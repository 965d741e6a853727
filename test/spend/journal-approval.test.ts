import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, test } from "vitest";
import { skipAhead } from "../support/clock.ts";
import { journalSettings } from "../support/journal.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";

const POLICY = { limits: { SOL: { perOperation: "1" } } };
const MINUTE = 60_000;

describe.each(NODES)("approval on %s", async (name) => {
  const node = await openNode(name);

  /** `answer` makes the client a host that can ask its user. */
  async function start(answer, settings) {
    const questions = [];
    const prepare = (client) =>
      client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
        questions.push(params.message);
        return answer();
      });
    const purser = await node.start(
      { ...(await journalSettings()), ...settings },
      answer && { capabilities: { elicitation: {} }, prepare },
    );
    purser.setPolicy(POLICY);
    const to = newAddress();
    return { ...purser, to, questions, pay: (more) => purser.call("transfer", { to, amount: "25", ...more }) };
  }
  const yes = () => ({ action: "accept", content: { approve: true } });

  test("it waits for the owner, then the repeated call carries on, once", async () => {
    const purser = await start();
    const waiting = await purser.pay();
    expect(waiting).toMatchObject({
      status: "needs_approval",
      message: expect.stringContaining(`purser approve ${waiting.operationId}`),
    });
    expect(await purser.pay()).toMatchObject({ status: "needs_approval", operationId: waiting.operationId });
    expect(await node.lamports(purser.to)).toBe(0n);

    await decideAsOwner(purser, waiting.operationId);
    const results = await Promise.all([purser.pay(), purser.pay()]);
    expect(results).toMatchObject(Array(2).fill({ status: "confirmed", operationId: waiting.operationId }));
    skipAhead(3 * MINUTE);
    expect(await purser.pay()).toMatchObject({ status: "needs_approval" });
    expect(await node.lamports(purser.to)).toBe(25n * SOL);
  });

  test("an approval does not cover another reason that reads the same", async () => {
    const [purser, payees] = [await start(), Array.from({ length: 5 }, newAddress)];
    const pay = () => purser.call("batch_transfer", { csv: payees.map((to) => `${to},0.1`).join("\n") });
    purser.setPolicy({ ...POLICY, recipients: [payees[4]] });
    const { reasons } = await decideAsOwner(purser, (await pay()).operationId);
    expect(reasons.join()).toContain(`${payees.slice(0, 3).join(", ")} and 1 more`);
    purser.setPolicy({ ...POLICY, recipients: [payees[3]] });
    expect(await pay()).toMatchObject({ status: "needs_approval" });
    expect(await node.lamports(payees[4])).toBe(0n);
  });

  test("an approval does not cover changed arguments or another key", async () => {
    const purser = await start();
    await decideAsOwner(purser, (await purser.pay()).operationId);
    for (const change of [
      { amount: "26" },
      { amount: "24" },
      { to: newAddress() },
      { memo: "x" },
      { idempotencyKey: "other" },
    ]) {
      expect(await purser.pay(change)).toMatchObject({ status: "needs_approval" });
    }
    expect(await node.lamports(purser.address)).toBe(100n * SOL);
  });

  test("an approval does not cover greater effects of the same arguments", async () => {
    const purser = await start();
    await decideAsOwner(purser, (await purser.pay({ amount: "all" })).operationId);
    await purser.call("request_airdrop");
    expect(await purser.pay({ amount: "all" })).toMatchObject({
      status: "needs_approval",
      message: expect.stringMatching(/has changed/),
    });
    expect(await node.lamports(purser.to)).toBe(0n);
  });

  test("an approval does not cover a limit that it never mentioned", async () => {
    const [purser, friend] = [await start(), newAddress()];
    purser.setPolicy({ limits: { SOL: { perDay: "30" } }, recipients: [friend] });
    await decideAsOwner(purser, (await purser.pay()).operationId);
    await purser.pay({ to: friend });
    expect(await purser.pay()).toMatchObject({ status: "needs_approval", message: expect.stringMatching(/30 a day/) });
    expect(await node.lamports(purser.to)).toBe(0n);
  });

  test("an approval lapses in ten minutes, and so does a request", async () => {
    const purser = await start();
    const approved = await purser.pay();
    await decideAsOwner(purser, approved.operationId);
    const undecided = await purser.pay({ amount: "30" });
    skipAhead(10 * MINUTE + 1000);
    await expect(decideAsOwner(purser, undecided.operationId)).rejects.toThrow(/not waiting/);
    expect((await purser.call("get_operations")).operations).toMatchObject([
      { status: "lapsed" },
      { status: "lapsed" },
    ]);
    expect(await purser.pay()).toMatchObject({ status: "needs_approval" });
    expect(await node.lamports(purser.to)).toBe(0n);
  });

  test("a policy tightened to refuse overrides an approval", async () => {
    const purser = await start();
    await decideAsOwner(purser, (await purser.pay()).operationId);
    purser.setPolicy({ ...POLICY, overLimit: "refuse" });
    await expect(purser.pay()).rejects.toThrow(/^POLICY_REFUSED/);
    expect(await node.lamports(purser.to)).toBe(0n);
  });

  test("the host's user sees the network, addresses, amount, share, fee and reason", async () => {
    const purser = await start(yes);
    expect(await purser.pay()).toMatchObject({ status: "confirmed" });
    expect(purser.questions).toHaveLength(1);
    for (const part of [
      node.network,
      purser.address,
      purser.to,
      "25 SOL, 25% of the holding",
      "0.000005 SOL",
      "over the limit of 1",
    ]) {
      expect(purser.questions[0]).toContain(part);
    }
    expect(await node.lamports(purser.to)).toBe(25n * SOL);
  });

  test("a no is an error, and the model cannot simply ask again", async () => {
    const purser = await start(() => ({ action: "decline" }));
    expect(await purser.raw("transfer", { to: purser.to, amount: "25" })).toMatchObject({
      isError: true,
      structuredContent: { status: "declined" },
    });
    for (const again of [{}, { idempotencyKey: "new" }])
      expect(await purser.pay(again)).toMatchObject({ status: "declined", duplicate: true });
    expect([purser.questions.length, await node.lamports(purser.to)]).toEqual([1, 0n]);
  });

  test.each([
    ["cancels", () => ({ action: "cancel" })],
    ["accepts an empty form", () => ({ action: "accept", content: {} })],
    ["hangs", () => new Promise(() => {})],
  ])("a host that %s leaves it to the owner, and is not asked again", async (_, answer) => {
    const purser = await start(answer, { PURSER_WAIT_SECONDS: "4" });
    const waiting = await purser.pay();
    expect([waiting.status, (await purser.pay()).status, purser.questions.length]).toEqual([
      "needs_approval",
      "needs_approval",
      1,
    ]);
    await decideAsOwner(purser, waiting.operationId);
    expect(await purser.pay()).toMatchObject({ status: "confirmed" });
  });

  test("with PURSER_APPROVAL=page the host's word is never taken", async () => {
    const purser = await start(yes, { PURSER_APPROVAL: "page" });
    expect(await purser.pay()).toMatchObject({ status: "needs_approval" });
    expect(purser.questions).toEqual([]);
  });
});
