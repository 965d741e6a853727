import * as sdk from "@meteora-ag/cp-amm-sdk";
import { PublicKey } from "@solana/web3.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { tagOf } from "../../src/chain/anchor.ts";
import { TOKEN_2022_PROGRAM, TOKEN_PROGRAM } from "../../src/core/programs.ts";
import * as addresses from "../../src/tools/meteora/addresses.ts";
import { amountsOf, FULL_RANGE, feesOf, liquidityFor, openingCurve } from "../../src/tools/meteora/curve.ts";
import * as ours from "../../src/tools/meteora/instructions.ts";
import { asPool, asPosition, METEORA_PROGRAM } from "../../src/tools/meteora/layouts.ts";
import { meteora } from "../../src/tools/meteora/protocol.ts";
import { swapOutput } from "../../src/tools/meteora/quote.ts";
import { tradingFee } from "../../src/tools/meteora/trading-fee.ts";
import { associatedAddress } from "../../src/tools/token/token-accounts.ts";
import { newAddress } from "../support/nodes.ts";
import { bn, coder, idl, methods } from "./makers.ts";

const RUNS = { seed: 17, numRuns: 300 };
const key = (address) => new PublicKey(address);
/** Of any size up to `bits`, small ones as often as large. */
const sized = (least, bits) =>
  fc.integer({ min: least, max: bits }).chain((size) => fc.bigInt(1n << BigInt(size - 1), (1n << BigInt(size)) - 1n));
const u256 = fc.bigInt(0n, 2n ** 256n - 1n);
const inBytes = (value) => bn(value).toArray("le", 32);

/** An account that the makers' layout writes: zeros, but for what `fill` sets. */
function written(name, fill) {
  const state = coder.accounts.decodeUnchecked(name, Buffer.alloc(1200));
  fill(state);
  const data = Buffer.alloc(1200);
  tagOf(`account:${name[0].toUpperCase()}${name.slice(1)}`).copy(data);
  coder.accounts.accountLayouts.get(name).layout.encode(state, data, 8);
  return [coder.accounts.decode(name, data), { address: "", owner: METEORA_PROGRAM, data }];
}

const baseFees = fc
  .record({
    baseFeeMode: fc.integer({ min: 0, max: 4 }),
    cliff: fc.integer({ min: 100_000, max: 990_000_000 }),
    numberOfPeriod: fc.integer({ min: 1, max: 300 }),
    span: fc.integer({ min: 0, max: 200 }),
    step: fc.integer({ min: 1, max: 500 }),
  })
  .map(({ baseFeeMode, cliff, numberOfPeriod, span, step }) => {
    const reductionFactor = bn(baseFeeMode % 3 === 0 ? Math.floor(cliff / 400) : step);
    const [name, terms] = [
      ["TimeScheduler", { periodFrequency: bn(span) }],
      ["RateLimiter", { feeIncrementBps: step, maxLimiterDuration: span + 1, maxFeeBps: 9900, referenceAmount: bn(9) }],
      ["MarketCapScheduler", { sqrtPriceStepBps: step, schedulerExpirationDuration: span * 20 }],
    ][Math.sign(baseFeeMode - 2) + 1];
    const fields = { cliffFeeNumerator: bn(cliff), baseFeeMode, padding: [0, 0, 0, 0, 0], numberOfPeriod };
    return [...coder.types.encode(`podAlignedFee${name}`, { ...fields, reductionFactor, ...terms })];
  });

