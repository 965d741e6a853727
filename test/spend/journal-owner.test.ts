import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { PublicKey, SystemProgram } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { defineRead, defineWrite } from "../../src/actions/define.ts";
import { noteWatching } from "../../src/spend/approval/await-decision.ts";
import { review } from "../../src/spend/approval/review.ts";
import { pauseSigning, resumeSigning } from "../../src/spend/journal/pause.ts";
import { policyOf } from "../../src/spend/policy/load-policy.ts";
import { skipAhead } from "../support/clock.ts";
import { journalSettings } from "../support/journal.ts";
import { serveLoopback } from "../support/loopback.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner, withJournal } from "../support/owner.ts";
import { tempFolder } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import stagedPlugin from "../support/staged-plugin.js";

const node = await openNode("sandbox");
const POLICY = { limits: { SOL: { perOperation: "1", perDay: "60" } } };
const SOON = { timeout: 60_000 };
const KILLABLE = ["--import", new URL("../faults/fault-at-step.js", import.meta.url).href];

async function start(settings, options) {
  const own = { RPC_URL: node.url, PURSER_HOME: undefined, ...(await journalSettings()) };
  const purser = await node.start({ ...own, ...settings }, options);
  purser.setPolicy(POLICY);
  const to = newAddress();
  const operation = (id) => withJournal(purser, async (journal) => (await journal.entry(id)).operation);
  return {
    ...purser,
    to,
    operation,
    pay: (more) => purser.call("transfer", { to, amount: "25", ...more }),
    approve: (id) => decideAsOwner(purser, id, true, { carried: true }),
    reaches: (id, state) => expect.poll(async () => (await operation(id)).state, SOON).toBe(state),
    pause: () => withJournal(purser, (journal) => journal.write((query) => pauseSigning(query, "test"))),
    resume: () => withJournal(purser, (journal) => journal.write(resumeSigning)),
  };
}

