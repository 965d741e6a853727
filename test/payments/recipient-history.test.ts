import { base58 } from "@scure/base";
import {
  ACCOUNT_SIZE,
  createCloseAccountInstruction,
  createInitializeAccount3Instruction,
  createMintToInstruction,
  createTransferInstruction,
  getAssociatedTokenAddressSync,
  TOKEN_PROGRAM_ID,
} from "@solana/spl-token";
import { Keypair, PublicKey, SystemProgram } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { createMint } from "../support/mints.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";

function twinOf(known) {
  for (;;) {
    const twin = `${known.slice(0, 4)}${newAddress().slice(4, known.length - 4)}${known.slice(-4)}`;
    if (base58.decode(twin).length === 32 && PublicKey.isOnCurve(twin)) return twin;
  }
}

describe.each(NODES)("a token account that has been closed, on %s", async (name) => {
  const node = await openNode(name);
  const relay = await startRelay(node);
  const purser = await node.start({ RPC_URL: relay.url });
  const mint = await createMint(node, purser.wallet);
  await mint.give(purser.address, 100_000_000n);
  const token = mint.address;
  const source = getAssociatedTokenAddressSync(mint.key, purser.wallet.publicKey);
  const ways = {
    transfer: (to, amount) => ({ to, token, amount }),
    mint_tokens: (to, amount) => ({ to, token, amount }),
    batch_transfer: (to, amount) => ({ csv: `${to},${amount}`, token }),
  };

  /** One with a key of its own, as exchanges and older wallets make them. */
  async function openAccount(holder) {
    const account = Keypair.generate();
    const lamports = Number(await node.rent(ACCOUNT_SIZE));
    const created = { fromPubkey: holder.publicKey, newAccountPubkey: account.publicKey, programId: TOKEN_PROGRAM_ID };
    const initialize = createInitializeAccount3Instruction(account.publicKey, mint.key, holder.publicKey);
    await node.send(
      [SystemProgram.createAccount({ ...created, lamports, space: ACCOUNT_SIZE }), initialize],
      [holder, account],
    );
    return account.publicKey;
  }

  async function close(account, holder) {
    const held = await node.tokens(holder.publicKey, token);
    const emptied = createTransferInstruction(account, source, holder.publicKey, held);
    await node.send([emptied, createCloseAccountInstruction(account, holder.publicKey, holder.publicKey)], [holder]);
  }

  const namingOwner = (holder) => new RegExp(`^UNSAFE_RECIPIENT.*closed.*owner was ${holder.publicKey}`);

  test.each(Object.keys(ways))(
    "is refused by every tool once %s has paid it, from the journal alone",
    async (first) => {
      relay.fault = ({ method }) => (method === "getSignaturesForAddress" ? { status: 410 } : undefined);
      const holder = node.newWallet();
      const account = await openAccount(holder);
      expect(await purser.call(first, ways[first](String(account), "1"))).toMatchObject({ status: "confirmed" });
      await close(account, holder);
      for (const [tool, input] of Object.entries(ways))
        expect(await purser.refusal(tool, input(String(account), "2"))).toMatch(namingOwner(holder));
      expect(await node.tokens(account, token)).toBe(0n);
      relay.fault = undefined;
    },
  );

  test("is refused when another app paid it", async () => {
    const holder = node.newWallet();
    const account = await openAccount(holder);
    await node.send([createMintToInstruction(mint.key, account, purser.wallet.publicKey, 5n)], [purser.wallet]);
    await close(account, holder);
    const input = { ...ways.batch_transfer(String(account), "2"), dryRun: true };
    expect(await purser.refusal("batch_transfer", input)).toMatch(namingOwner(holder));
  });

  test("is not taken for a vault when it was an associated one", async () => {
    const holder = node.newWallet();
    await purser.call("transfer", ways.transfer(String(holder.publicKey), "1"));
    const account = getAssociatedTokenAddressSync(mint.key, holder.publicKey);
    await close(account, holder);
    for (const allowProgramOwner of [false, true]) {
      const input = { ...ways.transfer(String(account), "2"), allowProgramOwner };
      expect(await purser.refusal("transfer", input)).toMatch(namingOwner(holder));
    }
  });
});

describe("an address that another app has paid", async () => {
  const node = await openNode("sandbox");

  async function start() {
    const [relay, friend] = [await startRelay(node), newAddress()];
    const purser = await node.start({ RPC_URL: relay.url, PURSER_HOME: newHome() });
    const payOutside = (to, from = purser.wallet) =>
      node.send([SystemProgram.transfer({ fromPubkey: from.publicKey, toPubkey: to, lamports: SOL })], [from]);
    await payOutside(friend);
    return { ...purser, relay, friend, payOutside };
  }

  test("has its look-alikes warned of, in a list too, and is itself paid with no word", async () => {
    const { call, friend, payOutside, address } = await start();
    const [twin, stranger] = [twinOf(friend), node.newWallet()];
    await payOutside(address, stranger);
    const warning = expect.stringContaining(`${twin} resembles ${friend}`);
    expect((await call("batch_transfer", { csv: `${twin},2`, dryRun: true })).warnings).toContainEqual(warning);
    expect((await call("transfer", { to: twin, amount: "1" })).warnings).toEqual([warning]);
    for (const to of [friend, twinOf(String(stranger.publicKey))])
      expect((await call("transfer", { to, amount: "3" })).warnings).toEqual([]);
  });

  test("is learnt of within a payment's own two round trips, and not at all for a known payee", async () => {
    const { call, relay, friend, payOutside } = await start();
    await call("transfer", { to: friend, amount: "2" });
    const [other, reads] = [newAddress(), relay.count("getTransaction")];
    await payOutside(other);
    await call("transfer", { to: friend, amount: "3" });
    expect(relay.count("getTransaction")).toBe(reads);

    let warnings = [];
    const payTwin = async () => ({ warnings } = await call("transfer", { to: twinOf(other), amount: "1" }));
    expect(await relay.roundTrips(payTwin, "sendTransaction")).toBe(2);
    expect(warnings).toEqual([expect.stringContaining(`resembles ${other}`)]);
  });

  test.each(["getSignaturesForAddress", "getTransaction"])("a payment goes though %s hangs", async (hanging) => {
    const { call, relay } = await start();
    relay.fault = ({ method }) => (method === hanging ? "hang" : undefined);
    expect(await call("transfer", { to: newAddress(), amount: "1" })).toMatchObject({ status: "confirmed" });
    expect(relay.requests.filter(({ method }) => method === hanging).length).toBeGreaterThan(0);
  });
});
