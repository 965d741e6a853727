import { readFileSync } from "node:fs";
import { getAssociatedTokenAddressSync, TOKEN_2022_PROGRAM_ID } from "@solana/spl-token";
import { Keypair, PublicKey } from "@solana/web3.js";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseInterval } from "../../src/core/interval.ts";
import { asEscrow, ESCROW_BYTES, LOCK_PROGRAM } from "../../src/tools/lock/escrow.ts";
import { positionsIn } from "../../src/tools/lock/escrows.ts";
import * as ours from "../../src/tools/lock/instructions.ts";
import { positionEvent } from "../../src/tools/lock/position-event.ts";
import { lock } from "../../src/tools/lock/protocol.ts";
import { endOf, scheduleOf, totalOf, vestedAt } from "../../src/tools/lock/schedule.ts";
import { replayWallet } from "../multisig/replay.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { newHome } from "../support/purser.ts";
import { startRelay } from "../support/relay.ts";
import * as theirs from "./lock-client.ts";
import { asText, lockCalls, REPLAYS } from "./replay.ts";

const DAY = 86_400n;

describe("a schedule", () => {
  test("adds up exactly, ends at its end, and releases nothing before its cliff", () => {
    const span = fc.bigInt(1n, 2000n * DAY);
    const cases = fc.tuple(
      fc.bigInt(10n ** 12n, 2n ** 64n - 1n),
      span,
      fc.option(span, { nil: undefined }),
      fc.bigInt(1n, 40n * DAY),
    );
    const holds = ([units, length, wait, every]) => {
      const [start, cliff] = [1_800_000_000n, wait && 1_800_000_000n + wait];
      const end = (cliff ?? start) + length;
      const schedule = scheduleOf(units, { start, cliff, end, every });
      expect([totalOf(schedule), endOf(schedule), vestedAt(schedule, end)]).toEqual([units, end, units]);
      expect(vestedAt(schedule, (cliff ?? start + 1n) - 1n)).toBe(0n);
      expect(vestedAt(schedule, end - 1n)).toBeLessThan(units);
    };
    fc.assert(fc.property(cases, holds), { seed: 7, numRuns: 500 });
  });

  test("releases at the cliff what has accrued", () => {
    expect(scheduleOf(4800n, { start: 0n, cliff: 365n * DAY, end: 1460n * DAY, every: 2_628_000n })).toMatchObject({
      cliffTime: 365n * DAY,
      cliffUnits: 1200n,
      periodUnits: 100n,
      periods: 36n,
    });
  });

  test.each([
    [10n, { end: 365n * DAY }, "too small to divide"],
    [700n, { end: 365n * DAY }, "too small to divide"],
    [700n, { end: 0n }, "until has passed"],
    [700n, { end: DAY, cliff: 0n }, "cliff has passed"],
    [700n, { end: DAY, cliff: 2n * DAY }, "cliff is after until"],
  ])("of %s units is refused: %#", (units, timing, problem) => {
    expect(() => scheduleOf(units, { start: 0n, every: DAY, ...timing })).toThrow(problem);
  });

  test("takes an interval only in its plain spellings", () => {
    expect(["30s", "15m", " 6 h", "2w", "1mo"].map((text) => parseInterval(text).seconds)).toEqual([
      30, 900, 21_600, 1_209_600, 2_628_000,
    ]);
    for (const text of ["0d", "1M", "1.5h", "d", "1y", "-1d"])
      expect(() => parseInterval(text)).toThrow("not an interval");
  });
});

