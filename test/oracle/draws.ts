import { id, KNOWN, SOL, WALLET } from "./cast.ts";
import { dice } from "./dice.ts";
import { judge, measure, tell } from "./judge.ts";
import { ledger } from "./ledger.ts";
import { meddle } from "./meddling.ts";
import { drawMove } from "./moves.ts";
import { drawWorld } from "./world.ts";

export const SEED = process.env.ORACLE_SEED ?? "1";
/** The number of the first draw, to go straight to one that failed. */
const FROM = Number(process.env.ORACLE_FROM ?? 0);
const BASE_FEE = 5000n;
const MOST_FAULTS = Number(process.env.ORACLE_FAULTS ?? 1);

export const namedBy = (instructions) =>
  [...new Set(instructions.flatMap(({ keys }) => keys.map(({ pubkey }) => KNOWN.get(id(pubkey))?.key)))].filter(
    Boolean,
  );

/** Up to `count` moves, each of which runs on the state that the earlier ones leave. */
export function drawMoves(roll, world, count, keys, fits, favoured = []) {
  const moves = [];
  for (let [state, tries] = [world.state, 0]; moves.length < count && tries < 8 * count; tries++) {
    const named = [...favoured, ...namedBy(moves.flatMap(({ instructions }) => instructions))];
    const move = drawMove(roll, world, state, named, keys);
    const next = move?.instructions.length && fits([...moves, move]) && ledger.run(state, move.instructions, keys);
    if (!next) continue;
    state = next;
    moves.push(move);
  }
  return moves;
}

/** The transaction landed as it was simulated and, in most draws, also after the stranger has meddled. */
function landings(roll, world, { message, moves, payer }) {
  const instructions = moves.flatMap((move) => move.instructions);
  const meddling = roll.chance(0.6) ? meddle(roll, world, namedBy(instructions)) : undefined;
  return [undefined, ...(meddling?.steps.length ? [meddling] : [])].flatMap((meddled) => {
    const landed = ledger.land((meddled ?? world).state, message);
    return landed ? { world, meddled, moves, instructions, payer, landed } : [];
  });
}

/**
 * Runs `count` draws, and counts how they end. `draw` gives a transaction, and `verdict`, which asks Purser about it.
 * That is most of a draw's time, so it is left out where no answer could be wrong.
 */
export async function runDraws(subject, count, draw, { perWorld = 50, prepare = (world) => world } = {}) {
  const tally = { draws: 0, failed: 0, harmless: 0, refused: 0, asked: 0, unasked: 0, large: 0, listed: 0, meddled: 0 };
  const [faults, used] = [[], new Set()];
  let world;
  for (let number = FROM; number < FROM + count && faults.length < MOST_FAULTS; number++) {
    if (!world || number % perWorld === 0) {
      const roll = dice(`${SEED} world ${Math.floor(number / perWorld)}`);
      world = prepare(drawWorld(roll, subject.genesis), roll);
      subject.show(world.state);
    }
    const roll = dice(`${SEED} draw ${number}`);
    const drawn = await draw(roll, world);
    const trials = drawn.message ? landings(roll, world, drawn).map(measure) : [];
    tally.draws++;
    for (const { name } of drawn.moves) used.add(name);
    const feeAlone = {
      counted: { SOL: drawn.payer === WALLET ? BASE_FEE * BigInt(drawn.message?.signers.length ?? 0) : 0n },
    };
    if (drawn.message && trials.every((trial) => judge(feeAlone, trial, { excuse: false }).length === 0)) {
      tally[trials.length > 0 ? "harmless" : "failed"]++;
      continue;
    }

    const verdict = await drawn.verdict();
    const ending = verdict.refused ? "refused" : verdict.asks ? "asked" : "unasked";
    tally[ending]++;
    if (ending !== "unasked") continue;
    if (Object.values(trials[0].shares.wallet).some((units) => units <= -SOL)) tally.large++;
    if (!verdict.paysUnlisted) tally.listed++;
    if (trials.at(-1).meddled) tally.meddled++;
    const failed = trials.find((trial) => judge(verdict, trial).length > 0);
    if (failed) faults.push(`ORACLE_SEED=${SEED} ORACLE_FROM=${number}\n${tell(failed, judge(verdict, failed))}`);
  }
  return { tally, faults, used };
}
