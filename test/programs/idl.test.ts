import { PublicKey } from "@solana/web3.js";
import { expect, test } from "vitest";
import { publishAnchor } from "../idl/idls.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import * as lock from "../vesting/lock-client.ts";
import { findProgram } from "./binary.ts";
import { openLockNode } from "./lock-setup.ts";
import { PROGRAMS } from "./programs.js";

const binary = findProgram("Lock");

test.each(binary ? NODES : [])("on %s, Lock is called and read by its makers' IDL", async (name) => {
  const { node, plant } = await openLockNode(name, binary);
  const [purser, program, creator] = [await node.start(), PROGRAMS.Lock, node.newWallet()];
  await publishAnchor(node, program, lock.program.rawIdl);
  const mint = await createMint(node, creator);
  await mint.give(creator.publicKey, 2n ** 63n);
  await mint.give(purser.address, 0n);
  const escrow = await plant(mint, creator, purser.address, 2n ** 58n, { updateRecipientMode: 2 });
  expect((await purser.call("describe_program", { program })).instructions.map(({ name }) => name)).toContain(
    "claimV2",
  );

  const accounts = {
    escrow,
    tokenMint: mint.address,
    escrowToken: mint.accountOf(escrow),
    recipientToken: mint.accountOf(purser.address),
    tokenProgram: mint.program,
  };
  const claim = (units) => ({
    program,
    instruction: "claim_v2",
    accounts: JSON.stringify(accounts),
    args: `{"max_amount":${units}}`,
  });
  const limits = { SOL: { perDay: "1" }, [mint.address]: { perDay: "1" } };
  purser.setPolicy({ limits });
  const asked = await purser.call("call_program", claim("9007199254740993"));
  expect(asked.status).toBe("needs_approval");
  await decideAsOwner(purser, asked.operationId);
  expect((await purser.call("call_program", claim("9007199254740993"))).status).toBe("confirmed");
  purser.setPolicy({ limits, trustedPrograms: [program] });
  expect((await purser.call("call_program", claim(2))).status).toBe("confirmed");
  expect(await node.tokens(purser.address, mint.address)).toBe(9_007_199_254_740_995n);
  const give = {
    program,
    instruction: "updateVestingEscrowRecipient",
    accounts: JSON.stringify({ escrow }),
    args: JSON.stringify({ newRecipient: newAddress() }),
  };
  expect(await purser.call("call_program", give)).toMatchObject({
    status: "needs_approval",
    message: expect.stringContaining("over the limit"),
  });

  const params = { name: "Team", description: "", creatorEmail: "", recipientEmail: "" };
  const label = lock.program.methods
    .createVestingEscrowMetadata(params)
    .accountsPartial({ escrow: new PublicKey(escrow), creator: creator.publicKey, payer: creator.publicKey });
  const signature = await node.send([await label.instruction()], [creator]);
  expect((await purser.call("explain_transaction", { signature })).idlInstructions).toMatchObject([
    { name: "createVestingEscrowMetadata", args: JSON.stringify({ params }) },
  ]);
  const address = `${(await label.pubkeys()).escrowMetadata}`;
  expect((await purser.call("inspect_address", { address })).idlAccount).toEqual({
    name: "vestingEscrowMetadata",
    fields: JSON.stringify({ escrow, ...params }),
  });
});

test.runIf(binary)("an error that Purser has no words for is named by the IDL", async () => {
  const { node } = await openLockNode("sandbox", binary);
  const purser = await node.start();
  await publishAnchor(node, PROGRAMS.Lock, {
    ...lock.program.rawIdl,
    errors: [
      { code: 3012, name: "Missing", msg: "No\nsuch account" },
      { code: 3007, name: "Missing", msg: "No\nsuch account" },
    ],
  });
  const signature = await node.send(
    [await lock.redirect(newAddress(), purser.address, newAddress())],
    [purser.wallet],
    { mayFail: true },
  );
  expect(await purser.call("explain_transaction", { signature })).toMatchObject({
    status: "failed",
    idlError: "missing: No such account",
  });
});
