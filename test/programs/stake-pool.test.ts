import * as spl from "@solana/spl-token";
import { Keypair, SystemProgram, Transaction } from "@solana/web3.js";
import { beforeAll, describe, expect, test } from "vitest";
import { formatSol } from "../../src/core/amounts.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { newHome, runExamples } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { spentToday } from "../tokens/support.ts";
import { findProgram } from "./binary.ts";
import { PROGRAMS } from "./programs.js";
import { makePool } from "./stake-pool-setup.ts";

const program = findProgram("Stake Pool");
const CONFIRMED = { status: "confirmed" };
const ASKED = { status: "needs_approval" };
const lamportsOf = (sol) => BigInt(Math.round(Number(sol) * 1e9));

describe.each(program ? NODES : [])("liquid staking on %s", (name) => {
  let node;
  beforeAll(async () => {
    node = await openNode(name);
    program.deploy(node);
  });
  const start = (url = node.url) => node.start({ PURSER_HOME: newHome(), RPC_URL: url });

  test("SOL goes in and comes out to the lamport, and shows in the portfolio, history and statement", async () => {
    const { pool, mint, reserve } = await makePool(node, { depositBps: 20, withdrawalBps: 10, referralPercent: 50 });
    const purser = await start();
    const me = purser.address;
    const limits = { SOL: { perDay: "6" }, [mint]: { perDay: "5" } };
    purser.setPolicy({ limits, recipients: [newAddress()], overLimit: "refuse" });
    const [had, reserved] = [await node.lamports(me), await node.lamports(reserve)];

    const staked = await purser.call("liquid_stake", { pool, amount: "5" });
    const terms = { pool, to: mint, amount: "5", minReceived: "4.98501", received: "4.995", costPercent: 0.2 };
    expect(staked, staked.message).toMatchObject({ ...CONFIRMED, ...terms, expectedReceived: "4.995" });
    expect([await node.tokens(me, mint), await node.lamports(reserve)]).toEqual([4_995_000_000n, reserved + 5n * SOL]);
    const spent = had - (await node.lamports(me));
    expect(spent).toBe(5n * SOL + lamportsOf(staked.rent) + lamportsOf(staked.fee));
    expect(await spentToday(purser, "SOL")).toBe(formatSol(spent));
    expect(await purser.refusal("liquid_stake", { pool, amount: "1" })).toMatch(/^POLICY_REFUSED/);

    const position = { protocol: "Stake Pool", address: pool, holdings: [{ token: "SOL", amount: "4.995" }] };
    expect((await purser.call("get_portfolio")).positions).toMatchObject([{ ...position, kind: "liquid-stake" }]);
    expect(await purser.call("inspect_address", { address: pool })).toMatchObject({ kind: "stake-pool", token: mint });

    const unstaked = await purser.call("liquid_unstake", { pool: mint, amount: "2" });
    expect(unstaked, unstaked.message).toMatchObject({
      ...CONFIRMED,
      pool,
      received: "1.998",
      minReceived: "1.996002",
    });
    expect(await node.lamports(me)).toBe(had - spent + 1_998_000_000n - lamportsOf(unstaked.fee));
    expect([await node.tokens(me, mint), await spentToday(purser, mint)]).toEqual([2_995_000_000n, "2"]);

    const told = async ({ signature }) => (await purser.call("explain_transaction", { signature })).summary;
    expect(await told(staked)).toMatch(new RegExp(`taked in stake pool ${pool}, paid 5 SOL and received 4.995 of`));
    expect(await told(unstaked)).toMatch(/nstaked from stake pool .*, paid 2 of .* and received 1.998 SOL/);
    const statement = await purser.call("get_statement", { since: "2020-01-01", until: "2100-01-01", token: "SOL" });
    expect(statement).toMatchObject({
      positions: [{ address: pool, holdings: [{ amount: "2.995" }] }],
    });
    expect(statement.entries.filter(({ counterparty }) => counterparty === pool)).toMatchObject([
      { kind: "deposit", amount: "-5" },
      { kind: "withdrawal", amount: "1.998" },
    ]);
  });

  test("all of a Token-2022 pool's token comes out, from several accounts", async () => {
    const tokenProgram = spl.TOKEN_2022_PROGRAM_ID;
    const { pool, mint, accounts, accountOf } = await makePool(node, { tokenProgram });
    const purser = await start();
    await runExamples(purser, ["liquid_stake"], { JitoSOL: pool });
    const [other, me] = [Keypair.generate(), purser.wallet.publicKey];
    const size = { space: spl.ACCOUNT_SIZE, lamports: Number(await node.rent(spl.ACCOUNT_SIZE)) };
    const instructions = [
      SystemProgram.createAccount({
        fromPubkey: me,
        newAccountPubkey: other.publicKey,
        programId: tokenProgram,
        ...size,
      }),
      spl.createInitializeAccount3Instruction(other.publicKey, accounts.poolMint, me, tokenProgram),
      spl.createTransferInstruction(accountOf(me), other.publicKey, me, 3n * SOL, [], tokenProgram),
    ];
    await node.send(instructions, [purser.wallet, other]);
    const had = await node.lamports(me);
    await runExamples(purser, ["liquid_unstake"], { JitoSOL: pool });
    expect(await node.tokens(me, mint)).toBe(0n);
    expect((await node.lamports(me)) - had).toBeGreaterThan(5n * SOL - 100_000n);
    expect(await purser.refusal("liquid_unstake", { pool, amount: "1" })).toMatch(/^INSUFFICIENT_FUNDS/);
  });

  test("a stranger's pool is no way round recipients or buy, whoever builds the transaction", async () => {
    const [fair, greedy, trap] = [
      await makePool(node),
      await makePool(node, { depositBps: 10_000 }),
      await makePool(node, { withdrawalBps: 10_000 }),
    ];
    const purser = await start();
    const stake = ({ pool }) => purser.refusal("liquid_stake", { pool, amount: "1" });
    const policy = { limits: { SOL: { perDay: "50" } }, overLimit: "refuse" };
    for (const narrowing of [{ recipients: [newAddress()] }, { buy: ["SOL", "USDC"] }]) {
      purser.setPolicy({ ...policy, ...narrowing });
      expect(await stake(fair)).toMatch(new RegExp(`^POLICY_REFUSED.*buys.*${fair.mint}`));
    }
    purser.setPolicy(policy);
    expect(await stake(greedy)).toMatch(/^INVALID_INPUT.*nothing back/);
    expect(await stake(trap)).toMatch(/^POLICY_REFUSED.*100%/);
    const { value } = await node.rpc("getLatestBlockhash");
    const foreign = new Transaction({ feePayer: purser.wallet.publicKey, recentBlockhash: value.blockhash });
    const wire = foreign.add(...fair.deposit(purser.wallet, SOL)).serialize({ requireAllSignatures: false });
    expect(await purser.refusal("send_transaction", { transaction: wire.toString("base64") })).toMatch(
      new RegExp(`^POLICY_REFUSED.*${PROGRAMS["Stake Pool"]}`),
    );
    expect(await node.lamports(purser.address)).toBe(100n * SOL);
  });

  test("the least amount that the owner approved binds a new quote, and the chain enforces it", async () => {
    const { pool, mint, setDepositFee } = await makePool(node);
    const relay = await startRelay(node);
    const purser = await start(relay.url);
    purser.setPolicy({ limits: { SOL: { perOperation: "0.1" } } });
    async function approve(amount) {
      const asked = await purser.call("liquid_stake", { pool, amount });
      expect(asked).toMatchObject(ASKED);
      await decideAsOwner(purser, asked.operationId);
      return { pool, amount };
    }
    const first = await approve("1");
    await setDepositFee(5);
    expect(await purser.call("liquid_stake", first)).toMatchObject({ minReceived: "0.999", received: "0.9995" });

    const second = await approve("2");
    await setDepositFee(50);
    expect(await purser.refusal("liquid_stake", second)).toMatch(/^PRICE_MOVED.*under the 1.997001 that the owner/);

    const third = await approve("3");
    relay.fault = async ({ method }) => {
      if (method !== "sendTransaction") return;
      relay.fault = undefined;
      await setDepositFee(9000);
    };
    const had = await node.lamports(purser.address);
    expect(await purser.text("liquid_stake", third)).toContain("rate or fee moved past the least amount");
    expect(await node.tokens(purser.address, mint)).toBe(999_500_000n);
    expect(had - (await node.lamports(purser.address))).toBeLessThan(100_000n);
  });

  test("a reserve that is too small is refused with the amount that works", async () => {
    const { pool, mint, reserve, addValidator } = await makePool(node, { withdrawalBps: 30 });
    const purser = await start();
    await purser.call("liquid_stake", { pool, amount: "3" });
    while ((await node.lamports(reserve)) > 2n * SOL) await addValidator();
    const refusal = await purser.refusal("liquid_unstake", { pool, amount: "all" });
    const [, amount] = refusal.match(/^INSUFFICIENT_FUNDS.*reserve.*at most ([\d.]+),/);
    expect(await purser.call("liquid_unstake", { pool, amount })).toMatchObject(CONFIRMED);
    const { lamports, data } = await node.account(reserve);
    const rentReserve = data.readBigUInt64LE(4);
    expect(lamports - rentReserve).toBeLessThan(3n);
    expect(await node.tokens(purser.address, mint)).toBe(3n * SOL - lamportsOf(amount));
  });

  test.runIf(name === "surfpool")(
    "a fork copies the pool and its program, and leaves the original as it was",
    async () => {
      const { pool, mint, reserve } = await makePool(node);
      const [fork, had] = [await openNode("sandbox"), await node.lamports(reserve)];
      const mainnet = await startRelay(node, { cluster: "mainnet" });
      const purser = await fork.start({ PURSER_SANDBOX_FORK: "true", MAINNET_RPC_URL: mainnet.url });
      expect(await purser.call("liquid_stake", { pool, amount: "2" })).toMatchObject(CONFIRMED);
      expect(await fork.lamports(reserve)).toBe(had + 2n * SOL);
      expect(await purser.call("liquid_unstake", { pool, amount: "all" })).toMatchObject(CONFIRMED);
      expect([await fork.tokens(purser.address, mint), await node.lamports(reserve)]).toEqual([0n, had]);
    },
  );

  test.runIf(name === "sandbox")("the same program at Sanctum's address serves its pools", async () => {
    const sanctum = "SPMBzsVUuoHA4Jm6KunbsotaahvVikZs1JyTW6iJvbn";
    const { lamports, owner, data } = await node.account(PROGRAMS["Stake Pool"]);
    node.sandbox.setAccount(sanctum, { lamports, owner: `${owner}`, data, executable: true });
    const [{ pool, mint }, purser] = [await makePool(node, { program: sanctum }), await start()];
    purser.setPolicy({ limits: { SOL: { perDay: "3" }, [mint]: { perDay: "3" } } });
    expect(await purser.call("liquid_stake", { pool: mint, amount: "2" })).toMatchObject({ ...CONFIRMED, pool });
    expect(await purser.call("liquid_unstake", { pool, amount: "0.5" })).toMatchObject(CONFIRMED);
    expect(await node.tokens(purser.address, mint)).toBe(1_500_000_000n);
  });

  test("a pool that its operator must sign for says so", async () => {
    const { pool, restrict } = await makePool(node);
    const purser = await start();
    await restrict(2);
    expect((await purser.call("liquid_stake", { pool, amount: "1" })).warnings.join()).toContain("will not work");
    expect(await purser.refusal("liquid_unstake", { pool, amount: "1" })).toMatch(/^FORBIDDEN.*swap/);
    await restrict(1);
    expect(await purser.refusal("liquid_stake", { pool, amount: "2" })).toMatch(/^FORBIDDEN/);
    expect(await purser.refusal("liquid_stake", { pool: newAddress(), amount: "1" })).toMatch(/^NOT_FOUND/);
  });

  test("in a new epoch a small pool is updated in the same transaction, and a large one is refused", async () => {
    const [small, large] = [await makePool(node), await makePool(node)];
    const purser = await start();
    for (const [made, validators] of [
      [small, 6],
      [large, 7],
    ]) {
      await purser.call("liquid_stake", { pool: made.pool, amount: "19" });
      for (let count = 0; count < validators; count++) await made.addValidator();
    }
    await small.reward(5n * SOL);
    await node.advanceEpochs(1);
    expect(await purser.refusal("liquid_stake", { pool: large.pool, amount: "1" })).toMatch(/^UNSUPPORTED.*epoch/);

    const staked = await purser.call("liquid_stake", { pool: small.pool, amount: "1" });
    expect(staked, staked.message).toMatchObject({ ...CONFIRMED, received: staked.expectedReceived });
    // The reward made 20 tokens worth 25 SOL.
    expect(Number(staked.received)).toBeCloseTo(0.8, 4);
    expect(staked.warnings.join()).toContain("updates it first");
    expect((await purser.call("explain_transaction", { signature: staked.signature })).summary).toMatch(/taked in/);
    await node.advanceEpochs(1);
    const unstaked = await purser.call("liquid_unstake", { pool: small.pool, amount: "4" });
    expect(unstaked, unstaked.message).toMatchObject({ ...CONFIRMED, received: unstaked.expectedReceived });
    expect(Number(unstaked.received)).toBeCloseTo(5, 3);
    expect(`${(await small.state()).lastUpdateEpoch}`).toBe(`${(await node.rpc("getEpochInfo")).epoch}`);
    expect(await node.tokens(purser.address, small.mint)).toBe(15n * SOL + lamportsOf(staked.received));
  });
});
