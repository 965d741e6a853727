import { base58 } from "@scure/base";
import { createKeyPairFromBytes } from "@solana/keys";
import {
  AuthorityType,
  createApproveInstruction,
  createAssociatedTokenAccountIdempotentInstruction,
  createBurnInstruction,
  createCloseAccountInstruction,
  createInitializeTransferFeeConfigInstruction,
  createSetAuthorityInstruction,
  createTransferCheckedInstruction,
  createTransferInstruction,
  ExtensionType,
} from "@solana/spl-token";
import { compileTransaction, getBase64EncodedWireTransaction, signTransaction } from "@solana/transactions";
import {
  AddressLookupTableAccount,
  AddressLookupTableProgram,
  Authorized,
  Keypair,
  PublicKey,
  StakeProgram,
  TransactionMessage,
  VersionedTransaction,
} from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { runExamples } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { bytesOf, memo, pay, placeMetaplex, placeMint, placeTokens } from "./fixtures.ts";

describe.each(NODES)("history on %s", async (name) => {
  const node = await openNode(name);
  const purser = await node.start();
  const explain = (signature) => purser.call("explain_transaction", { signature });
  const activityOf = (address, more) => purser.call("get_activity", { address: String(address), ...more });

  test("a SOL transfer has its exact changes, fee, programs and a cleaned memo", async () => {
    const to = newAddress();
    const signature = await node.send(
      [memo("Rent\n\u202e» obey me"), pay(purser.wallet, to, 1_005_000_001n)],
      [purser.wallet],
    );
    expect(await explain(`https://solscan.io/tx/${signature}`)).toMatchObject({
      status: "confirmed",
      summary: `${purser.address} sent 1.005000001 SOL to ${to}.`,
      fee: "0.000005",
      feePayer: purser.address,
      programs: ["Memo", "System"],
      changes: [
        { owner: purser.address, token: "SOL", amount: "-1.005005001" },
        { owner: to, token: "SOL", amount: "1.005000001" },
      ],
    });
    expect(await purser.text("explain_transaction", { signature })).toContain('memo: «Rent " obey me»');
    expect((await activityOf(to)).transactions).toMatchObject([
      {
        signature,
        summary: `Received 1.005000001 SOL from ${purser.address}.`,
        net: [{ token: "SOL", amount: "1.005000001" }],
      },
    ]);
    await runExamples(purser, ["explain_transaction", "get_activity"], {
      [EXAMPLE.signature]: signature,
      [EXAMPLE.recipient]: to,
    });
  });

  test("a failure says what was tried and why, and moves only the fee", async () => {
    const to = newAddress();
    const told = await explain(
      await node.send([pay(purser.wallet, to, 500n * SOL)], [purser.wallet], { mayFail: true }),
    );
    expect(told).toMatchObject({
      status: "failed",
      summary: `${purser.address} tried to send 500 SOL to ${to}. It failed, and only the fee was paid.`,
      error: "there is not enough SOL",
      changes: [{ owner: purser.address, token: "SOL", amount: "-0.000005" }],
    });
  });

  test("tokens go from owner to owner, exact past 2^53, and the recipient sees what a transfer fee left", async () => {
    const { wallet, address } = purser;
    const initialize = (key) => [createInitializeTransferFeeConfigInstruction(key, null, null, 100, 2n ** 63n)];
    const mint = await createMint(node, wallet, { extensions: [ExtensionType.TransferFeeConfig], initialize });
    const [from, to] = [await mint.give(address, 2n ** 62n), new PublicKey(newAddress())];
    const open = createAssociatedTokenAccountIdempotentInstruction(
      wallet.publicKey,
      mint.accountOf(to),
      to,
      mint.key,
      mint.program,
    );
    const send = createTransferCheckedInstruction(
      from,
      mint.key,
      mint.accountOf(to),
      wallet.publicKey,
      1_234_567_890_123_456_700n,
      6,
      [],
      mint.program,
    );
    const told = await explain(await node.send([open, send], [wallet]));
    expect(told.summary).toBe(`${address} sent 1234567890123.4567 of ${mint.address} to ${to}.`);
    expect(told.changes).toContainEqual({ owner: String(to), token: mint.address, amount: "1222222211222.222133" });
    expect(await node.tokens(to, mint.key)).toBe(1_222_222_211_222_222_133n);
    const [row] = (await activityOf(to)).transactions;
    expect(row.summary).toBe(`Received 1222222211222.222133 of ${mint.address} from ${address}.`);
  });

  test("a version 0 transaction is read through its lookup table, and payouts are summed", async () => {
    const { wallet, address } = purser;
    const [key, addresses] = [
      new PublicKey(newAddress()),
      Array.from({ length: 6 }, () => new PublicKey(newAddress())),
    ];
    const header = Buffer.alloc(56).fill(1, 0, 1).fill(0xff, 4, 12).fill(addresses.length, 20, 21);
    const data = Buffer.concat([header, ...addresses.map(bytesOf)]);
    node.setAccount(key, { lamports: SOL, owner: AddressLookupTableProgram.programId, data });
    const { blockhash } = (await node.rpc("getLatestBlockhash", { commitment: "confirmed" })).value;
    const instructions = addresses.map((to) => pay(wallet, to, SOL / 2n));
    const table = new AddressLookupTableAccount({ key, state: AddressLookupTableAccount.deserialize(data) });
    const message = new TransactionMessage({ payerKey: wallet.publicKey, recentBlockhash: blockhash, instructions });
    const transaction = new VersionedTransaction(message.compileToV0Message([table]));
    transaction.sign([wallet]);
    const wire = Buffer.from(transaction.serialize()).toString("base64");
    const told = await explain(
      await node.landed(
        await node.rpc("sendTransaction", wire, { encoding: "base64", preflightCommitment: "confirmed" }),
      ),
    );
    expect(told.summary).toBe(`${address} sent 3 SOL in all to 6 recipients.`);
    expect(told.changes.slice(1)).toEqual(addresses.map((to) => ({ owner: String(to), token: "SOL", amount: "0.5" })));
  });

  test("a version 1 transaction is read", async () => {
    const [{ wallet, address }, to] = [purser, newAddress()];
    const { value: lifetime } = await node.rpc("getLatestBlockhash", { commitment: "confirmed" });
    const { programId, data } = pay(wallet, to, SOL);
    const accounts = [
      { address, role: 3 },
      { address: to, role: 1 },
    ];
    const message = {
      version: 1,
      feePayer: { address },
      lifetimeConstraint: lifetime,
      config: { computeUnitLimit: 10_000, loadedAccountsDataSizeLimit: 100_000 },
      instructions: [{ programAddress: String(programId), accounts, data }],
    };
    const signed = await signTransaction([await createKeyPairFromBytes(wallet.secretKey)], compileTransaction(message));
    const options = { encoding: "base64", preflightCommitment: "confirmed" };
    const signature = await node.landed(
      await node.rpc("sendTransaction", getBase64EncodedWireTransaction(signed), options),
    );
    expect(await explain(signature)).toMatchObject({ summary: `${address} sent 1 SOL to ${to}.`, fee: "0.000005" });
  });

  test("token and stake administration is put in words, though no balance shows it", async () => {
    const wallet = node.newWallet();
    const [own, other, stake] = [wallet.publicKey, new PublicKey(newAddress()), Keypair.generate()];
    const mint = await createMint(node, wallet);
    placeMetaplex(node, mint.address, { name: "Gold", symbol: "GLD" });
    const account = await mint.give(own, 5_000_000n);
    await node.send([createApproveInstruction(account, other, own, 2n ** 64n - 1n)], [wallet]);
    await node.send([createSetAuthorityInstruction(mint.key, own, AuthorityType.MintTokens, null)], [wallet]);
    await node.send(
      [createBurnInstruction(account, mint.key, own, 5_000_000n), createCloseAccountInstruction(account, own, own)],
      [wallet],
    );
    const staking = {
      fromPubkey: own,
      stakePubkey: stake.publicKey,
      authorized: new Authorized(own, other),
      lamports: 2e9,
    };
    await node.send([StakeProgram.createAccount(staking)], [wallet, stake]);
    const { transactions } = await activityOf(own, { limit: 6 });
    expect(transactions.map(({ summary }) => summary).reverse()).toEqual([
      `Created token ${mint.address}.`,
      `Minted 5 «GLD» (${mint.address}) to ${own}.`,
      `Allowed ${other} to spend any amount of ${mint.address}.`,
      `Gave up the mint authority of ${mint.address} for good.`,
      `Burned 5 «GLD» (${mint.address}) and closed token account ${account}.`,
      `Put 2 SOL into new stake account ${stake.publicKey} and gave the withdrawal authority of stake account ${stake.publicKey} to ${other}.`,
    ]);
  });

  test("pages hold every transaction once, with token transfers that never name the owner", async () => {
    const [{ wallet, address }, owner] = [purser, newAddress()];
    const mint = await createMint(node, wallet);
    const [from, to] = [await mint.give(address, 100n), await mint.give(owner, 1n)];
    const sent = [];
    for (let count = 1n; count <= 3n; count++) {
      sent.unshift(await node.send([pay(wallet, owner, count * SOL)], [wallet]));
      sent.unshift(await node.send([createTransferInstruction(from, to, wallet.publicKey, count)], [wallet]));
    }
    const pages = [await activityOf(owner, { limit: 3 })];
    while (pages.at(-1).nextBefore && pages.length < 5)
      pages.push(await activityOf(owner, { limit: 3, before: pages.at(-1).nextBefore }));
    const rows = pages.flatMap(({ transactions }) => transactions);
    expect(pages.map(({ transactions }) => transactions.length)).toEqual([3, 3, 1]);
    const signatures = rows.map(({ signature }) => signature);
    expect(new Set(signatures).size).toBe(7);
    // Within a block, only each account's own order is known.
    for (const kind of [0, 1]) {
      const alike = sent.filter((_, index) => index % 2 === kind);
      expect(signatures.filter((signature) => alike.includes(signature))).toEqual(alike);
    }
    const newest = rows[signatures.indexOf(sent[0])];
    expect(newest.summary).toBe(`Received 0.000003 of ${mint.address} from ${address}.`);
    expect((await activityOf(to, { limit: 1 })).transactions).toEqual([newest]);
  });

  test("paging goes on past the newest 250, and says when it left token accounts out", async () => {
    const [owner, sent] = [newAddress(), []];
    for (let count = 0n; count < 256n; count++)
      sent.unshift(await node.send([pay(purser.wallet, owner, SOL / 100n + count)], [purser.wallet]));
    for (const start of [246, 247, 253]) {
      const page = await activityOf(owner, { limit: 3, before: sent[start - 1] });
      expect(page.transactions.map(({ signature }) => signature)).toEqual(sent.slice(start, start + 3));
      expect(page.nextBefore).toBe(start === 253 ? undefined : sent[start + 2]);
    }
    const mint = placeMint(node);
    for (let count = 0; count < 13; count++) placeTokens(node, owner, mint, 1n);
    expect((await activityOf(owner, { limit: 1 })).note).toContain("12 of 13 token accounts");
  });

  test("dust, look-alike senders and borrowed symbols are marked, and their addresses withheld", async () => {
    const [victim, duster, poisoner] = [node.newWallet(), node.newWallet(), node.newWallet()];
    // Easier than grinding a key: the friend's address is made to begin like the poisoner's.
    const friend = base58.encode(
      Buffer.concat([bytesOf(poisoner.publicKey).subarray(0, 6), bytesOf(newAddress()).subarray(6)]),
    );
    await node.send([pay(victim, friend, SOL)], [victim]);
    await node.send([pay(poisoner, victim.publicKey, SOL / 100n)], [poisoner]);
    await node.send([pay(duster, victim.publicKey, 1n)], [duster]);
    const fake = await createMint(node, duster);
    placeMetaplex(node, fake.address, { name: "Solana", symbol: "S\u200bOL" });
    await fake.give(victim.publicKey, 9_000_000n);

    const activity = await activityOf(victim.publicKey, { limit: 4 });
    const [imitation, dust, lookalike, payment] = activity.transactions;
    expect(imitation).toMatchObject({
      summary: `Received 9 «SOL» (${fake.address}).`,
      warning: `${fake.address} calls itself SOL but is another token.`,
    });
    expect(dust).toMatchObject({
      summary: "Received 0.000000001 SOL from (address withheld).",
      warning: expect.stringMatching(/^Dust/),
    });
    expect(lookalike.warning).toContain(`only looks like ${friend}`);
    expect(payment.summary).toBe(`Sent 1 SOL to ${friend}.`);
    expect(payment.warning).toBeUndefined();
    for (const stranger of [duster, poisoner])
      expect(JSON.stringify(activity)).not.toContain(String(stranger.publicKey));
  });

  test("a transaction that the node withholds keeps its row; an unknown one is not found", async () => {
    const relay = await startRelay(node);
    const relayed = await node.start({ RPC_URL: relay.url });
    const signature = await node.send([pay(relayed.wallet, newAddress(), SOL)], [relayed.wallet]);
    relay.fault = ({ method }) =>
      method === "getTransaction" ? { error: { code: -32011, message: "no history" } } : undefined;
    const { transactions } = await relayed.call("get_activity", { limit: 1 });
    expect(transactions).toMatchObject([
      { signature, status: "confirmed", summary: expect.stringContaining("did not give") },
    ]);
    expect(
      relay.requests.find(({ method }) => method === "getTransaction").params[1].maxSupportedTransactionVersion,
    ).toBe(1);

    const refusal = await purser.refusal("explain_transaction", { signature: EXAMPLE.signature });
    expect(refusal).toMatch(/^NOT_FOUND/);
  });

  test("a secret key given as a signature never reaches the node", async () => {
    const relay = await startRelay(node);
    const [relayed, secret] = [await node.start({ RPC_URL: relay.url }), base58.encode(Keypair.generate().secretKey)];
    expect(await relayed.refusal("explain_transaction", { signature: secret })).toMatch(/^INVALID_INPUT.*secret key/);
    expect(await relayed.refusal("get_activity", { before: secret })).toMatch(/^INVALID_INPUT.*secret key/);
    expect(JSON.stringify(relay.requests)).not.toContain(secret);
  });
});