/** A pool of any kind, as the makers read it and as Purser does. */
const pools = fc
  .record({
    sqrtPrice: sized(40, 88),
    liquidity: sized(70, 110),
    reserves: fc.tuple(sized(1, 60), sized(1, 60)),
    isNarrow: fc.boolean(),
    openedAt: fc.integer({ min: 50, max: 150 }),
    collectFeeMode: fc.integer({ min: 0, max: 2 }),
    feeVersion: fc.integer({ min: 0, max: 1 }),
    baseFee: baseFees,
    volatility: fc.option(fc.integer({ min: 0, max: 14_460_000 })),
    fees: fc.tuple(u256, u256),
  })
  .map(({ sqrtPrice, liquidity, reserves, isNarrow, openedAt, baseFee, volatility, fees, ...flags }) => {
    const [theirs, account] = written("pool", (pool) => {
      Object.assign(pool, flags, {
        sqrtPrice: bn(sqrtPrice),
        liquidity: bn(liquidity),
        sqrtMinPrice: isNarrow ? bn(sqrtPrice / 2n) : sdk.MIN_SQRT_PRICE,
        sqrtMaxPrice: isNarrow ? bn(sqrtPrice * 3n) : sdk.MAX_SQRT_PRICE,
        tokenAAmount: bn(reserves[0]),
        tokenBAmount: bn(reserves[1]),
        feeAPerLiquidity: inBytes(fees[0]),
        feeBPerLiquidity: inBytes(fees[1]),
      });
      pool.poolFees.baseFee.baseFeeInfo.data = baseFee;
      pool.poolFees.initSqrtPrice = bn((sqrtPrice * BigInt(openedAt)) / 100n);
      const dynamic = {
        initialized: 1,
        binStep: 1,
        variableFeeControl: 956,
        volatilityAccumulator: bn(volatility ?? 0),
      };
      if (volatility !== null) Object.assign(pool.poolFees.dynamicFee, dynamic);
    });
    return [theirs, asPool(account)];
  });

test("a swap gives what the makers' client quotes, in every kind of pool", () => {
  let quoted = 0;
  const holds = ([theirs, pool], sellsA, amount, age) => {
    const [direction, fee] = [sellsA ? 0 : 1, tradingFee(pool, sellsA, age)];
    if (fee === undefined) return expect([pool.baseFee.mode, sellsA]).toEqual([sdk.BaseFeeMode.RateLimiter, false]);
    const mode = sdk.getFeeMode(theirs.collectFeeMode, direction, false);
    const quote = () => sdk.getSwapResultFromExactInput(theirs, bn(amount), mode, direction, bn(age));
    const output = swapOutput(pool, sellsA, amount, fee);
    if (output === undefined) return expect(quote).toThrow(sdk.PriceRangeViolationError);
    expect(`${output}`).toBe(`${quote().outputAmount}`);
    if (output > 0n) quoted++;
  };
  const property = fc.property(
    pools,
    fc.boolean(),
    sized(1, 50),
    fc.bigInt(0n, 3000n),
    (...drawn) => void holds(...drawn),
  );
  fc.assert(property, RUNS);
  expect(quoted).toBeGreaterThan(RUNS.numRuns / 4);
});

test("liquidity, its amounts and its fees are the makers' client's", () => {
  const holds = ([theirs, pool], liquidity, amount, earned) => {
    const handler = sdk.getLiquidityHandler(theirs);
    for (const [way, rounding] of [
      ["in", sdk.Rounding.Up],
      ["out", sdk.Rounding.Down],
    ]) {
      const amounts = handler.getAmountsForModifyLiquidity(bn(liquidity), rounding);
      expect(amountsOf(pool, liquidity, way).map(String)).toEqual(amounts.map(String));
    }
    const { sqrtMinPrice, sqrtPrice, sqrtMaxPrice, collectFeeMode: mode, tokenAAmount, tokenBAmount } = theirs;
    const paidFor = [
      sdk.getLiquidityDeltaFromAmountA(bn(amount), sqrtPrice, sqrtMaxPrice, mode, tokenAAmount, theirs.liquidity),
      sdk.getLiquidityDeltaFromAmountB(bn(amount), sqrtMinPrice, sqrtPrice, mode, tokenBAmount, theirs.liquidity),
    ];
    expect([0, 1].map((side) => `${liquidityFor(pool, side, amount)}`)).toEqual(paidFor.map(String));

    const [position, account] = written("position", (state) =>
      Object.assign(state, {
        unlockedLiquidity: bn(liquidity),
        vestedLiquidity: bn(liquidity / 3n),
        permanentLockedLiquidity: bn(liquidity / 7n),
        feeAPending: bn(amount),
        feeAPerTokenCheckpoint: inBytes(BigInt.asUintN(256, pool.feeAPerLiquidity - earned)),
        feeBPerTokenCheckpoint: inBytes(BigInt.asUintN(256, pool.feeBPerLiquidity - earned * 5n)),
      }),
    );
    const { feeTokenA, feeTokenB } = sdk.getUnClaimLpFee(theirs, position, bn(0));
    expect(feesOf(pool, asPosition(account)).map(String)).toEqual([`${feeTokenA}`, `${feeTokenB}`]);
  };
  fc.assert(fc.property(pools, sized(1, 110), sized(1, 63), sized(1, 100), holds), { ...RUNS, numRuns: 100 });
});

