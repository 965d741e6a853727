import * as client from "@solana/spl-stake-pool";
import * as spl from "@solana/spl-token";
import { Keypair, PublicKey } from "@solana/web3.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { depositSol, update, withdrawSol } from "../../src/tools/stake-pool/instructions.ts";
import { KNOWN_POOLS } from "../../src/tools/stake-pool/known-pools.ts";
import { asStakePool, MINT_OFFSET, validatorsIn } from "../../src/tools/stake-pool/layouts.ts";
import { quoteDeposit, quoteWithdrawal, unitsWithin } from "../../src/tools/stake-pool/quotes.ts";
import { PROGRAMS } from "../programs/programs.js";
import { createMint } from "../support/mints.ts";
import { newAddress, openNode, SOL } from "../support/nodes.ts";
import { startPrices } from "../support/prices.ts";
import { expectReplayed, readSteps, replay } from "./replay.ts";

const PROGRAM = PROGRAMS["Stake Pool"];
const SEEDED = { seed: 17, numRuns: 200 };
const steps = readSteps(new URL("pool-replays.json", import.meta.url));
const key = (address) => new PublicKey(address);

function recorded(address, { before } = steps[1]) {
  const [lamports, owner, data] = before[address].split(" ");
  return { address, lamports, owner, data: Buffer.from(data, "base64") };
}
const pool = asStakePool(recorded(steps[1].input.pool));

test.each(steps)("$tool in epoch $epoch does as the real program did", (step) => expectReplayed(step, PROGRAM));

test("a pool reads as the makers' client reads it, whichever optional fields it has", () => {
  const bytes = (length) => fc.uint8Array({ minLength: length, maxLength: length });
  const optional = (length, tags = [1]) =>
    fc.option(
      fc.tuple(fc.constantFrom(...tags), bytes(length)).map(([tag, rest]) => [tag, ...rest]),
      { nil: [0], freq: 2 },
    );
  const [future, maybeKey] = [optional(16, [1, 2]), optional(32)];
  const parts = [
    bytes(345),
    future,
    maybeKey,
    maybeKey,
    bytes(32),
    future,
    bytes(1),
    maybeKey,
    bytes(17),
    maybeKey,
    bytes(16),
    future,
    bytes(16),
  ];
  const fee = ({ numerator, denominator }) => ({ numerator: BigInt(numerator), denominator: BigInt(denominator) });
  const property = fc.property(...parts, (...drawn) => {
    const data = Buffer.from([1, ...drawn.flatMap((part) => [...part])]);
    const theirs = client.StakePoolLayout.decode(data);
    expect(asStakePool({ address: pool.address, owner: PROGRAM, data })).toMatchObject({
      manager: `${theirs.manager}`,
      staker: `${theirs.staker}`,
      validatorList: `${theirs.validatorList}`,
      reserve: `${theirs.reserveStake}`,
      mint: `${theirs.poolMint}`,
      feeAccount: `${theirs.managerFeeAccount}`,
      tokenProgram: `${theirs.tokenProgramId}`,
      totalLamports: BigInt(theirs.totalLamports),
      supply: BigInt(theirs.poolTokenSupply),
      updatedEpoch: BigInt(theirs.lastUpdateEpoch),
      depositAuthority: theirs.solDepositAuthority?.toBase58() ?? null,
      depositFee: fee(theirs.solDepositFee),
      referralPercent: theirs.solReferralFee,
      withdrawalAuthority: theirs.solWithdrawAuthority?.toBase58() ?? null,
      withdrawalFee: fee(theirs.solWithdrawalFee),
    });
    expect(data.subarray(MINT_OFFSET, MINT_OFFSET + 32)).toEqual(theirs.poolMint.toBuffer());
    expect(asStakePool({ address: pool.address, owner: PROGRAM, data: data.subarray(0, 400) })).toBeUndefined();
    expect(asStakePool({ address: pool.address, owner: newAddress(), data })).toBeUndefined();
  });
  fc.assert(property, { ...SEEDED, numRuns: 40 });
});

test("the instructions name the accounts that the makers' client does", () => {
  const holder = { wallet: newAddress(), account: newAddress() };
  const [wallet, account] = [key(holder.wallet), key(holder.account)];
  const derive = (...seeds) => PublicKey.findProgramAddressSync(seeds, key(PROGRAM))[0];
  const stakePool = key(pool.address);
  const accounts = {
    stakePool,
    withdrawAuthority: derive(stakePool.toBuffer(), Buffer.from("withdraw")),
    validatorList: key(pool.validatorList),
    reserveStake: key(pool.reserve),
    managerFeeAccount: key(pool.feeAccount),
    poolMint: key(pool.mint),
  };
  const { StakePoolInstruction: theirs } = client;
  const deposit = {
    fundingAccount: wallet,
    destinationPoolAccount: account,
    referralPoolAccount: account,
    lamports: 5,
  };
  const withdrawal = {
    sourceTransferAuthority: wallet,
    sourcePoolAccount: account,
    destinationSystemAccount: wallet,
    poolTokens: 5,
  };
  // The client lacks the forms with a minimum. They differ in their tag, and end with the minimum.
  for (const [ours, plain] of [
    [depositSol(pool, holder, 5n, 4n), theirs.depositSol({ ...accounts, ...deposit })],
    [withdrawSol(pool, holder, 5n, 4n), theirs.withdrawSol({ ...accounts, ...withdrawal })],
  ])
    expect([ours.keys, ours.data.subarray(1, 9), ours.data.readBigUInt64LE(9)]).toEqual([
      plain.keys,
      plain.data.subarray(1),
      4n,
    ]);

  const list = recorded(pool.validatorList);
  const [listed] = client.ValidatorListLayout.decode(list.data).validators;
  const seeds = [listed.voteAccountAddress.toBuffer(), stakePool.toBuffer()];
  const pair = [derive(...seeds), derive(Buffer.from("transient"), ...seeds, Buffer.alloc(8))];
  const terms = { validatorAndTransientStakePairs: pair, startIndex: 0, noMerge: false };
  expect(update(pool, validatorsIn(list))).toEqual([
    theirs.updateValidatorListBalance({ ...accounts, ...terms }),
    theirs.updateStakePoolBalance(accounts),
  ]);
});

