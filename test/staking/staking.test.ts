import { Authorized, Keypair, Lockup, PublicKey, StakeProgram } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { EXAMPLE } from "../../src/actions/examples.ts";
import { formatSol } from "../../src/core/amounts.ts";
import { genesisAccounts, VALIDATOR } from "../../src/sandbox/genesis.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { decideAsOwner } from "../support/owner.ts";
import { runExamples } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import { spentToday, strictPolicy } from "../tokens/support.ts";

const validator = VALIDATOR.voteAccount;
const NEVER = 2n ** 64n - 1n;

describe.each(NODES)("staking on %s", async (name) => {
  const node = await openNode(name);
  const rent = await node.rent(200);
  if (name === "surfpool") node.setAccount(validator, new Map(genesisAccounts()).get(validator));
  const epochNow = async () => (await node.rpc("getEpochInfo")).epoch;

  async function readStake(address) {
    const { data, lamports } = await node.account(address);
    const [staker, withdrawer, voter] = [12, 44, 124].map((at) => String(new PublicKey(data.subarray(at, at + 32))));
    const [stake, activated, deactivated] = [156, 164, 172].map((at) => data.readBigUInt64LE(at));
    return { lamports, staker, withdrawer, voter, stake, activated, deactivated };
  }

  async function placeStake(staker, withdrawer, lockup = Lockup.default) {
    const [payer, keys] = [node.newWallet(), Keypair.generate()];
    const account = { fromPubkey: payer.publicKey, stakePubkey: keys.publicKey, lamports: Number(3n * SOL) };
    const authorized = new Authorized(new PublicKey(staker), new PublicKey(withdrawer));
    await node.send(StakeProgram.createAccount({ ...account, authorized, lockup }).instructions, [payer, keys]);
    return String(keys.publicKey);
  }

  test("from delegation to withdrawal across epochs, under limits and a recipients list", async () => {
    const purser = await node.start();
    const me = purser.address;
    purser.setPolicy(strictPolicy({ limits: { SOL: { perOperation: "9", perDay: "9" } } }));
    const listed = async () => (await purser.call("list_stakes")).stakes;
    const start = await epochNow();
    const staked = await purser.call("stake_sol", { amount: 8.2, validator });
    const { stakeAccount } = staked;
    expect(staked).toMatchObject({ status: "confirmed", rent: formatSol(rent), activeFromEpoch: Number(start) + 1 });
    expect(await readStake(stakeAccount)).toEqual({
      ...{ staker: me, withdrawer: me, voter: validator, activated: start, deactivated: NEVER },
      ...{ stake: 8_200_000_000n, lamports: 8_200_000_000n + rent },
    });
    expect(await listed()).toMatchObject([{ stakeAccount, state: "activating", staked: "8.2", validator }]);
    expect(await purser.call("stake_sol", { amount: "8.20", validator })).toMatchObject({
      duplicate: true,
      stakeAccount,
    });
    expect(await purser.refusal("stake_sol", { amount: "1", validator })).toMatch(/^POLICY_REFUSED.*9 a day/);

    await node.advanceEpochs(1);
    expect(await listed()).toMatchObject([{ state: "active", withdrawable: "0" }]);
    expect(await purser.refusal("withdraw_stake", { stakeAccount })).toMatch(/unstake_sol first/);
    const freeFromEpoch = Number(start) + 2;
    expect(await purser.call("unstake_sol", { stakeAccount, amount: "all" })).toMatchObject({ freeFromEpoch });
    expect((await readStake(stakeAccount)).deactivated).toBe(start + 1n);
    expect(await listed()).toMatchObject([{ state: "deactivating", freeFromEpoch }]);
    expect(await purser.refusal("withdraw_stake", { stakeAccount })).toMatch(`free in epoch ${freeFromEpoch}`);
    expect(await purser.refusal("unstake_sol", { stakeAccount, amount: "1" })).toMatch(/already unstaking/);

    await node.advanceEpochs(1);
    expect(await listed()).toMatchObject([{ state: "inactive", withdrawable: formatSol(8_200_000_000n + rent) }]);
    expect(await purser.refusal("withdraw_stake", { stakeAccount, amount: "8.2000001" })).toMatch(/rent of/);
    await purser.call("withdraw_stake", { stakeAccount, amount: "1.005" });
    expect(await node.lamports(stakeAccount)).toBe(7_195_000_000n + rent);
    expect(await purser.call("withdraw_stake", { stakeAccount })).toMatchObject({ remaining: "0" });
    expect([await node.account(stakeAccount), await listed()]).toEqual([null, []]);
    expect(await node.lamports(me)).toBe(100n * SOL - 20_000n);
    expect(await spentToday(purser, "SOL")).toBe(formatSol(8_200_020_000n + rent));
  });

  test("a part is unstaked into its own account, and counts only its rent", async () => {
    const purser = await node.start();
    const { stakeAccount } = await purser.call("stake_sol", { amount: "5", validator });
    await node.advanceEpochs(1);
    purser.setPolicy(strictPolicy({ limits: { SOL: { perOperation: "0.01" } } }));
    expect(await purser.refusal("unstake_sol", { stakeAccount })).toMatch(/amount: This argument is missing/);
    expect(await purser.refusal("unstake_sol", { stakeAccount, amount: "6" })).toMatch(/has 5 SOL staked/);
    const part = (await purser.call("unstake_sol", { stakeAccount, amount: "2" })).stakeAccount;
    expect(await readStake(stakeAccount)).toMatchObject({ stake: 3n * SOL, deactivated: NEVER });
    expect(await readStake(part)).toMatchObject({ stake: 2n * SOL, deactivated: await epochNow() });
    await node.advanceEpochs(1);
    const { amount } = await purser.call("withdraw_stake", { stakeAccount: part });
    expect([amount, await node.account(part)]).toEqual([formatSol(2n * SOL + rent), null]);
  });

  test("the account that the owner approves is the one that is made", async () => {
    const purser = await node.start();
    purser.setPolicy(strictPolicy({ overLimit: "ask" }));
    const { status, operationId, stakeAccount } = await purser.call("stake_sol", { amount: "all", validator });
    expect([status, await node.account(stakeAccount)]).toEqual(["needs_approval", null]);
    await decideAsOwner(purser, operationId);
    expect(await purser.call("stake_sol", { amount: "all", validator })).toMatchObject({
      status: "confirmed",
      stakeAccount,
    });
    expect((await readStake(stakeAccount)).stake).toBeGreaterThan(99_990_000_000n);

    // Stake that never began to earn is free at once, and "all" left enough for the fees.
    purser.setPolicy(strictPolicy({ limits: { SOL: { perOperation: "0.001" } } }));
    expect((await purser.call("unstake_sol", { stakeAccount, amount: "all" })).summary).toMatch(/free at once/);
    await purser.call("withdraw_stake", { stakeAccount });
    expect(await node.lamports(purser.address)).toBe(100n * SOL - 15_000n);
  });

  test("amounts past 2^53 lamports are exact", async () => {
    const purser = await node.start();
    const stakeAccount = await placeStake(purser.address, purser.address);
    node.setAccount(stakeAccount, { ...(await node.account(stakeAccount)), lamports: 2n ** 54n });
    await purser.call("withdraw_stake", { stakeAccount, amount: "9007199.254740993" });
    expect(await node.lamports(stakeAccount)).toBe(2n ** 53n - 1n);
  });

  test("lockups and others' roles are shown, and explain a refusal", async () => {
    const purser = await node.start();
    const [me, other, until] = [purser.address, newAddress(), Number(await epochNow()) + 50];
    const locked = await placeStake(me, me, new Lockup(0, until, new PublicKey(other)));
    const managed = await placeStake(me, other);
    const result = await purser.call("list_stakes");
    expect(result).toMatchObject({ totalStakes: 2, balance: "3", withdrawable: "0" });
    expect(result.stakes).toContainEqual(
      expect.objectContaining({ stakeAccount: locked, lockedUntil: `epoch ${until}` }),
    );
    expect(result.stakes).toContainEqual(expect.objectContaining({ stakeAccount: managed, withdrawer: other }));
    for (const [tool, input, cause] of [
      ["withdraw_stake", { stakeAccount: locked }, `lockup holds it until epoch ${until}`],
      ["withdraw_stake", { stakeAccount: managed }, `withdrawer of ${managed} is ${other}`],
      ["withdraw_stake", { stakeAccount: me }, "no stake account"],
      ["unstake_sol", { stakeAccount: managed, amount: "all" }, "Nothing is staked"],
      ["stake_sol", { amount: "100", validator }, "at most 99.99"],
      ["stake_sol", { amount: "1", validator: other }, "not a vote account"],
    ])
      expect(await purser.refusal(tool, input)).toMatch(cause);
    expect(await node.lamports(me)).toBe(100n * SOL);
  });

  test("their examples run", async () => {
    const purser = await node.start();
    await runExamples(purser, ["list_validators", "stake_sol", "list_stakes"]);
    const [{ stakeAccount }] = (await purser.call("list_stakes")).stakes;
    await runExamples(purser, ["unstake_sol", "withdraw_stake"], { [EXAMPLE.stakeAccount]: stakeAccount });
  });
});

