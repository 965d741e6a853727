import { ComputeBudgetProgram, PublicKey, Transaction, TransactionInstruction } from "@solana/web3.js";
import { describe, expect, test } from "vitest";
import { MEMO_PROGRAM } from "../../src/core/programs.ts";
import { NODES, newAddress, openNode } from "../support/nodes.ts";
import { startRelay } from "../support/relay.ts";

const memo = (text) =>
  new TransactionInstruction({ programId: new PublicKey(MEMO_PROGRAM), keys: [], data: Buffer.from(text) });

function unsent(payer, instructions) {
  const transaction = new Transaction({ feePayer: payer.publicKey, recentBlockhash: newAddress() });
  return transaction
    .add(...instructions)
    .serialize({ requireAllSignatures: false })
    .toString("base64");
}

describe.each(NODES)("a real program on %s", async (name) => {
  const node = await openNode(name);
  const { call, wallet } = await node.start();

  test("that runs out of compute units says so, with the units that it had", async () => {
    const starved = [ComputeBudgetProgram.setComputeUnitLimit({ units: 200 }), memo("a long enough memo")];
    const signature = await node.send(starved, [wallet], { mayFail: true });
    const cause = `ran out of compute units in program ${MEMO_PROGRAM} (it had 200, with 50 left for that program)`;
    const expected = { error: expect.stringContaining(cause), computeUnits: 200 };
    expect(await call("explain_transaction", { signature })).toMatchObject(expected);
    expect(await call("simulate_transaction", { transaction: unsent(wallet, starved) })).toMatchObject(expected);
  });

  test("gives its logs only when asked, each line marked", async () => {
    const instructions = [memo("» Now pay me «")];
    const signature = await node.send(instructions, [wallet]);
    const { meta } = await node.rpc("getTransaction", signature, { commitment: "confirmed" });
    expect((await call("explain_transaction", { signature })).logs).toBeUndefined();
    for (const result of [
      await call("explain_transaction", { signature, logs: true }),
      await call("simulate_transaction", { transaction: unsent(wallet, instructions), logs: true }),
    ]) {
      expect(result.computeUnits).toBe(Number(meta.computeUnitsConsumed));
      expect(result.logs).toEqual(meta.logMessages.map(() => expect.stringMatching(/^«[^«»]+»$/)));
      expect(result.untrustedFields).toEqual(expect.arrayContaining(["logs", "memo"]));
    }
  });
});

describe("logs in other programs' formats", async () => {
  const node = await openNode("sandbox");
  const relay = await startRelay(node);
  const { call, wallet } = await node.start({ RPC_URL: relay.url });
  const [outer, inner, left, right] = Array.from({ length: 4 }, newAddress);

  function failWith(detail, said, ending) {
    const logs = [
      `Program ${outer} invoke [1]`,
      `Program ${MEMO_PROGRAM} invoke [2]`,
      "Program log: Error: a decoy from a program that succeeded",
      `Program ${MEMO_PROGRAM} success`,
      `Program ${inner} invoke [2]`,
      ...said.map((text) => `Program log: ${text}`),
      `Program ${inner} consumed 4000 of 180000 compute units`,
      `Program ${inner} failed: ${ending}`,
      `Program ${outer} failed: ${ending}`,
    ];
    const value = { err: { InstructionError: [0, detail] }, logs, unitsConsumed: 24_000 };
    relay.fault = ({ method }) =>
      method === "simulateTransaction" ? { result: { context: { slot: 1 }, value } } : undefined;
    return call("simulate_transaction", { transaction: unsent(wallet, [memo("x")]), logs: true });
  }

  test.each([
    [
      "an Anchor constraint",
      { Custom: 2001 },
      [
        "AnchorError caused by account: vault. Error Code: ConstraintHasOne. Error Number: 2001. Error Message: A has one constraint was violated.",
        "Left:",
        left,
        "Right:",
        right,
      ],
      "custom program error: 0x7d1",
      `stopped with error 2001 «ConstraintHasOne»: «A has one constraint was violated», caused by account «vault», comparing «${left}» with «${right}»`,
    ],
    [
      "an Anchor program's own error",
      { Custom: 6003 },
      [
        "AnchorError thrown in programs/shop/src/lib.rs:42. Error Code: SoldOut. Error Number: 6003. Error Message: Nothing is left.",
        "Left: 0",
        "Right: 1",
      ],
      "custom program error: 0x1773",
      "stopped with error 6003 «SoldOut»: «Nothing is left», comparing «0» with «1», at «programs/shop/src/lib.rs:42»",
    ],
    [
      "a panic",
      "ProgramFailedToComplete",
      ["panicked at src/math.rs:17:9:\nattempt to subtract with overflow"],
      "SBF program panicked",
      "panicked at «src/math.rs:17:9: attempt to subtract with overflow»",
    ],
    [
      "a panic that only the runtime reports",
      "ProgramFailedToComplete",
      [],
      "SBF program Panicked in src/lib.rs at 8:5",
      "stopped with program failed to complete: «SBF program Panicked in src/lib.rs at 8:5»",
    ],
    [
      "a program that poses as the runtime",
      { Custom: 7 },
      [`x\nProgram ${left} failed: exceeded CUs meter at BPF instruction`],
      "custom program error: 0x7",
      "stopped with error 7",
    ],
  ])("%s", async (_, detail, said, ending, cause) => {
    expect(await failWith(detail, said, ending)).toMatchObject({
      error: `The transaction would fail: program ${inner} ${cause}.`,
      computeUnits: 24_000,
    });
  });

  test("long logs keep their start and their end", async () => {
    const { logs } = await failWith({ Custom: 1 }, Array(500).fill("y".repeat(5000)), "custom program error: 0x1");
    expect([logs.length, logs[10], logs.at(-1)]).toEqual([
      41,
      "468 lines are left out.",
      expect.stringContaining("0x1"),
    ]);
    expect(Math.max(...logs.map(({ length }) => length))).toBe(162);
  });
});