test("no round trip gains, and the most that a reserve allows is within it", () => {
  const amount = fc.bigInt(1n, 10n ** 17n);
  const fee = fc.record({ numerator: fc.bigInt(0n, 997n), denominator: fc.constantFrom(0n, 997n, 10_000n) });
  const pools = fc.record({
    totalLamports: amount,
    supply: amount,
    depositFee: fee,
    withdrawalFee: fee,
    referralPercent: fc.nat(100),
  });
  const property = fc.property(pools, amount, (drawn, lamports) => {
    expect(quoteDeposit(drawn, lamports).worth).toBeLessThanOrEqual(lamports);
    expect(quoteWithdrawal(drawn, unitsWithin(drawn, lamports))).toBeLessThanOrEqual(lamports);
  });
  fc.assert(property, SEEDED);
});

test("a built-in symbol is held to its mint, and its position and its token are never both counted", async () => {
  const [jito, prices] = [KNOWN_POOLS[0], await startPrices()];
  const { node, relay, purser } = await replay(steps[0], PROGRAM, { cluster: "mainnet", ...prices.settings });
  const stake = { pool: "jitosol", amount: "1", dryRun: true };
  const account = recorded(pool.address);
  node.setAccount(jito.address, account);
  expect(await purser.refusal("liquid_stake", stake)).toMatch(/^UNEXPECTED_EFFECTS.*does not issue JitoSOL/);

  const mint = recorded(pool.mint);
  const [authority] = PublicKey.findProgramAddressSync(
    [key(jito.address).toBuffer(), Buffer.from("withdraw")],
    key(PROGRAM),
  );
  spl.MintLayout.encode({ ...spl.MintLayout.decode(mint.data), mintAuthority: authority }, mint.data);
  key(jito.mint).toBuffer().copy(account.data, MINT_OFFSET);
  const holding = recorded(spl.getAssociatedTokenAddressSync(key(pool.mint), purser.wallet.publicKey));
  spl.AccountLayout.encode(
    { ...spl.AccountLayout.decode(holding.data), mint: key(jito.mint), amount: 2n * SOL },
    holding.data,
  );
  node.setAccount(jito.address, account);
  node.setAccount(jito.mint, mint);
  node.setAccount(Keypair.generate().publicKey, holding);

  const unpriced = await purser.call("get_portfolio");
  expect(unpriced).toMatchObject({
    totalValueUsd: 10_200,
    unpricedHoldings: 0,
    positions: [{ address: jito.address, valueUsd: 200 }],
  });
  expect(unpriced.holdings[1]).toMatchObject({ token: jito.mint, valueUsd: null, note: "counted under positions" });
  prices.listed[jito.mint] = { usd: "99" };
  const fresh = await node.start({ RPC_URL: relay.url, ...prices.settings }, { wallet: purser.wallet });
  expect(await fresh.call("get_portfolio")).toMatchObject({
    totalValueUsd: 10_198,
    positions: [
      {
        holdings: [{ token: "SOL", amount: "2" }],
        valueUsd: null,
        note: expect.stringContaining("already in holdings"),
      },
    ],
  });
  expect(relay.requests.filter(({ params }) => params?.[0] === PROGRAM)).toEqual([]);
});

test("pools are listed only for a token that could have one, and once; a stranger's pool is not counted", async () => {
  const { node, relay, purser } = await replay(steps[1], PROGRAM);
  const listings = () => relay.requests.filter(({ params }) => [PROGRAM, PROGRAMS.Lend].includes(params?.[0])).length;
  const other = node.newWallet();
  await (await createMint(node, other)).give(other.publicKey, 1n);
  await purser.call("get_portfolio", { owner: `${other.publicKey}` });
  expect(listings()).toBe(0);
  await purser.call("get_portfolio");
  const { positions } = await purser.call("get_portfolio");
  expect(positions).toMatchObject([{ address: pool.address, note: expect.stringMatching(/^not counted.*manager/) }]);
  expect(listings()).toBe(1);
});

test("without the program the tools say how to get it, and an unknown symbol lists the known ones", async () => {
  const purser = await (await openNode("sandbox")).start();
  for (const tool of ["liquid_stake", "liquid_unstake"])
    expect(await purser.refusal(tool, { pool: "JitoSOL", amount: "1" })).toMatch(
      /^UNSUPPORTED.*PURSER_SANDBOX_FORK=true/,
    );
  expect(await purser.refusal("liquid_stake", { pool: "mSOL", amount: "1" })).toMatch(/^INVALID_INPUT.*JupSOL.*swap/);
});
