import { describe, expect, test } from "vitest";
import { HAS_TERMINAL, runInTerminal, runPiped } from "../support/desktop.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner, withJournal } from "../support/owner.ts";
import { OFFLINE } from "../support/purser.ts";

async function waiting() {
  const node = await openNode("sandbox");
  const purser = await node.start();
  purser.setPolicy({ limits: { SOL: { perOperation: "1" } } });
  const to = newAddress();
  const pay = (amount = "25") => purser.call("transfer", { to, amount });
  const { operationId: id } = await pay();
  const { approval } = (await withJournal(purser, (journal) => journal.entry(id))).operation;
  const amend = (change) =>
    withJournal(purser, (journal) => journal.amendRequest(id, approval.id, (now) => ({ ...now, ...change })));
  // No key, and a node that does not answer.
  const env = { PURSER_HOME: purser.home, RPC_URL: OFFLINE };
  return { node, purser, to, pay, id, approval, amend, env };
}

test("a piped yes approves nothing, and deny needs no terminal", async () => {
  const { env, id, pay } = await waiting();
  expect(await runPiped(env, ["approve", id], "yes\n")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("FORBIDDEN"),
  });
  expect(await pay()).toMatchObject({ status: "needs_approval" });
  expect(await runPiped(env, ["deny", id])).toMatchObject({ code: 0, stdout: expect.stringContaining("Send 25 SOL") });
  expect(await pay()).toMatchObject({ status: "declined" });
  expect((await runPiped(env, ["deny", id])).stderr).toContain("its status is declined");
  expect((await runPiped(env, ["deny", "abc"])).stderr).toContain('NOT_FOUND: The journal has no operation "abc"');
});

describe.runIf(HAS_TERMINAL)("in a terminal", () => {
  test("it shows the sheet, names the request, and a yes lets the call carry on", async () => {
    const { node, purser, env, id, to, approval, pay } = await waiting();
    const terminal = runInTerminal(env, ["approve", id]);
    await terminal.shows(`Approve request ${approval.id}?`);
    for (const part of ["sandbox", purser.address, `To ${to}: 25 SOL`, "25% of", "0.000005 SOL", "over the limit"])
      expect(terminal.screen()).toContain(part);
    terminal.type("Yes\n");
    expect(await terminal.ended).toBe(0);
    expect(await pay()).toMatchObject({ status: "confirmed" });
    expect(await node.lamports(to)).toBe(25n * SOL);
  });

  test("with no id it goes through all that wait, and a yes typed ahead counts for none", async () => {
    const { env, pay } = await waiting();
    await pay("26");
    const terminal = runInTerminal(env, ["approve"]);
    terminal.type("yes\nyes\n");
    await terminal.shows("Approve request");
    terminal.type("\n");
    await expect.poll(() => terminal.screen().match(/Approve request/g).length, { timeout: 60_000 }).toBe(2);
    terminal.type("no\n");
    expect(await terminal.ended).toBe(0);
    expect([(await pay()).status, (await pay("26")).status]).toEqual(["needs_approval", "declined"]);
  });

  test("a request that is replaced while the owner reads is not approved", async () => {
    const { env, id, approval, amend, pay } = await waiting();
    const terminal = runInTerminal(env, ["approve", id]);
    await terminal.shows("Approve request");
    await amend({ approval: { ...approval, id: "another" } });
    terminal.type("yes\n");
    expect(await terminal.ended).toBe(1);
    expect(terminal.screen()).toContain("no longer waiting");
    expect(await pay()).toMatchObject({ status: "needs_approval" });
  });

  test("every payment of a batch is listed, and a summary cannot steer the terminal", async () => {
    const { env, id, approval, amend } = await waiting();
    const payments = Array.from({ length: 60 }, () => ({ owner: newAddress(), token: "SOL", amount: "1" }));
    const summary = "Pay\u001b[2J\nNetwork: devnet";
    await amend({ summary, approval: { ...approval, sheet: { ...approval.sheet, payments } } });
    const terminal = runInTerminal(env, ["approve", id]);
    await terminal.shows("Approve request");
    terminal.type("\u0004");
    await terminal.ended;
    for (const { owner } of payments) expect(terminal.screen()).toContain(owner);
    expect(terminal.screen()).not.toContain("\u001b[2J");
    expect(terminal.screen()).not.toContain("\nNetwork: devnet");
    expect(terminal.screen()).toContain("Left waiting");
  });
});

test("deny takes back an approval that no server has used", async () => {
  const { node, purser, env, id, to, pay } = await waiting();
  await decideAsOwner(purser, id);
  expect((await runPiped(env, ["deny", id])).stdout).toContain("Approval taken back: Send 25 SOL");
  expect(await pay()).toMatchObject({ status: "declined" });
  expect(await node.lamports(to)).toBe(0n);
});

test.runIf(HAS_TERMINAL)("pause works from a script, and resume only in a terminal", async () => {
  const { node, purser, env, to, pay } = await waiting();
  expect((await runPiped(env, ["pause"])).code).toBe(0);
  expect((await runPiped(env, ["resume"])).stderr).toContain("FORBIDDEN");
  expect(await purser.refusal("transfer", { to, amount: "0.5" })).toContain("paused");
  expect((await runPiped(purser.env, ["doctor"])).stdout).toContain("Signing is paused");
  expect(await runInTerminal(env, ["resume"]).ended).toBe(0);
  expect(await pay("0.5")).toMatchObject({ status: "confirmed" });
  expect(await node.lamports(to)).toBe(SOL / 2n);
});