describe("choosing a validator and an amount", async () => {
  const node = await openNode("sandbox");

  test("the sandbox lists its own, and names it when given its identity", async () => {
    const purser = await node.start();
    expect(await purser.call("list_validators")).toMatchObject({
      minimumStake: "1",
      validators: [{ voteAccount: validator, commissionPercent: 5 }],
    });
    expect(await purser.refusal("stake_sol", { amount: "1", validator: VALIDATOR.identity })).toMatch(validator);
  });

  // Surfpool reports a minimum of nothing, though its Stake program holds to 1 SOL.
  test("stake under the minimum is refused with the amounts that would work", async () => {
    const purser = await node.start();
    expect(await purser.refusal("stake_sol", { amount: "0.5", validator })).toMatch("at least 1 SOL");
    const { stakeAccount } = await purser.call("stake_sol", { amount: "5", validator });
    expect(await purser.refusal("unstake_sol", { stakeAccount, amount: "4.5" })).toMatch("Unstake 1 to 4 SOL");
  });

  test("they are ranked and filtered, and a poor choice draws warnings", async () => {
    const row = (commission, sol, credits, votePubkey = newAddress()) => ({
      ...{ votePubkey, nodePubkey: newAddress(), commission, activatedStake: sol * 1e9 },
      epochCredits: [
        [7, 50 + credits, 50],
        [8, 51 + credits, 50 + credits],
      ],
    });
    const [big, cheap, best] = [row(100, 600, 1000), row(0, 100, 500), row(5, 200, 1000)];
    const relay = await startRelay(node);
    const result = { current: [big, cheap, best], delinquent: [row(50, 100, 0, validator)] };
    relay.fault = ({ method }) => (method === "getVoteAccounts" ? { result } : undefined);
    const purser = await node.start({ RPC_URL: relay.url });
    const order = async (input) => (await purser.call("list_validators", input)).validators.map((v) => v.voteAccount);

    expect((await purser.call("list_validators", { limit: "1" })).validators).toEqual([
      { voteAccount: best.votePubkey, commissionPercent: 5, stake: "200", stakePercent: 20, credits: 1000 },
    ]);
    expect(await order({ sortBy: "stake" })).toEqual([big, best, cheap].map((v) => v.votePubkey));
    expect(await order({ sortBy: "commission", maxCommission: 5 })).toEqual([cheap, best].map((v) => v.votePubkey));
    const { warnings } = await purser.call("stake_sol", { amount: "1", validator, dryRun: true });
    expect(warnings.join(" ")).toMatch(/stopped voting.*keeps 50%/);
  });
});