describe("against the makers' client", () => {
  const [key, base] = [Keypair.generate().publicKey, Keypair.generate()];
  const [creator, recipient, program] = [newAddress(), newAddress(), TOKEN_2022_PROGRAM_ID];
  const mint = {
    key,
    program,
    accountOf: (owner) => getAssociatedTokenAddressSync(key, new PublicKey(owner), true, program),
  };
  const token = { address: `${key}`, program: `${program}` };
  const schedule = {
    startTime: 1n,
    cliffTime: 2n,
    frequency: 3n,
    cliffUnits: 2n ** 63n + 1n,
    periodUnits: 5n,
    periods: 6n,
  };
  const terms = {
    vestingStartTime: 1n,
    cliffTime: 2n,
    frequency: 3n,
    cliffUnlockAmount: 2n ** 63n + 1n,
    amountPerPeriod: 5n,
    numberOfPeriod: 6n,
    cancelMode: 1,
  };
  const escrow = {
    ...schedule,
    address: ours.escrowAddress(`${base.publicKey}`),
    creator,
    recipient,
    mint: token.address,
    cancelMode: 1,
    redirectMode: 2,
    claimed: 7n,
    cancelledAt: 8n,
  };
  const { address } = escrow;
  const plain = ({ programId, keys, data }) => ({
    program: `${programId}`,
    data,
    accounts: keys.map(({ pubkey }) => `${pubkey}`),
    roles: keys.map(({ isSigner, isWritable }) => [isSigner, isWritable]),
  });

  test("instructions are the same, and history names who does what", async () => {
    const made = {
      base: `${base.publicKey}`,
      creator,
      source: `${mint.accountOf(creator)}`,
      recipient,
      token,
      schedule,
      isCancellable: true,
    };
    const pairs = [
      [
        ours.createEscrow(made),
        (await theirs.create(mint, creator, recipient, terms, base)).instructions[1],
        { verb: "vest", actor: creator, address: recipient },
      ],
      [
        ours.claim(escrow, token, 9n),
        await theirs.claim(mint, address, recipient, mint.accountOf(recipient), 9n),
        { verb: "claim", actor: recipient, address },
      ],
      [
        ours.cancel(escrow, token, recipient),
        await theirs.cancel(mint, address, escrow, recipient),
        { verb: "cancel", actor: recipient, address, closes: [] },
      ],
      [
        ours.close(escrow, token),
        await theirs.close(mint, address, creator),
        { verb: "close", actor: creator, address },
      ],
    ];
    for (const [own, makers, event] of pairs) {
      expect(plain(own)).toEqual(plain(makers));
      expect(positionEvent(plain(makers))).toMatchObject(event);
    }
  });

  test("an escrow reads the same, and each error has a code of theirs", async () => {
    const data = await theirs.encodeEscrow({
      ...terms,
      creator,
      recipient,
      tokenMint: token.address,
      updateRecipientMode: 2,
      totalClaimedAmount: 7n,
      cancelledAt: 8n,
    });
    expect([data.length, asEscrow({ address, owner: LOCK_PROGRAM, data })]).toEqual([ESCROW_BYTES, escrow]);
    expect(asEscrow({ address, owner: creator, data })).toBeUndefined();
    expect(theirs.program.idl.errors.map(({ code }) => `${code}`)).toEqual(
      expect.arrayContaining(Object.keys(lock.errors[LOCK_PROGRAM])),
    );
  });

  test.each([
    [0, 0, 40n],
    [2, 2, 40n],
    [1, 0, 15n],
    [3, 2, 15n],
    [0, 1, 0n],
    [1, 3, 0n],
  ])(
    "with cancel mode %i and redirect mode %i, %s of 40 is the recipient's money",
    (cancelMode, redirectMode, counted) => {
      const live = { ...escrow, cliffUnits: 10n, claimed: 0n, cancelledAt: 0n, cancelMode, redirectMode };
      const total = (some) => some.reduce((sum, { holdings }) => sum + holdings[0].units, 0n);
      const positions = positionsIn(live, recipient, 5n);
      expect([total(positions), total(positions.filter(({ notCounted }) => !notCounted))]).toEqual([40n, counted]);
      expect(positionsIn(live, creator, 5n).every(({ notCounted }) => notCounted)).toBe(true);
    },
  );
});

