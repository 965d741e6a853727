import { SYSVAR_CLOCK_PUBKEY, SYSVAR_EPOCH_SCHEDULE_PUBKEY, SYSVAR_RENT_PUBKEY } from "@solana/web3.js";
import { expect, onTestFinished, test, vi } from "vitest";
import { BUNDLED_PROGRAMS } from "../../src/sandbox/bundled-programs.ts";
import { Machine } from "../../src/sandbox/machine.ts";
import { holdTime, newAddress, openSandbox, SOL } from "./support.ts";

test("slots, heights and the Clock account follow wall time", () => {
  const pass = holdTime();
  const chain = openSandbox();
  const start = chain.call("getEpochInfo");
  pass(25);
  const clock = chain.data(SYSVAR_CLOCK_PUBKEY);
  expect(chain.call("getBlockHeight")).toBe(start.blockHeight + 25n);
  expect(clock.readBigUInt64LE(0)).toBe(start.absoluteSlot + 25n);
  expect(clock.readBigUInt64LE(16)).toBe(start.epoch);
  expect(clock.readBigInt64LE(32)).toBe(BigInt(Math.floor(Date.now() / 1000)));
  expect(chain.call("getBlockTime", start.absoluteSlot)).toBe(clock.readBigInt64LE(32) - 10n);
  expect(chain.call("getFirstAvailableBlock")).toBe(start.absoluteSlot);
  expect(chain.call("getRecentPrioritizationFees", [newAddress()])).toHaveLength(26);
  expect(chain.reply("getSlot", { minContextSlot: start.absoluteSlot + 26n }).error.code).toBe(-32016n);
});

test("advancing epochs skips slots, and keeps blockhashes and block times", () => {
  const pass = holdTime();
  const chain = openSandbox();
  pass(10);
  const { slot, blockTime } = chain.landed(chain.send([chain.pay(newAddress(), SOL)]));
  const pending = chain.build([chain.pay(newAddress(), SOL)]);
  const epoch = chain.sandbox.advanceEpochs(3);
  const firstSlot = epoch * chain.call("getEpochSchedule").slotsPerEpoch;
  expect(chain.call("getEpochInfo")).toMatchObject({ epoch, slotIndex: 0n, absoluteSlot: firstSlot, blockHeight: 10n });
  expect(chain.landed(chain.submit(pending).result).slot).toBe(firstSlot);
  expect([slot, firstSlot].map((at) => chain.call("getBlockTime", at))).toEqual([blockTime, blockTime]);
  expect(chain.reply("getBlockTime", slot + 1n).error.code).toBe(-32007n);
  expect(chain.reply("getBlockTime", firstSlot + 1n).error.code).toBe(-32004n);
  expect(() => chain.sandbox.advanceEpochs(0.5)).toThrow("cannot advance");
});

test("performance samples count each minute's transactions", () => {
  const pass = holdTime();
  const chain = openSandbox();
  chain.call("requestAirdrop", newAddress(), SOL);
  pass(200);
  chain.call("requestAirdrop", newAddress(), SOL);
  chain.call("requestAirdrop", newAddress(), SOL);
  expect(chain.call("getRecentPerformanceSamples", 5)).toMatchObject([
    { numTransactions: 2n },
    { numTransactions: 1n },
  ]);
});

test("what is served without LiteSVM agrees with LiteSVM", () => {
  const chain = openSandbox();
  const machine = new Machine();
  for (const sysvar of [
    SYSVAR_RENT_PUBKEY,
    SYSVAR_EPOCH_SCHEDULE_PUBKEY,
    "SysvarStakeHistory1111111111111111111111111",
  ]) {
    expect(chain.data(sysvar)).toEqual(machine.bundledAccount(`${sysvar}`).data);
  }
  expect(BUNDLED_PROGRAMS.filter((program) => !machine.bundledAccount(program)?.executable)).toEqual([]);
  const rent = chain.call("getMinimumBalanceForRentExemption", 0);
  expect(chain.simulate(chain.build([chain.pay(newAddress(), rent)])).err).toBeNull();
  expect(chain.simulate(chain.build([chain.pay(newAddress(), rent - 1n)])).err).not.toBeNull();
});

test("on a platform with no binary, reads work and execution points to devnet", () => {
  const platform = vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  onTestFinished(() => platform.mockRestore());
  const chain = openSandbox();
  expect(chain.balance(chain.wallet.publicKey)).toBe(100n * SOL);
  const { error } = chain.submit(chain.build([chain.pay(newAddress(), SOL)]));
  expect(error.code).toBe(-32099n);
  expect(error.message).toMatch(/win32.*SOLANA_NETWORK=devnet/);
});