test("a pool opens with exactly the amounts given, as the makers' client counts them", () => {
  const holds = (a, b) => {
    const { sqrtPrice, liquidity } = openingCurve([a, b]);
    const range = [sdk.MIN_SQRT_PRICE, sdk.MAX_SQRT_PRICE];
    const { tokenAAmount, tokenBAmount } = sdk.getInitialPoolInformation(0, ...range, bn(sqrtPrice), bn(liquidity));
    expect([`${tokenAAmount}`, `${tokenBAmount}`]).toEqual([`${a}`, `${b}`]);
  };
  fc.assert(fc.property(sized(1, 61), sized(1, 61), holds), RUNS);
  expect(openingCurve([0n, 5n])).toBeUndefined();
  expect(openingCurve([2n ** 64n - 1n, 2n ** 64n - 1n])).toBeUndefined();
});

test("a pool's flags and addresses are read from where the makers put them", () => {
  const [tokenAMint, tokenBMint] = [key(newAddress()), key(newAddress())];
  const [, account] = written("pool", (pool) => {
    Object.assign(pool, { tokenAMint, tokenBMint, poolStatus: 2, activationType: 3, activationPoint: bn(4) });
    pool.permanentLockLiquidity = bn(5);
    [pool.rewardInfos[0].initialized, pool.rewardInfos[1].initialized] = [6, 7];
  });
  expect(asPool(account)).toMatchObject({
    ...{ mintA: `${tokenAMint}`, mintB: `${tokenBMint}`, isDisabled: 2, countsSeconds: 3, activationPoint: 4n },
    ...{ lockedLiquidity: 5n, hasFirstReward: 6, hasSecondReward: 7 },
  });
  expect([asPool({ ...account, owner: TOKEN_PROGRAM }), asPosition(account)]).toEqual([undefined, undefined]);
  const pool = `${sdk.deriveCustomizablePoolAddress(tokenAMint, tokenBMint)}`;
  expect(addresses.poolAddress(`${tokenAMint}`, `${tokenBMint}`)).toBe(pool);
  expect(addresses.poolAddress(`${tokenBMint}`, `${tokenAMint}`)).toBe(pool);
});

