import { createInitializeTransferFeeConfigInstruction, ExtensionType } from "@solana/spl-token";
import { beforeAll, describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { EXAMPLE_ESCROW } from "../../src/actions/vesting/escrow-plan.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { newHome, runExamples } from "../support/purser.ts";
import { claim, openAccount, redirect } from "../vesting/lock-client.ts";
import { findProgram } from "./binary.ts";
import { DAY, openLockNode } from "./lock-setup.ts";
import { PROGRAMS } from "./programs.js";
import { builtElsewhere } from "./squads-setup.ts";

const program = findProgram("Lock");
const ONE = 1_000_000n;
const totalOf = (escrow) => escrow.cliffUnlockAmount + escrow.amountPerPeriod * escrow.numberOfPeriod;

describe.each(program ? NODES : [])("on %s", (name) => {
  let node, lock, issuer, mint, token;
  beforeAll(async () => {
    lock = await openLockNode(name, program);
    node = lock.node;
    issuer = node.newWallet();
    mint = await createMint(node, issuer);
    token = mint.address;
    await mint.give(issuer.publicKey, 1_000_000n * ONE);
  });
  async function start(units) {
    const purser = await node.start({ PURSER_HOME: newHome(), RPC_URL: node.url });
    if (units) await mint.give(purser.address, units);
    return purser;
  }
  const positions = async (purser) => (await purser.call("get_portfolio")).positions ?? [];
  const summaryOf = async (purser, { signature }) => (await purser.call("explain_transaction", { signature })).summary;

  test("vests an uneven amount exactly, and the recipient claims all of it in parts", async () => {
    const [boss, worker] = [await start(200n * ONE), await start()];
    const until = await lock.inDays(7);
    const call = { token, amount: "100.000001", to: worker.address, until };
    const made = await boss.call("vest_tokens", call);
    expect(made).toMatchObject({ status: "confirmed", lastRelease: until.replace(".000", ""), cancellable: false });
    expect(await boss.call("vest_tokens", { ...call, every: "24h" })).toMatchObject({
      duplicate: true,
      address: made.address,
    });
    const { address } = made;
    const escrow = await lock.read(address);
    expect(escrow).toMatchObject({
      recipient: worker.address,
      creator: boss.address,
      cancelMode: 0,
      updateRecipientMode: 0,
      frequency: DAY,
      numberOfPeriod: 6n,
    });
    expect([totalOf(escrow), await node.tokens(address, token), await node.tokens(boss.address, token)]).toEqual([
      100_000_001n,
      100_000_001n,
      99_999_999n,
    ]);
    expect(await summaryOf(boss, made)).toContain(
      `vested tokens to ${worker.address} in Jupiter Lock escrow ${address}`,
    );
    expect((await boss.call("get_operations", { counterparty: worker.address })).operations).toMatchObject([
      { payments: [{ to: worker.address, token, amount: "100.000001" }] },
    ]);
    expect((await boss.call("get_activity", { counterparty: worker.address })).transactions).toMatchObject([
      { signature: made.signature },
    ]);
    expect(await positions(boss)).toEqual([]);
    expect(await positions(worker)).toMatchObject([
      {
        protocol: "Jupiter Lock",
        kind: "vesting",
        address,
        holdings: [{ token, amount: "100.000001" }],
        note: "locked up",
      },
    ]);
    expect(await worker.refusal("claim_vested", { address })).toContain(`next release is at ${made.firstRelease}`);
    expect(await boss.refusal("claim_vested", { address })).toContain("FORBIDDEN");
    expect(await boss.refusal("cancel_vesting", { address })).toContain("cannot be cancelled");

    await lock.age(address, 2n * DAY + 60n);
    worker.setPolicy({ limits: { SOL: { perDay: "0.01" } }, recipients: [] });
    const first = await worker.call("claim_vested", { address });
    expect(first).toMatchObject({ status: "confirmed", amount: "28.571431", remaining: "71.42857" });
    expect(await node.tokens(worker.address, token)).toBe(28_571_431n);
    expect(await summaryOf(worker, first)).toMatch(
      /claimed what had vested in Jupiter Lock escrow .* received 28.571431/,
    );
    expect(await worker.call("inspect_address", { address })).toMatchObject({
      kind: "vesting-escrow",
      state: "vesting",
      amount: "71.42857",
    });
    await lock.age(address, 5n * DAY);
    await worker.call("claim_vested", { address, idempotencyKey: "rest" });
    expect([await node.tokens(worker.address, token), await positions(worker)]).toEqual([100_000_001n, []]);

    const before = await node.lamports(boss.address);
    expect((await boss.call("cancel_vesting", { address })).summary).toContain("take back its rent");
    expect(await lock.read(address)).toBeNull();
    expect(await node.lamports(boss.address)).toBeGreaterThan(before);
  });

  test("it is a payment to its recipient: limits and recipients bind, and an approval holds", async () => {
    const [boss, listed, other] = [await start(100n * ONE), newAddress(), newAddress()];
    boss.setPolicy({ limits: { SOL: { perDay: "1" }, [token]: { perDay: "10" } }, recipients: [listed] });
    const terms = { token, until: await lock.inDays(30), cliff: await lock.inDays(10), cancellable: true };
    const vest = (to, amount) => boss.call("vest_tokens", { ...terms, to, amount });
    expect(await vest(listed, "6")).toMatchObject({
      status: "confirmed",
      firstRelease: expect.stringContaining(terms.cliff.slice(0, 16)),
    });
    expect(await vest(other, "1")).toMatchObject({ status: "needs_approval", message: expect.stringContaining(other) });
    const over = await vest(listed, "5");
    expect([over.status, over.address, await node.tokens(boss.address, token)]).toEqual([
      "needs_approval",
      undefined,
      94n * ONE,
    ]);
    await decideAsOwner(boss, over.operationId);
    const { status, address } = await vest(listed, "5");
    expect([status, await node.tokens(address, token)]).toEqual(["confirmed", 5n * ONE]);
  });

  test("cancelling pays what has vested and returns the rest, and is no new payment", async () => {
    const [boss, worker] = [await start(100n * ONE), await start(1n)];
    const made = await boss.call("vest_tokens", {
      token,
      amount: "all",
      to: worker.address,
      until: await lock.inDays(10),
      cancellable: true,
    });
    const { address } = made;
    await lock.age(address, 3n * DAY + 60n);
    expect(await positions(boss)).toMatchObject([
      { holdings: [{ amount: "70" }], note: expect.stringContaining("not counted") },
    ]);
    expect(await positions(worker)).toMatchObject([
      { holdings: [{ amount: "30" }] },
      { holdings: [{ amount: "70" }], note: expect.stringContaining(`${boss.address} can cancel`) },
    ]);
    expect(await worker.refusal("cancel_vesting", { address })).toContain(`Only ${boss.address}`);
    boss.setPolicy({ limits: { SOL: { perDay: "0.1" } }, recipients: [] });
    const ended = await boss.call("cancel_vesting", { address });
    expect(ended.status, ended.message).toBe("confirmed");
    expect([
      await node.tokens(boss.address, token),
      await node.tokens(worker.address, token),
      await lock.read(address),
    ]).toEqual([70n * ONE, 30n * ONE + 1n, null]);
    expect(await summaryOf(boss, ended)).toContain(`cancelled Jupiter Lock escrow ${address}`);
    if (name !== "sandbox") return;
    const { entries } = await boss.call("get_statement", {
      since: "2020-01-01",
      until: "2099-01-01",
      token,
    });
    expect(entries.slice(1)).toMatchObject([
      { kind: "sent", counterparty: worker.address, amount: "-100" },
      { kind: "withdrawal", counterparty: address, amount: "70" },
    ]);
  });

  test("a recipient who cancels, or names another, gives the tokens away", async () => {
    const worker = await start();
    const address = await lock.plant(mint, issuer, worker.address, ONE, { cancelMode: 2, updateRecipientMode: 2 });
    worker.setPolicy({ limits: { SOL: { perDay: "1" }, [token]: { perDay: "5" } }, trustedPrograms: [PROGRAMS.Lock] });
    const thief = newAddress();
    const send = async (instruction) =>
      worker.call("send_transaction", await builtElsewhere(node, worker.wallet, instruction));
    expect(await send(await redirect(address, worker.address, thief))).toMatchObject({
      status: "needs_approval",
      message: expect.stringMatching(/\b10\b/),
    });
    const asked = await worker.call("cancel_vesting", { address });
    expect(asked).toMatchObject({ status: "needs_approval", summary: expect.stringContaining("give up 6") });
    await decideAsOwner(worker, asked.operationId);
    expect((await worker.call("cancel_vesting", { address })).status).toBe("confirmed");
    expect(await node.tokens(worker.address, token)).toBe(4n * ONE);
    expect(await worker.refusal("claim_vested", { address })).toContain("was cancelled");
    await node.send([openAccount(issuer.publicKey, address, mint)], [issuer]);
    const late = await claim(mint, address, worker.address, mint.accountOf(worker.address), 1n);
    expect(await worker.refusal("send_transaction", await builtElsewhere(node, worker.wallet, late))).toContain(
      "the escrow has been cancelled",
    );
  });

  test("what a stranger can redirect is not counted, and a statement lists it", async () => {
    const worker = await start();
    const address = await lock.plant(mint, issuer, worker.address, ONE, { updateRecipientMode: 1 });
    const listed = [
      {
        address,
        holdings: [{ token, amount: "10" }],
        note: `not counted: ${issuer.publicKey} can give it to another recipient`,
      },
    ];
    expect(await positions(worker)).toMatchObject(listed);
    expect((await worker.call("get_statement", { since: "2020-01-01", until: "2099-01-01" })).positions).toMatchObject(
      listed,
    );
  });

  test("SOL goes in and comes out as SOL, and the last claim of one's own returns the rent", async () => {
    const saver = await start();
    const until = await lock.inDays(3);
    const made = await saver.call("vest_tokens", {
      token: "SOL",
      amount: "1.005",
      to: saver.address,
      until,
      cliff: until,
    });
    expect(await lock.read(made.address)).toMatchObject({ cliffUnlockAmount: 1_005_000_000n, numberOfPeriod: 0n });
    await lock.age(made.address, 3n * DAY + 1n);
    const claimed = await saver.call("claim_vested", { address: made.address });
    expect(claimed).toMatchObject({ status: "confirmed", token: "SOL", amount: "1.005" });
    const fees = [made, claimed].reduce((total, { fee }) => total + BigInt(fee.replace(".", "").padEnd(10, "0")), 0n);
    expect([await node.lamports(saver.address), await lock.read(made.address)]).toEqual([100n * SOL - fees, null]);
  });

  test("a transfer fee is paid on top, so that the escrow holds the amount", async () => {
    const initialize = (key) => [createInitializeTransferFeeConfigInstruction(key, null, null, 137, 10n ** 12n)];
    const taxed = await createMint(node, issuer, { extensions: [ExtensionType.TransferFeeConfig], initialize });
    const boss = await start();
    await taxed.give(boss.address, 100n * ONE);
    const terms = { token: taxed.address, to: boss.address, until: await lock.inDays(4), cancellable: true };
    const { address, warnings } = await boss.call("vest_tokens", { ...terms, amount: "40" });
    expect([await node.tokens(address, taxed.address), await node.tokens(boss.address, taxed.address)]).toEqual([
      40n * ONE,
      59_444_388n,
    ]);
    expect(warnings.join()).toContain("0.555612");
    expect((await boss.call("vest_tokens", { ...terms, amount: "all" })).status).toBe("confirmed");
    await lock.age(address, DAY + 60n);
    expect(await boss.call("claim_vested", { address })).toMatchObject({ status: "confirmed", amount: "9.863" });
    expect((await boss.call("cancel_vesting", { address })).status).toBe("confirmed");
  });

  test("the examples run", async () => {
    const boss = await start(100n * ONE);
    const address = await lock.plant(mint, boss.wallet, boss.address, ONE, { cancelMode: 1 });
    await runExamples(boss, ["vest_tokens", "claim_vested", "cancel_vesting"], {
      [EXAMPLE.mint]: token,
      [EXAMPLE_ESCROW]: address,
    });
    expect(await node.tokens(boss.address, token)).toBe(88n * ONE);
  });
});
