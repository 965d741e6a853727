import * as spl from "@solana/spl-token";
import { StakeProgram } from "@solana/web3.js";
import { id, KNOWN, nameOf, PEOPLE, SCRATCH, SOL, STAKE, STRANGER, STRANGERS_KEYS } from "./cast.ts";
import { drawMove } from "./moves.ts";
import { create, initializeStake } from "./opening.ts";
import { takeTurn } from "./taking.ts";
import { view } from "./views.ts";
import { Workshop } from "./world.ts";

/** A staker who cannot withdraw can still free the address, by merging the stake elsewhere. */
const mergeAway = (stake) => [
  create(STRANGER, SCRATCH, STAKE, StakeProgram.space),
  initializeStake(SCRATCH, stake.staker, stake.withdrawer, stake),
  ...StakeProgram.merge({ stakePubkey: SCRATCH, sourceStakePubKey: stake.key, authorizedPubkey: STRANGER })
    .instructions,
];

/** Empties an account, and may open another at its address, most often of the same kind. */
function replace(shop, seen, taken) {
  const { chance, pick } = shop.roll;
  const { key, kind } = seen;
  const mint = seen.mint ?? KNOWN.get(id(key)).associated?.mint;
  shop.state = takeTurn(shop.state, key, "stranger", taken, { atOnce: true });
  if (view(shop.state, key).kind === "stake") shop.try(mergeAway(seen));
  if (view(shop.state, key).kind !== "missing" || chance(0.3)) return;
  if (mint) shop.tokenAccount(key, mint, STRANGER);
  else if (kind === "stake")
    shop.stakeAccount(key, STRANGER, chance(0.7) ? initializeStake(key, seen.staker, STRANGER) : undefined);
  else shop[pick(["blankAccount", "stakeAccount", "nonceAccount"])](key, STRANGER);
}

/** Powers that outlast a change of owner, or may. */
const retain = ({ key, program }) => [
  spl.createSetAuthorityInstruction(key, STRANGER, spl.AuthorityType.CloseAccount, STRANGER, [], program),
  spl.createApproveInstruction(key, STRANGER, STRANGER, 100n * SOL, [], program),
];

/** What the stranger does with their own keys after the simulation. `taken` is what they carry off meanwhile. */
export function meddle(roll, world, named) {
  const shop = new Workshop(world.state, roll, STRANGERS_KEYS);
  const [taken, steps] = [{}, []];
  for (const key of named) {
    const [before, seen] = [shop.state, view(shop.state, key)];
    if (PEOPLE.includes(key) || seen.kind === "mint" || roll.chance(0.35)) continue;
    if (!(seen.kind === "token" && roll.chance(0.4) && shop.try(retain(seen)))) replace(shop, seen, taken);
    if (shop.state !== before) steps.push(`change ${nameOf(key)}`);
  }
  for (let tries = 0; tries < 2; tries++) {
    const move = drawMove(roll, world, shop.state, named, STRANGERS_KEYS);
    if (move && shop.try(move.instructions)) steps.push(move.name);
  }
  return { state: shop.state, taken, steps };
}
