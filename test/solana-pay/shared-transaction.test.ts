import * as spl from "@solana/spl-token";
import { Keypair, PublicKey, SystemProgram } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { createMint } from "../support/mints.ts";
import { NODES, openNode, SOL } from "../support/nodes.ts";

const carrying = (instruction, { reference }) => {
  instruction.keys.push({ pubkey: new PublicKey(reference), isSigner: false, isWritable: false });
  return instruction;
};

describe.each(NODES)("requests that share a transaction, on %s", async (name) => {
  const node = await openNode(name);
  const [shop, buyer] = [await node.start(), node.newWallet()];
  const me = buyer.publicKey;
  const bills = (token, n) =>
    Promise.all(Array.from({ length: n }, () => shop.call("create_payment_request", { amount: "40", token })));
  const statuses = (all) => Promise.all(all.map(async ({ url }) => (await shop.call("check_payment", { url })).status));

  test("40 tokens settle one request of 40, not three", async () => {
    const mint = await createMint(node, buyer);
    const [from, till] = [await mint.give(me, 40_000_000n), await mint.give(shop.address, 0n)];
    const [all, spare] = [await bills(mint.address, 3), Keypair.generate()];
    const move = (a, b) => spl.createTransferCheckedInstruction(a, mint.key, b, me, 40_000_000n, 6);
    await node.send(
      [
        SystemProgram.createAccount({
          fromPubkey: me,
          newAccountPubkey: spare.publicKey,
          lamports: Number(await node.rent(165)),
          space: 165,
          programId: mint.program,
        }),
        spl.createInitializeAccount3Instruction(spare.publicKey, mint.key, me),
        carrying(move(from, spare.publicKey), all[0]),
        carrying(move(spare.publicKey, spare.publicKey), all[1]),
        carrying(move(spare.publicKey, till), all[2]),
        spl.createSetAuthorityInstruction(
          spare.publicKey,
          me,
          spl.AuthorityType.AccountOwner,
          new PublicKey(shop.address),
        ),
      ],
      [buyer, spare],
    );
    expect(await node.tokens(shop.address, mint.key)).toBe(40_000_000n);
    expect(await statuses(all)).toEqual(["unpaid", "unpaid", "paid"]);
  });

  test("a transfer fee leaves two requests in one transaction underpaid", async () => {
    const initialize = (key) => [spl.createInitializeTransferFeeConfigInstruction(key, null, null, 1000, SOL)];
    const mint = await createMint(node, buyer, { extensions: [spl.ExtensionType.TransferFeeConfig], initialize });
    const [from, till] = [await mint.give(me, 80_000_000n), await mint.give(shop.address, 0n)];
    const all = await bills(mint.address, 2);
    await node.send(
      all.map((bill) =>
        carrying(
          spl.createTransferCheckedInstruction(from, mint.key, till, me, 40_000_000n, 6, [], mint.program),
          bill,
        ),
      ),
      [buyer],
    );
    expect(await node.tokens(shop.address, mint.key)).toBe(72_000_000n);
    expect(await statuses(all)).toEqual(["underpaid", "underpaid"]);
  });
});
