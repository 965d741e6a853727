import { Authorized, Keypair, Lockup, PublicKey, StakeProgram } from "@solana/web3.js";
import { expect, test } from "vitest";
import { VALIDATOR } from "../../src/sandbox/genesis.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";

const node = await openNode("sandbox");

test.each([
  ["has ended", 1],
  ["is in force", 4e9],
])("part of a stake whose lock-up %s can be unstaked", async (_, until) => {
  const [{ call, wallet }, stake] = [await node.start(), Keypair.generate()];
  const [me, stakePubkey, lockup] = [
    wallet.publicKey,
    stake.publicKey,
    new Lockup(until, 0, new PublicKey(newAddress())),
  ];
  const create = StakeProgram.createAccount({
    fromPubkey: me,
    stakePubkey,
    lamports: 5e9,
    authorized: new Authorized(me, me),
    lockup,
  });
  const delegate = StakeProgram.delegate({
    stakePubkey,
    authorizedPubkey: me,
    votePubkey: new PublicKey(VALIDATOR.voteAccount),
  });
  await node.send([...create.instructions, ...delegate.instructions], [wallet, stake]);
  expect(await call("unstake_sol", { stakeAccount: String(stakePubkey), amount: "2" })).toMatchObject({
    status: "confirmed",
  });
  expect(await node.lamports(stakePubkey)).toBe(3n * SOL);
});