describe("approving is enough", () => {
  test("the server pays with no further call, and a repeat gives the outcome once", async () => {
    const purser = await start();
    const { operationId } = await purser.pay();
    await purser.approve(operationId);
    await purser.reaches(operationId, "confirmed");
    expect(await node.lamports(purser.to)).toBe(25n * SOL);

    const first = await purser.pay();
    expect(first).toMatchObject({ status: "confirmed", operationId });
    expect(first.duplicate).toBeUndefined();
    expect(await purser.pay()).toMatchObject({ operationId, duplicate: true });
    expect(await node.lamports(purser.to)).toBe(25n * SOL);
    const { approval } = await purser.operation(operationId);
    expect(approval).toMatchObject({ decidedBy: "terminal", decider: expect.stringMatching(/^user:./) });
    expect(approval.call).toBeUndefined();
  });

  test("an equal call with no key, hours later, is told that it paid nothing new", async () => {
    const purser = await start();
    const { operationId } = await purser.pay();
    await purser.approve(operationId);
    await purser.reaches(operationId, "confirmed");
    skipAhead(20 * 3_600_000);
    const message = expect.stringContaining("nothing new was sent");
    expect(await purser.pay()).toMatchObject({ operationId, duplicate: true, message });
  });

  test("a repeat gives the outcome of a failure too, and only the next is a new attempt", async () => {
    const relay = await startRelay(node);
    const purser = await start({ RPC_URL: relay.url });
    const { operationId } = await purser.pay();
    const fund = (lamports) =>
      node.setAccount(purser.address, { lamports, owner: "1".repeat(32), data: Buffer.alloc(0) });
    relay.fault = ({ method }) => void (method === "sendTransaction" && fund(SOL));
    await purser.approve(operationId);
    await purser.reaches(operationId, "failed");
    fund(100n * SOL);
    expect(await purser.pay()).toMatchObject({ status: "failed", operationId });
    expect(await purser.pay()).toMatchObject({ status: "needs_approval" });
  });

  test.each(["before spend.reserve", "before spend.sign", "before spend.send", "after spend.send"])(
    "a replica that is killed %s leaves another to pay, once",
    async (moment) => {
      const doomed = await start({}, { spawn: true, nodeArgs: KILLABLE });
      const { operationId } = await doomed.pay();
      const trigger = join(doomed.home, "fault.json");
      writeFileSync(trigger, JSON.stringify({ moment }));
      await doomed.approve(operationId);
      await expect.poll(() => existsSync(trigger), SOON).toBe(false);
      const others = await Promise.all([1, 2].map(() => node.start(doomed.env, { wallet: doomed.wallet })));
      doomed.setPolicy(POLICY);
      await doomed.reaches(operationId, "confirmed");
      expect(await others[0].call("transfer", { to: doomed.to, amount: "25" })).toMatchObject({ operationId });
      expect(await node.lamports(doomed.to)).toBe(25n * SOL);
      await Promise.all(others.map((other) => other.close()));
    },
  );

  test("a server of another wallet, or with the tool off, leaves it alone", async () => {
    const purser = await start();
    const { operationId } = await purser.pay();
    await purser.close();
    const { SOLANA_PRIVATE_KEY: _, ...shared } = purser.env;
    await node.start(shared);
    await node.start({ ...shared, PURSER_TOOLSETS: "wallet" }, { wallet: purser.wallet });
    await purser.approve(operationId);
    await sleep(1500);
    expect((await purser.operation(operationId)).state).toBe("approved");
    expect(await node.lamports(purser.to)).toBe(0n);
  });

  test("a refusal ends the approval, so that it is not paid later by surprise", async () => {
    const purser = await start();
    const { operationId } = await purser.pay();
    purser.setPolicy({ ...POLICY, overLimit: "refuse" });
    await purser.approve(operationId);
    await purser.reaches(operationId, "refused");
    expect((await purser.operation(operationId)).error).toMatch(/^POLICY_REFUSED: It takes 25.000005 SOL/);
    purser.setPolicy(POLICY);
    expect(await purser.pay()).toMatchObject({ status: "needs_approval" });
    expect(await node.lamports(purser.to)).toBe(0n);
  });

  test("the server pays no more than was approved, even where the policy would allow it", async () => {
    const purser = await start();
    const { operationId } = await purser.pay({ amount: "all" });
    purser.setPolicy({ limits: { SOL: { perOperation: "500" } } });
    node.setAccount(purser.address, { lamports: 300n * SOL, owner: "1".repeat(32), data: Buffer.alloc(0) });
    await purser.approve(operationId);
    await expect.poll(async () => (await purser.operation(operationId)).state, SOON).not.toBe("approved");
    const { state, approval } = await purser.operation(operationId);
    expect([state, approval.grounds?.[0]]).toEqual(["awaiting", { kind: "changed-since-approval" }]);
    expect(await node.lamports(purser.to)).toBe(0n);
  });

  test("so does a fault in the tool itself", async () => {
    const { actions } = stagedPlugin({ defineWrite, z, PublicKey, SystemProgram });
    let isBroken = false;
    const plan = (input, context) => (isBroken ? Promise.reject(new Error("Oops")) : actions[0].plan(input, context));
    const purser = await start({}, { extensions: { actions: [{ ...actions[0], plan }] } });
    const input = { to: purser.to, lamports: [2e9] };
    const { operationId } = await purser.call("pay_in_stages", input);
    isBroken = true;
    await decideAsOwner(purser, operationId);
    expect(await purser.refusal("pay_in_stages", input)).toContain("Nothing was sent");
    expect((await purser.operation(operationId)).state).toBe("refused");
  });

  test("a payout whose file is gone shows why it waits, and is paid once the file is back", async () => {
    const folder = tempFolder();
    const purser = await start({ PURSER_FILES_DIR: folder });
    const write = () => writeFileSync(join(folder, "list.csv"), `address,amount\n${purser.to},25`);
    write();
    const { operationId } = await purser.call("batch_transfer", { file: "list.csv" });
    rmSync(join(folder, "list.csv"));
    await purser.approve(operationId);
    await expect.poll(async () => (await purser.operation(operationId)).error, SOON).toMatch(/file/);
    write();
    await purser.reaches(operationId, "confirmed");
    expect(await node.lamports(purser.to)).toBe(25n * SOL);
  });

  test("a node that is down for a while only delays it", async () => {
    const relay = await startRelay(node);
    const purser = await start({ RPC_URL: relay.url, PURSER_WAIT_SECONDS: "2" });
    const { operationId } = await purser.pay();
    relay.fault = ({ method }) => (method === "simulateTransaction" ? { status: 503 } : undefined);
    await purser.approve(operationId);
    expect(await purser.refusal("transfer", { to: purser.to, amount: "25" })).toContain("approval stands");
    relay.fault = undefined;
    await purser.reaches(operationId, "confirmed");
    expect(await node.lamports(purser.to)).toBe(25n * SOL);
  });

  test("while the owner has a page open, the call waits for the decision", async () => {
    const purser = await start();
    await withJournal(purser, (journal) => noteWatching(journal, 60_000));
    const call = purser.pay();
    const waiting = () => withJournal(purser, (journal) => journal.awaiting());
    await expect.poll(waiting, SOON).toHaveLength(1);
    await purser.approve((await waiting())[0].id);
    const result = await call;
    expect(result.status).toBe("confirmed");
    expect(result.duplicate).toBeUndefined();
    expect(await node.lamports(purser.to)).toBe(25n * SOL);
  });

  test("a host's no stands although its request lapsed and the limit was raised", async () => {
    let isFirst = true;
    const prepare = (client) =>
      client.setRequestHandler(ElicitRequestSchema, () => {
        if (isFirst) skipAhead(11 * 60_000);
        isFirst = false;
        purser.setPolicy({ limits: { SOL: { perOperation: "30" } } });
        return { action: "decline" };
      });
    const purser = await start({}, { capabilities: { elicitation: {} }, prepare });
    expect(await purser.pay()).toMatchObject({ status: "declined" });
    expect(await node.lamports(purser.to)).toBe(0n);
  });

  test("a no keeps what the owner saw, and not the call", async () => {
    const purser = await start();
    const { operationId } = await purser.pay();
    const { sheet } = await decideAsOwner(purser, operationId, false);
    const { approval } = await purser.operation(operationId);
    expect([approval.sheet, approval.call, approval.facts]).toEqual([sheet, undefined, undefined]);
  });

  test("a host's answer is recorded as the host's", async () => {
    const prepare = (client) =>
      client.setRequestHandler(ElicitRequestSchema, () => ({ action: "accept", content: { approve: true } }));
    const purser = await start({}, { capabilities: { elicitation: {} }, prepare });
    const { operationId, status } = await purser.pay();
    expect(status).toBe("confirmed");
    expect((await purser.operation(operationId)).approval.decidedBy).toBe("host");
    expect(await node.lamports(purser.to)).toBe(25n * SOL);
  });
});

