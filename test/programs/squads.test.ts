import { createApproveInstruction } from "@solana/spl-token";
import { AddressLookupTableAccount, AddressLookupTableProgram, PublicKey, SystemProgram } from "@solana/web3.js";
import * as squads from "@sqds/multisig";
import { beforeAll, describe, expect, test } from "vitest";
import { EXAMPLE_MULTISIG } from "../../src/actions/multisig/proposal-plan.ts";
import { defineWrite } from "../../src/index.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { newHome, runExamples } from "../support/purser.ts";
import { findProgram } from "./binary.ts";
import { builtElsewhere, makeMultisig, openSquadsNode } from "./squads-setup.ts";

const program = findProgram("Squads");
const CONFIRMED = { status: "confirmed" };
const ASKED = { status: "needs_approval" };
const pay = (from, to, lamports) =>
  SystemProgram.transfer({ fromPubkey: new PublicKey(from), toPubkey: new PublicKey(to), lamports });
const spent = async (purser, token = "SOL") =>
  Number((await purser.call("get_wallet")).limits.find((limit) => limit.token === token).spentToday);

describe.each(program ? NODES : [])("Squads on %s", (name) => {
  let node;
  beforeAll(async () => {
    node = await openSquadsNode(name, program);
  });
  const start = (options) => node.start({ PURSER_HOME: newHome(), RPC_URL: node.url }, options);

  /** Purser is one of two members, and the other is a plain client. */
  async function startAsMember(policy, options) {
    const [purser, other] = [await start(options), node.newWallet()];
    const squad = await makeMultisig(node, [other, purser.wallet], 2);
    if (policy) purser.setPolicy(policy);
    return { purser, other, ...squad };
  }

  test("two members pay from a vault in SOL and in a token, and each amount counts once", async () => {
    const [ann, bob, to] = [await start(), await start(), newAddress()];
    const members = { members: [ann.address, bob.address], threshold: 2 };
    expect((await ann.call("create_multisig", { ...members, dryRun: true })).vault).toBeUndefined();
    const { multisig, vault } = await ann.call("create_multisig", members);
    node.fund(vault);
    const mint = await createMint(node, node.newWallet());
    await mint.give(vault, 50_000_000n);
    const limits = { SOL: { perDay: "1.5" }, [mint.address]: { perDay: "10" } };
    for (const member of [ann, bob]) member.setPolicy({ limits, recipients: [to] });

    for (const [index, payment] of [
      { amount: "1" },
      { amount: "7.5", token: mint.address, memo: "Invoice 4" },
    ].entries()) {
      const place = { multisig, index: index + 1 };
      const proposed = await ann.call("propose_transfer", { multisig, to, ...payment });
      expect(proposed, proposed.message).toMatchObject({ ...CONFIRMED, ...place, vault });
      expect(await ann.call("vote_proposal", { ...place, vote: "approve" })).toMatchObject(CONFIRMED);
      expect(await ann.refusal("execute_proposal", place)).toContain("1 of 2 approvals");
      const [open] = (await bob.call("get_multisig", { address: multisig })).proposals;
      expect(open).toMatchObject({ status: "active", approved: [ann.address], would: expect.stringContaining(to) });
      expect(await bob.call("vote_proposal", { ...place, vote: "approve" })).toMatchObject(CONFIRMED);
      const executed = await ann.call("execute_proposal", place);
      expect(executed, executed.message).toMatchObject(CONFIRMED);
      expect(await ann.call("execute_proposal", place)).toMatchObject({ ...CONFIRMED, duplicate: true });
    }
    expect([await node.lamports(to), await node.tokens(to, mint.key)]).toEqual([SOL, 7_500_000n]);
    for (const member of [ann, bob]) {
      expect(await spent(member)).toBeCloseTo(1, 1);
      expect(await spent(member, mint.address)).toBe(7.5);
    }
    expect(await ann.call("propose_transfer", { multisig, to, amount: "0.6" })).toMatchObject(ASKED);
    expect(await ann.call("propose_transfer", { multisig, to: newAddress(), amount: "0.1" })).toMatchObject(ASKED);
  });

  test("another's proposal is judged on its amount when approved or executed, and not when rejected", async () => {
    const { purser, multisig, vault, proposeInstructions, approve } = await startAsMember({
      limits: { SOL: { perDay: "1" } },
    });
    const to = newAddress();
    const place = { multisig, index: await proposeInstructions([pay(vault, to, 2n * SOL)]) };
    expect(await purser.call("vote_proposal", { ...place, vote: "approve" })).toMatchObject(ASKED);
    const rejection = await purser.call("vote_proposal", { ...place, vote: "reject", dryRun: true });
    expect(rejection.warnings.join()).not.toContain("approval");

    await approve(place.index);
    await approve(place.index, purser.wallet);
    const asked = await purser.call("execute_proposal", place);
    expect(asked).toMatchObject(ASKED);
    await decideAsOwner(purser, asked.operationId);
    expect(await purser.call("execute_proposal", place)).toMatchObject(CONFIRMED);
    expect(await node.lamports(to)).toBe(2n * SOL);
  });

  test("a proposal is judged afresh once the policy has changed", async () => {
    const purser = await start();
    const { multisig } = await makeMultisig(node, [purser.wallet], 1);
    const payment = await purser.call("propose_transfer", { multisig, to: newAddress(), amount: "50" });
    const limit = await purser.call("propose_spending_limit", { multisig, amount: "50", period: "day" });
    purser.setPolicy({ limits: { SOL: { perOperation: "1" } } });
    const approve = ({ index }) => purser.call("vote_proposal", { multisig, index, vote: "approve" });
    expect([await approve(payment), await approve(limit)]).toMatchObject([ASKED, ASKED]);
  });

  test("what is no plain payment is put to the owner, even with no policy", async () => {
    const { purser, other, multisig, vault, proposeInstructions, proposeChanges, approve } = await startAsMember();
    const [stranger, vaultKey] = [new PublicKey(newAddress()), new PublicKey(vault)];
    const held = await (await createMint(node, other)).give(vault, 5n);
    const indexes = [
      await proposeInstructions([pay(vault, stranger, SOL), pay(purser.address, stranger, SOL)]),
      await proposeInstructions([pay(vault, stranger, 500n * SOL)]),
      await proposeInstructions([{ programId: stranger, keys: [], data: Buffer.alloc(1) }]),
      await proposeInstructions([createApproveInstruction(held, stranger, vaultKey, 5n)]),
      await proposeInstructions([SystemProgram.assign({ accountPubkey: vaultKey, programId: stranger })]),
      await proposeChanges([{ __kind: "RemoveMember", oldMember: purser.wallet.publicKey }]),
      await proposeChanges([{ __kind: "ChangeThreshold", newThreshold: 1 }]),
    ];
    for (const index of indexes)
      expect(await purser.call("vote_proposal", { multisig, index, vote: "approve" }), `${index}`).toMatchObject(ASKED);

    for (const index of [1, 7]) for (const member of [other, purser.wallet]) await approve(index, member);
    expect(await purser.refusal("execute_proposal", { multisig, index: 1 })).toContain("this wallet's own signature");
    const asked = await purser.call("execute_proposal", { multisig, index: 7 });
    expect(asked).toMatchObject({ ...ASKED, summary: expect.stringContaining("set the threshold to 1") });
    await decideAsOwner(purser, asked.operationId);
    expect(await purser.call("execute_proposal", { multisig, index: 7 })).toMatchObject(CONFIRMED);
    const { threshold, proposals } = await purser.call("get_multisig", { address: multisig });
    expect([threshold, proposals[1].status]).toEqual([1, "stale"]);
  });

  test("a proposal that cannot be simulated is still listed, and can be rejected", async () => {
    const { purser, multisig, proposeInstructions } = await startAsMember();
    const signer = () => ({ pubkey: new PublicKey(newAddress()), isSigner: true, isWritable: false });
    const calls = [
      { programId: purser.wallet.publicKey, keys: [] },
      { programId: SystemProgram.programId, keys: Array.from({ length: 14 }, signer) },
    ];
    for (const call of calls) {
      const place = { multisig, index: await proposeInstructions([{ ...call, data: Buffer.alloc(1) }]) };
      const read = await purser.call("get_multisig", { address: multisig });
      expect(read.proposals?.[0].would, JSON.stringify(read)).toContain("cannot be shown");
      expect(await purser.call("vote_proposal", { ...place, vote: "approve" })).toMatchObject(ASKED);
      expect(await purser.call("vote_proposal", { ...place, vote: "reject" })).toMatchObject(CONFIRMED);
    }
  });

  test("a proposal that names its recipient through a lookup table is read and carried out", async () => {
    const { purser, multisig, vault, proposeInstructions, approve } = await startAsMember();
    const [key, to] = [new PublicKey(newAddress()), new PublicKey(newAddress())];
    const header = Buffer.alloc(56).fill(255, 4, 12).fill(1, 0, 1);
    const data = Buffer.concat([header, to.toBuffer()]);
    node.setAccount(key, { lamports: SOL, owner: AddressLookupTableProgram.programId, data });
    const table = new AddressLookupTableAccount({ key, state: AddressLookupTableAccount.deserialize(data) });
    const place = { multisig, index: await proposeInstructions([pay(vault, to, SOL)], [table]) };
    await approve(place.index);
    expect((await purser.call("vote_proposal", { ...place, vote: "approve" })).summary).toContain(`1 SOL to ${to}`);
    expect(await purser.call("execute_proposal", place)).toMatchObject(CONFIRMED);
    expect(await node.lamports(to)).toBe(SOL);
  });

  test("a vote or a vault's payment is asked about when it comes from send_transaction or a plugin", async () => {
    let step;
    const face = { name: "act", title: "Act", description: "Acts.", toolset: "extras", input: {}, output: {} };
    const act = defineWrite({ ...face, plan: async () => ({ summary: "Act.", steps: [step], details: {} }) });
    const policy = { limits: { SOL: { perDay: "5" } } };
    const { purser, other, ...squad } = await startAsMember(policy, { extensions: { actions: [act] } });
    const to = newAddress();
    const vote = squad.approval(await squad.proposeInstructions([pay(squad.vault, to, 50n * SOL)]), purser.wallet);
    const use = await (await makeMultisig(node, [other], 1)).allow(purser.wallet.publicKey, Number(20n * SOL));
    for (const instruction of [vote, use(to, 10n * SOL)]) {
      expect(
        await purser.call("send_transaction", await builtElsewhere(node, purser.wallet, instruction)),
      ).toMatchObject(ASKED);
      step = { instructions: [instruction], intent: { recipients: [to] } };
      expect((await purser.call("act", { dryRun: true })).warnings.join()).toContain("owner's approval");
    }
    step.commitment = { terms: { program: `${squads.PROGRAM_ID}` } };
    expect(await purser.refusal("act", {})).toContain("commitment");
  });

  test("an allowance pays through the usual path, and a plain client with the key cannot take more", async () => {
    const [purser, owner, to] = [await start(), await start(), newAddress()];
    const { multisig, vault } = await purser.call("create_multisig", { members: [owner.address], threshold: 1 });
    node.fund(vault);
    const mint = await createMint(node, owner.wallet);
    await mint.give(vault, 50_000_000n);
    expect(await purser.refusal("spend_from_vault", { multisig, to, amount: "0.1" })).toContain("no allowance");
    for (const terms of [{ amount: "1" }, { amount: "20", token: mint.address, recipients: [to] }]) {
      const { index } = await owner.call("propose_spending_limit", {
        multisig,
        period: "day",
        spender: purser.address,
        ...terms,
      });
      await owner.call("vote_proposal", { multisig, index, vote: "approve" });
      expect(await owner.call("execute_proposal", { multisig, index })).toMatchObject(CONFIRMED);
    }
    purser.setPolicy({ limits: { SOL: { perOperation: "0.7" }, [mint.address]: { perDay: "15" } } });
    expect(await purser.call("spend_from_vault", { multisig, to, amount: "0.8" })).toMatchObject(ASKED);
    expect(await purser.call("spend_from_vault", { multisig, to, amount: "0.6" })).toMatchObject(CONFIRMED);
    const inToken = { multisig, to, amount: "12.5", token: mint.address };
    expect(await purser.call("spend_from_vault", inToken)).toMatchObject(CONFIRMED);
    expect(await purser.call("spend_from_vault", inToken)).toMatchObject({ duplicate: true });
    expect(await purser.call("spend_from_vault", { ...inToken, amount: "5" })).toMatchObject(ASKED);
    expect(await purser.refusal("spend_from_vault", { ...inToken, to: newAddress() })).toContain(`pays only ${to}`);
    expect([await node.lamports(to), await node.tokens(to, mint.key)]).toEqual([600_000_000n, 12_500_000n]);

    const ofSol = (await purser.call("get_wallet")).allowances.find(({ token }) => token === "SOL");
    expect(ofSol).toMatchObject({ multisig, amount: "1", period: "day", left: "0.4" });
    expect(await purser.refusal("spend_from_vault", { multisig, to, amount: "0.5" })).toContain(
      `0.4 SOL left of 1 SOL, and renews at ${ofSol.renewsAt}`,
    );
    const { positions } = await purser.call("get_portfolio");
    const position = positions.find(({ holdings }) => holdings[0].token === "SOL");
    expect(position).toMatchObject({ protocol: "Squads", kind: "allowance", holdings: [{ amount: "0.4" }] });

    const [multisigPda, member] = [new PublicKey(multisig), purser.wallet.publicKey];
    const terms = { multisigPda, member, spendingLimit: new PublicKey(position.address), vaultIndex: 0, decimals: 9 };
    const take = (amount) =>
      node.send(
        [squads.instructions.spendingLimitUse({ ...terms, amount, destination: new PublicKey(to) })],
        [purser.wallet],
      );
    await expect(take(400_000_001)).rejects.toThrow(/6026|0x178a/);
    await take(400_000_000);
    await expect(take(1)).rejects.toThrow(/6026|0x178a/);
    const actions = [{ __kind: "ChangeThreshold", newThreshold: 1 }];
    const takeOver = squads.instructions.configTransactionCreate({
      multisigPda,
      transactionIndex: 3n,
      creator: member,
      actions,
    });
    await expect(node.send([takeOver], [purser.wallet])).rejects.toThrow(/6005|0x1775/);
    expect(await node.lamports(vault)).toBe(99n * SOL);
  });

  test("a payment that renews the allowance counts in full", async () => {
    const [purser, to] = [await start(), newAddress()];
    const { multisig, allow } = await makeMultisig(node, [node.newWallet()], 1);
    const { address } = await allow(purser.wallet.publicKey, Number(SOL));
    const account = await node.account(address);
    const [stored] = squads.accounts.SpendingLimit.fromAccountInfo(account);
    const usedUp = { ...stored, remainingAmount: 0, lastReset: Number(stored.lastReset) - 90_000 };
    node.setAccount(address, { ...account, data: squads.accounts.SpendingLimit.fromArgs(usedUp).serialize()[0] });
    purser.setPolicy({ limits: { SOL: { perDay: "5" } } });
    expect(await purser.call("spend_from_vault", { multisig, to, amount: "0.3" })).toMatchObject(CONFIRMED);
    expect(await spent(purser)).toBeCloseTo(0.3, 3);
    expect((await purser.call("get_wallet")).allowances).toMatchObject([{ left: "0.7" }]);
  });

  test("the examples run, and a spending limit is asked about once where a policy applies", async () => {
    const purser = await start();
    const { multisig } = await makeMultisig(node, [purser.wallet], 1);
    const real = { [EXAMPLE_MULTISIG]: multisig };
    const names = ["create_multisig", "propose_transfer", "get_multisig", "vote_proposal", "execute_proposal"];
    await runExamples(purser, names, real);
    purser.setPolicy({ limits: { SOL: { perDay: "5" } } });
    const asked = await purser.call("propose_spending_limit", { multisig, amount: "1", period: "day" });
    expect(asked).toMatchObject(ASKED);
    await decideAsOwner(purser, asked.operationId);
    await runExamples(purser, ["propose_spending_limit"], real);
    expect(await purser.call("vote_proposal", { multisig, index: 2, vote: "approve" })).toMatchObject(CONFIRMED);
    expect(await purser.call("execute_proposal", { multisig, index: 2 })).toMatchObject(CONFIRMED);
    await runExamples(purser, ["spend_from_vault"], real);
  });
});