test("each instruction is the makers' client's, and history finds its pool and its signer", async () => {
  const [wallet, pool, nft] = [newAddress(), newAddress(), newAddress()];
  const tokens = [TOKEN_2022_PROGRAM, TOKEN_PROGRAM].map((program) => ({ address: newAddress(), program }));
  const at = { wallet, pool, nft, nftAccount: addresses.nftAccountAddress(nft), tokens };
  const [a, b] = tokens.map(({ address, program }) => key(associatedAddress(wallet, address, program)));
  const [mintA, mintB] = tokens.map(({ address }) => key(address));
  const named = {
    ...Object.fromEntries(["creator", "payer", "owner", "signer", "rentReceiver"].map((role) => [role, key(wallet)])),
    ...{ pool: key(pool), positionNftMint: key(nft), position: sdk.derivePositionAddress(key(nft)) },
    ...{ positionNftAccount: sdk.derivePositionNftAccount(key(nft)), referralTokenAccount: null },
    ...{ tokenAMint: mintA, tokenAVault: sdk.deriveTokenVaultAddress(mintA, key(pool)) },
    ...{ tokenBMint: mintB, tokenBVault: sdk.deriveTokenVaultAddress(mintB, key(pool)) },
    ...{ tokenAProgram: key(TOKEN_2022_PROGRAM), tokenBProgram: key(TOKEN_PROGRAM) },
    ...{ tokenAAccount: a, payerTokenA: a, outputTokenAccount: a },
    ...{ tokenBAccount: b, payerTokenB: b, inputTokenAccount: b },
  };
  const schedule = { startingFeeBps: 30, endingFeeBps: 30, numberOfPeriod: 0, totalDuration: 0 };
  const baseFee = sdk.getBaseFeeParams({ baseFeeMode: 0, feeTimeSchedulerParam: schedule });
  const opening = methods
    .initializeCustomizablePool({
      poolFees: { baseFee, compoundingFeeBps: 0, padding: 0, dynamicFee: null },
      ...{ sqrtMinPrice: sdk.MIN_SQRT_PRICE, sqrtMaxPrice: sdk.MAX_SQRT_PRICE, sqrtPrice: bn(8), liquidity: bn(9) },
      ...{ hasAlphaVault: false, activationType: 0, collectFeeMode: 0, activationPoint: null },
    })
    .remainingAccounts(
      [mintA, mintB].map((mint) => ({ pubkey: sdk.deriveTokenBadgeAddress(mint), isWritable: false, isSigner: false })),
    );
  const change = { liquidityDelta: bn(9), tokenAAmountThreshold: bn(1), tokenBAmountThreshold: bn(2) };
  const plain = ({ keys, data }) => [keys.map((one) => `${one.pubkey} ${one.isSigner} ${one.isWritable}`), [...data]];
  for (const [instruction, theirs, flow] of [
    [ours.createPool(at, { ...FULL_RANGE, sqrtPrice: 8n, liquidity: 9n }, 30), opening, "deposit"],
    [ours.createPosition(at), methods.createPosition(), "deposit"],
    [ours.lockForEver(at, 9n), methods.permanentLockPosition(bn(9)), "deposit"],
    [ours.addLiquidity(at, 9n, [1n, 2n]), methods.addLiquidity(change), "deposit"],
    [ours.removeLiquidity(at, 9n, [1n, 2n]), methods.removeLiquidity(change), "withdrawal"],
    [ours.claimFees(at), methods.claimPositionFee(), "withdrawal"],
    [ours.closePosition(at), methods.closePosition(), "withdrawal"],
    [ours.swap(at, false, 3n, 4n), methods.swap({ amountIn: bn(3), minimumAmountOut: bn(4) })],
  ]) {
    expect(plain(instruction)).toEqual(plain(await theirs.accountsPartial(named).instruction()));
    const accounts = instruction.keys.map(({ pubkey }) => `${pubkey}`);
    const event = meteora.positionEvent({ program: METEORA_PROGRAM, accounts, data: instruction.data });
    expect(event).toEqual(flow && expect.objectContaining({ flow, address: pool, actor: wallet }));
  }
});

test("history finds the pool and the signer of the instructions that other apps use", () => {
  for (const [name, tag, actor] of [
    ["initializePool", "initialize_pool", "payer"],
    ["removeAllLiquidity", "remove_all_liquidity", "signer"],
  ]) {
    const accounts = idl.instructions.find((one) => one.name === name).accounts.map((account) => account.name);
    expect(meteora.positionEvent({ accounts, data: tagOf(`global:${tag}`) })).toMatchObject({ address: "pool", actor });
  }
});