describe("a request that waits", () => {
  const reviewed = (purser, id, policy) =>
    withJournal(purser, async (journal) =>
      review(journal, policyOf(JSON.stringify(policy), "localnet"), (await journal.entry(id)).operation),
    );

  test("goes ahead on a repeat once the limit is raised, and is refused once it is tightened", async () => {
    const purser = await start();
    const { operationId } = await purser.pay();
    purser.setPolicy({ limits: { SOL: { perOperation: "30" } } });
    expect(await purser.pay()).toMatchObject({ status: "confirmed", operationId });

    const second = await purser.pay({ amount: "31" });
    purser.setPolicy({ limits: { SOL: { perOperation: "30" } }, overLimit: "refuse" });
    expect(await purser.refusal("transfer", { to: purser.to, amount: "31" })).toMatch(/^POLICY_REFUSED/);
    expect((await purser.operation(second.operationId)).state).toBe("refused");
    expect(await node.lamports(purser.to)).toBe(25n * SOL);
  });

  test("is not paid by the call that waits on it, when only its reason has gone", async () => {
    const purser = await start();
    await withJournal(purser, (journal) => noteWatching(journal, 60_000));
    const progress = [];
    const call = purser.call(
      "transfer",
      { to: purser.to, amount: "25" },
      { onprogress: (one) => progress.push(one.message) },
    );
    await expect.poll(() => progress, SOON).toContain("Waiting for the owner");
    const [{ id }] = await withJournal(purser, (journal) => journal.awaiting());
    const raised = { limits: { SOL: { perOperation: "30" } } };
    purser.setPolicy(raised);
    await reviewed(purser, id, raised);
    await sleep(600);
    await withJournal(purser, (journal) => noteWatching(journal, 0));
    expect(await call).toMatchObject({ status: "needs_approval" });
    expect(await node.lamports(purser.to)).toBe(0n);
  });

  test("shows the day's total as it is now, and a new reason makes it a new request", async () => {
    const purser = await start();
    const policy = { limits: { SOL: { perDay: "10" } } };
    purser.setPolicy(policy);
    const { operationId } = await purser.pay();
    const { approval } = await purser.operation(operationId);
    await purser.pay({ to: newAddress(), amount: "2" });
    expect((await reviewed(purser, operationId, policy)).approval).toMatchObject({
      id: approval.id,
      reasons: [expect.stringContaining("to 27.00001 SOL")],
    });
    const stricter = (await reviewed(purser, operationId, { ...policy, recipients: [] })).approval;
    expect(stricter.reasons).toHaveLength(2);
    expect(stricter.id).not.toBe(approval.id);
  });

  test("names an equal request under another key, also after that one is paid", async () => {
    const purser = await start();
    const first = await purser.pay({ idempotencyKey: "one" });
    const second = await purser.pay({ idempotencyKey: "two", memo: "again" });
    expect(second.message).toContain(`Operation ${first.operationId} has already asked for the same`);

    await purser.approve(first.operationId);
    expect(await purser.pay({ idempotencyKey: "one" })).toMatchObject({ status: "confirmed" });
    expect((await purser.pay({ idempotencyKey: "two", memo: "again" })).message).toContain(
      `Operation ${first.operationId} has already done the same`,
    );
    await purser.approve(second.operationId);
    await purser.reaches(second.operationId, "confirmed");
    expect(await node.lamports(purser.to)).toBe(50n * SOL);
  });

  test("keeps the tool's arguments, and not the chat that a host sent beside them", async () => {
    const purser = await start();
    const { operationId } = await purser.pay({ chatInput: "my password is hunter2", sessionId: "s-1" });
    expect((await purser.operation(operationId)).approval.call).toEqual({ to: purser.to, amount: "25" });
  });

  test("holds back no payment, but is asked about again once that payment has been made", async () => {
    const purser = await start();
    const first = await purser.pay({ idempotencyKey: "one" });
    purser.setPolicy({ limits: { SOL: { perOperation: "30" } } });
    const second = await purser.pay({ idempotencyKey: "two" });
    expect(second.status).toBe("confirmed");
    await purser.approve(first.operationId);
    await purser.reaches(first.operationId, "awaiting");
    expect((await purser.pay({ idempotencyKey: "one" })).message).toContain(`${second.operationId} has already done`);
    expect(await node.lamports(purser.to)).toBe(25n * SOL);
  });

  test("is told to the webhook once, with no power to approve it", async () => {
    const bodies = [];
    const url = await serveLoopback((_request, response, body) => {
      bodies.push(body);
      response.end();
    });
    const purser = await start({ PURSER_NOTIFY_URL: url });
    const { operationId } = await purser.pay({ memo: "<!channel>" });
    await purser.pay({ memo: "<!channel>" });
    expect(bodies).toHaveLength(1);
    const notice = JSON.parse(bodies[0]);
    expect(notice).toMatchObject({ version: 1, event: "request.waiting", operationId, tool: "transfer" });
    expect(notice.text).not.toContain("channel");
    expect(bodies[0]).not.toContain((await purser.operation(operationId)).approval.id);
  });
});

