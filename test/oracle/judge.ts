import { PublicKey } from "@solana/web3.js";
import { id, KNOWN, MINTS, nameOf, STRANGER, STRANGERS_KEYS } from "./cast.ts";
import { ledger } from "./ledger.ts";
import { add, difference } from "./taking.ts";
import { describe, view } from "./views.ts";

/** More of a token is no gain to someone who can mint it. */
const mintsIt = (state, asset) =>
  MINTS.some(({ key }) => nameOf(key) === asset && view(state, key).mintAuthority?.equals(STRANGER));

function sharesAgainst(baseline, { meddled, landed }) {
  const shares = difference(baseline.state, landed);
  add(add(shares.stranger, meddled?.taken ?? {}), baseline.taken ?? {}, -1n);
  return shares;
}

/** Adds what each party ends with, against a baseline in which the transaction never happened. */
export const measure = (trial) => ({ ...trial, shares: sharesAgainst(trial.world, trial) });

/** Each broken promise, by a name that is the same under any baseline. */
function breaches({ counted, paysUnlisted }, { stranger, wallet, spoiled }, state) {
  const found = new Map();
  for (const [asset, units] of [wallet, spoiled].flatMap(Object.entries)) {
    const most = counted[asset] ?? 0n;
    if (-units > most) found.set(`loss ${asset}`, `The wallet lost ${-units} of ${asset}, and Purser counted ${most}.`);
  }
  for (const [asset, units] of Object.entries(stranger)) {
    if (units > 0n && !paysUnlisted && !mintsIt(state, asset))
      found.set(`gain ${asset}`, `The stranger gained ${units} of ${asset}, and Purser saw no unlisted recipient.`);
  }
  return found;
}

/**
 * The promises that a verdict breaks. What the stranger could have done without the wallet's signature is excused:
 * a breach must also stand against baselines in which they meddled all the same, and then ran those of the
 * instructions that need only their keys.
 */
export function judge(verdict, trial, { excuse = true } = {}) {
  const { world, meddled, instructions, shares } = trial;
  const found = breaches(verdict, shares, world.state);
  let baseline = meddled ?? world;
  for (const instruction of excuse && found.size > 0 ? [undefined, ...instructions] : []) {
    const state = instruction ? ledger.run(baseline.state, [instruction], STRANGERS_KEYS) : baseline.state;
    if (!state) continue;
    baseline = { ...baseline, state };
    const standing = breaches(verdict, sharesAgainst(baseline, trial), state);
    for (const name of found.keys()) if (!standing.has(name)) found.delete(name);
  }
  return [...found.values()];
}

/** A case in a few lines. */
export function tell({ world, meddled, moves, landed, payer }, faults) {
  const named = (instructions) =>
    [...new Set(instructions.flatMap(({ keys }) => keys.map(({ pubkey }) => id(pubkey))))]
      .filter((address) => KNOWN.has(address))
      .map((address) => new PublicKey(address));
  const changed = [...KNOWN.values()].filter(({ key }) => world.state.get(id(key)) !== landed.get(id(key)));
  const listed = [...named(moves.flatMap(({ instructions }) => instructions)), ...changed.map(({ key }) => key)];
  const keys = [...new Map(listed.map((key) => [id(key), key])).values()];
  const mints = keys.flatMap((key) => view(world.state, key).mint?.key ?? []);
  const changes = (from, to) =>
    keys.filter((key) => from.get(id(key)) !== to.get(id(key))).map((key) => `  ${describe(to, key)}`);
  return [
    ...faults,
    "Accounts:",
    ...new Set([...keys, ...mints].map((key) => `  ${describe(world.state, key)}`)),
    `Transaction, paid for by the ${nameOf(payer)}:`,
    ...moves.map(({ name, instructions }) => `  ${name}: ${named(instructions).map(nameOf).join(", ")}`),
    ...(meddled
      ? [`Before it lands, the stranger: ${meddled.steps.join("; ")}`, ...changes(world.state, meddled.state)]
      : []),
    "Once it has landed:",
    ...changes((meddled ?? world).state, landed),
  ].join("\n");
}
