import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInitializeAccount3Instruction, createMintToInstruction, TOKEN_2022_PROGRAM_ID } from "@solana/spl-token";
import { Keypair, PublicKey, SystemProgram } from "@solana/web3.js";
import { expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { createMint } from "../support/mints.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { runExamples, startPurser, tempFolder } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { expectShort } from "./support.ts";

const ORCA = "whirLbMiicVdio4qvUfM5KAg6Ct8VwpYzGff3uctyCc";
const RAYDIUM_AUTHORITY = "5Q544fKrFoe6tsEbD7S8EmxGTJYAKtTVhAW5Q5pge4j1";
const derived = (seed) => PublicKey.findProgramAddressSync([Buffer.from(seed)], new PublicKey(ORCA))[0].toBase58();

const node = await openNode("sandbox");
const folder = tempFolder();
const purser = await node.start({ PURSER_FILES_DIR: folder });
const issuer = node.newWallet();
const mint = await createMint(node, issuer);
const [ann, bob, pool, vault] = [newAddress(), newAddress(), derived("pool"), derived("vault")];
node.setAccount(pool, { lamports: 1e7, owner: ORCA, data: Buffer.alloc(8) });
const amounts = { [pool]: 40, [RAYDIUM_AUTHORITY]: 25, [ann]: 10, [bob]: 12, [vault]: 8, [newAddress()]: 0 };
for (const [owner, whole] of Object.entries(amounts)) await mint.give(owner, whole * 1e6);
const second = Keypair.generate();
const terms = { newAccountPubkey: second.publicKey, lamports: Number(await node.rent(165)), space: 165 };
await node.send(
  [
    SystemProgram.createAccount({ ...terms, fromPubkey: issuer.publicKey, programId: mint.program }),
    createInitializeAccount3Instruction(second.publicKey, mint.key, new PublicKey(ann)),
    createMintToInstruction(mint.key, second.publicKey, issuer.publicKey, 5e6),
  ],
  [issuer, second],
);

test("accounts are added up by owner, and pools and programs are marked", async () => {
  expect(await purser.call("get_token_holders", { token: mint.address })).toMatchObject({
    supply: "100",
    totalHolders: 5,
    complete: true,
    holders: [
      { owner: pool, amount: "40", percent: "40", kind: "pool", program: "Orca Whirlpools" },
      { owner: RAYDIUM_AUTHORITY, kind: "pool", program: "Raydium AMM" },
      { owner: ann, amount: "15", kind: "wallet" },
      { owner: bob, amount: "12", kind: "wallet" },
      { owner: vault, amount: "8", kind: "program" },
    ],
  });
  expect(await purser.refusal("get_token_holders", { token: "SOL" })).toMatch(/Give a token's mint/);
  await runExamples(purser, ["get_token_holders"], { [EXAMPLE.mint]: mint.address });
});

test("batch_transfer pays the snapshot, which has every wallet and no pool", async () => {
  const { note } = await purser.call("get_token_holders", { token: mint.address, limit: 1, file: "holders.csv" });
  expect(note).toContain("pools and programs (3)");
  expect(readFileSync(join(folder, "holders.csv"), "utf8")).toBe(`\ufeffaddress,amount\n${ann},15\n${bob},12\n`);
  const reward = await createMint(node, issuer);
  await reward.give(purser.address, 100e6);
  const payout = await purser.call("batch_transfer", { file: "holders.csv", token: reward.address });
  expect(payout.status).toBe("confirmed");
  expect([await node.tokens(ann, reward.key), await node.tokens(bob, reward.key)]).toEqual([15_000_000n, 12_000_000n]);
  expect(await purser.refusal("get_token_holders", { token: mint.address, file: "holders.csv" })).toMatch(/exists/);
});

test("where the node will not list them all, it gives the largest and says so", async () => {
  const wide = await createMint(node, issuer, { program: TOKEN_2022_PROGRAM_ID });
  for (let count = 1n; count <= 24n; count++) await wide.give(newAddress(), count * 123456789012345n);
  const all = await purser.raw("get_token_holders", { token: wide.address, limit: 100 });
  expect(all.structuredContent).toMatchObject({ complete: true, totalHolders: 24 });
  expectShort(all);

  const relay = await startRelay(node);
  const reader = await startPurser({ RPC_URL: relay.url });
  for (const answer of [
    { error: { code: -32010, message: "excluded from account secondary indexes" } },
    { result: [] },
  ]) {
    relay.fault = ({ method }) => (method === "getProgramAccounts" ? answer : undefined);
    const some = await reader.call("get_token_holders", { token: wide.address });
    expect(some).toMatchObject({ complete: false, totalHolders: 20, note: expect.stringContaining("largest") });
    expect(some.holders[0]).toEqual(all.structuredContent.holders[0]);
  }
});