describe("a pause", () => {
  test("stops every server, holds an approval back, and lets the owner take it back", async () => {
    const purser = await start();
    const [kept, dropped] = [await purser.pay(), await purser.pay({ to: newAddress() })];
    await purser.pause();
    const other = await node.start(purser.env, { wallet: purser.wallet });
    purser.setPolicy(POLICY);
    expect(await other.refusal("transfer", { to: purser.to, amount: "0.5" })).toMatch(/paused all signing/);
    await purser.approve(kept.operationId);
    await purser.approve(dropped.operationId);
    await sleep(1200);
    expect(await node.lamports(purser.address)).toBe(100n * SOL);

    await decideAsOwner(purser, dropped.operationId, false);
    await purser.resume();
    await purser.reaches(kept.operationId, "confirmed");
    expect((await purser.operation(dropped.operationId)).state).toBe("declined");
    expect(await node.lamports(purser.address)).toBe(75n * SOL - 5000n);
  });

  test("stops a payout part of the way through", async () => {
    const relay = await startRelay(node);
    const purser = await start({ RPC_URL: relay.url });
    const csv = Array.from({ length: 620 }, () => `${newAddress()},0.001`).join("\n");
    let pausing;
    relay.fault = async ({ method }) => {
      if (method === "sendTransaction") pausing ??= purser.pause();
      await pausing;
    };
    const result = await purser.call("batch_transfer", { csv });
    expect(result.message).toMatch(/paused all signing/);
    expect(result.paid).toBeGreaterThan(0);
    expect(result.paid).toBeLessThan(620);
    await purser.resume();
    expect(await purser.call("batch_transfer", { csv })).toMatchObject({ status: "confirmed", paid: 620 });
    expect(await node.lamports(purser.address)).toBe(100n * SOL - 620_000_000n - 10n * 5000n);
  });
});

test("a choice that is no transaction always waits for the owner, and is then stored", async () => {
  const face = { title: "Colour", description: "The owner's colour.", toolset: "extras" };
  const choose = defineWrite({
    ...face,
    name: "choose",
    input: { colour: z.string() },
    output: {},
    plan: async ({ colour: value }) => ({
      summary: `Choose ${value}.`,
      steps: [],
      record: { collection: "colours", key: "best", value },
      details: {},
    }),
  });
  const chosen = defineRead({
    ...face,
    name: "chosen",
    input: {},
    output: { colours: z.array(z.string()) },
    run: async (_, { spending }) => ({ colours: (await spending.records("colours")).map(({ value }) => value) }),
  });
  const purser = await start({}, { extensions: { actions: [choose, chosen] } });
  purser.setPolicy({ ...POLICY, overLimit: "refuse" });
  for (const colour of ["red", "blue", "red"]) {
    const { status, operationId } = await purser.call("choose", { colour });
    expect(status).toBe("needs_approval");
    expect((await purser.call("chosen")).colours).not.toContain(colour);
    await purser.approve(operationId);
    expect(await purser.call("choose", { colour })).toMatchObject({ status: "confirmed", operationId });
    expect((await purser.call("chosen")).colours).toEqual([colour]);
  }
  expect(await node.lamports(purser.address)).toBe(100n * SOL);
});