describe("replayed from the real program", () => {
  const [vested, claimed, cancelled] = JSON.parse(readFileSync(REPLAYS, "utf8")).steps;
  const { token, to } = vested.input;
  function accountOf(text) {
    const [lamports, owner, data] = text.split(" ");
    return { lamports: Number(lamports), owner, data: [data, "base64"], executable: false, rentEpoch: 0 };
  }

  /** A chain as it stood before a step, where simulating Lock gives the accounts that the real program left. */
  async function replay({ before, after, calls }) {
    const node = await openNode("sandbox");
    for (const [address, text] of Object.entries(before)) {
      const account = accountOf(text);
      node.setAccount(address, { ...account, data: Buffer.from(account.data[0], "base64") });
    }
    const [relay, simulated] = [await startRelay(node), new Set()];
    relay.fault = ({ method, params }) => {
      const own = method === "simulateTransaction" && after ? lockCalls(params[0]) : [];
      if (own.length === 0) return undefined;
      for (const call of own) simulated.add(asText(call));
      // A new escrow has a new address each time, so accounts are matched by their place.
      const recorded = new Map(own[0].keys.map(({ pubkey }, index) => [`${pubkey}`, calls[0].split(" ")[index]]));
      const texts = params[1].accounts.addresses.map((address) => after[recorded.get(address) ?? address]);
      const accounts = texts.map((text) => (text ? accountOf(text) : null));
      const vault = accounts.find((_, index) => params[1].accounts.addresses[index] === `${own[0].keys[3].pubkey}`);
      if (own[0].keys[0].isSigner) {
        const data = Buffer.from(vault.data[0], "base64");
        own[0].keys[1].pubkey.toBuffer().copy(data, 32);
        vault.data[0] = data.toString("base64");
      }
      return {
        result: {
          context: { slot: 1 },
          value: { err: null, logs: [], unitsConsumed: 50_000, innerInstructions: [], accounts },
        },
      };
    };
    const purser = await node.start({ PURSER_HOME: newHome(), RPC_URL: relay.url }, { wallet: replayWallet() });
    return { purser, simulated };
  }
  async function warnings(purser, { tool, input }, perOperation, recipients) {
    purser.setPolicy({ limits: { SOL: { perOperation: "0.01" }, [token]: { perOperation } }, recipients });
    return (await purser.call(tool, { ...input, dryRun: true })).warnings.join();
  }

  test("vesting is judged as a payment to its recipient", async () => {
    const { purser } = await replay(vested);
    expect(await warnings(purser, vested, "7", [to])).not.toContain("approval");
    expect(await warnings(purser, vested, "6.999999", [to])).toContain("owner's approval");
    expect(await warnings(purser, vested, "7", [])).toMatch(new RegExp(`approval.*${to}`));
  });

  test.each([
    { ...claimed, amount: "4" },
    { ...cancelled, amount: "6" },
  ])("$tool makes the calls that the program took, and pays nobody", async (step) => {
    const { purser, simulated } = await replay(step);
    expect(await warnings(purser, step, "0", [])).not.toContain("approval");
    expect([...simulated]).toEqual(step.calls);
    const { changes } = await purser.call(step.tool, { ...step.input, dryRun: true });
    expect(changes).toContainEqual({ owner: purser.address, token, amount: step.amount });
  });

  test("escrows read as the program left them, and without the program a tool says how to get it", async () => {
    const { purser } = await replay({ before: { ...vested.after, ...claimed.after } });
    const { address } = claimed.input;
    expect((await purser.call("get_portfolio")).positions).toMatchObject([
      { address, kind: "vesting", holdings: [{ token, amount: "6" }], note: expect.stringContaining("can cancel it") },
    ]);
    expect(await purser.call("inspect_address", { address })).toMatchObject({
      kind: "vesting-escrow",
      amount: "6",
      authorities: { recipient: purser.address },
    });
    expect(await purser.refusal("claim_vested", { address })).toContain("The next release is at 2286-");
    expect(await purser.refusal("cancel_vesting", { address })).toContain("FORBIDDEN");
    expect(await purser.refusal("claim_vested", { address: to })).toContain("no Jupiter Lock escrow");
    expect(await purser.refusal("vest_tokens", { ...vested.input, to: token })).toContain("UNSAFE_RECIPIENT");
    expect(await purser.refusal("vest_tokens", vested.input)).toContain("PURSER_SANDBOX_FORK");
  });
});
