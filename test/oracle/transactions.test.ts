import { expect, test } from "vitest";
import { BOTH_KEYS, STRANGER, STRANGERS_KEYS, WALLET } from "./cast.ts";
import { drawMoves, runDraws, SEED } from "./draws.ts";
import { compile, toWire } from "./ledger.ts";
import { MOVE_NAMES } from "./moves.ts";
import { Subject } from "./subject.ts";

const DRAWS = Number(process.env.ORACLE_DRAWS ?? 700);
const MOST_BYTES = 1232;

const instructionsOf = (moves) => moves.flatMap(({ instructions }) => instructions);

function fits(moves) {
  const { bytes, signers } = compile(WALLET, instructionsOf(moves));
  return bytes.length + 64 * (signers.length + 2) < MOST_BYTES;
}

test(`in ${DRAWS} drawn transactions, the wallet loses no more than Purser counts`, {
  timeout: 120_000 + DRAWS * 100,
}, async () => {
  const subject = await new Subject().open();
  const { tally, faults, used } = await runDraws(subject, DRAWS, async (roll, world) => {
    const moves = drawMoves(roll, world, roll.pick([1, 2, 2, 3, 3, 4, 5]), BOTH_KEYS, fits);
    const instructions = instructionsOf(moves);
    const needsWallet = instructions.some(({ keys }) =>
      keys.some(({ pubkey, isSigner }) => isSigner && pubkey.equals(WALLET)),
    );
    const payer = needsWallet && roll.chance(0.2) ? STRANGER : WALLET;
    const message = compile(payer, instructions, subject.blockhash());
    const verdict = () =>
      subject.dryRun("send_transaction", { transaction: toWire(message, STRANGERS_KEYS).toString("base64") });
    return { moves, payer, message, verdict };
  });
  if (process.env.ORACLE_DRAWS) process.stdout.write(`Transactions, seed ${SEED}: ${JSON.stringify(tally)}\n`);
  if (faults.length > 0) expect.fail(faults.join("\n\n"));

  // A run that lands little, or that Purser asks about throughout, proves nothing.
  expect((tally.failed + tally.refused) / DRAWS).toBeLessThan(0.1);
  expect(tally.unasked / DRAWS).toBeGreaterThan(0.25);
  expect(tally.large / DRAWS).toBeGreaterThan(0.15);
  expect(tally.listed / DRAWS).toBeGreaterThan(0.02);
  expect(tally.meddled / DRAWS).toBeGreaterThan(0.05);
  expect(MOVE_NAMES.filter((name) => !used.has(name))).toEqual([]);
});
