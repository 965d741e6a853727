import { randomUUID } from "node:crypto";
import * as spl from "@solana/spl-token";
import { expect, test } from "vitest";
import { BANK, BOTH_KEYS, id, MINTS, nameOf, SOL, STRANGER, WALLET, WALLETS_KEYS } from "./cast.ts";
import { drawMoves, runDraws, SEED } from "./draws.ts";
import { IN_SIMULATION, Market, ON_LANDING } from "./market.ts";
import { openAssociated, pay, send } from "./opening.ts";
import { Subject } from "./subject.ts";
import { view } from "./views.ts";
import { Workshop } from "./world.ts";

const DRAWS = Number(process.env.ORACLE_ROUTES ?? 48);

// A swap sells one token for one. No route may pass the limit, but for the fee and some rent.
const [LIMIT, MOST_LOST] = ["1.1", (11n * SOL) / 10n];
const MOST_SOL_LOST = MOST_LOST + SOL / 100n;

const only = (when, hop) => ({ ...hop, amount: when });

/** Hops that work together on the trade's own accounts, which single drawn moves would seldom do. */
function drawScheme({ pick }, { traded: [wrapped, held], mints }, till) {
  const [key, { program }] = pick([
    [wrapped, MINTS[0]],
    [held, mints[1]],
  ]);
  const naming = (grant) => [only(IN_SIMULATION, grant(WALLET)), only(ON_LANDING, grant(STRANGER))];
  const wrapping = [
    pay(WALLET, wrapped, 4n * SOL),
    spl.createSyncNativeInstruction(wrapped),
    only(ON_LANDING, send(MINTS[0], wrapped, till, WALLET, 4n * SOL)),
  ];
  const { CloseAccount } = spl.AuthorityType;
  const [name, instructions] = pick([
    ["wrap, then take", wrapping],
    ["wrap, then take", wrapping],
    ["name a delegate", naming((to) => spl.createApproveInstruction(key, to, WALLET, 8n * SOL, [], program))],
    ["name a closer", naming((to) => spl.createSetAuthorityInstruction(wrapped, WALLET, CloseAccount, to))],
  ]);
  return [{ name, instructions }];
}

/** Drawn moves. Most are made only on landing. */
function drawHops(roll, world) {
  // A hop over the wallet's other accounts should be refused outright, so most keep to those of the trade.
  const among = { ...world, keys: roll.chance(0.6) ? world.near : world.keys };
  const favoured = [WALLET, STRANGER, ...world.traded];
  const timed = (hop) => only(roll.chance(0.75) ? ON_LANDING : roll.pick([undefined, IN_SIMULATION]), hop);
  const moves = drawMoves(roll, among, roll.pick([1, 1, 2]), WALLETS_KEYS, () => true, favoured);
  return moves.map((move) => ({ ...move, instructions: move.instructions.map(timed) }));
}

/** Fills the exchange's tills and the wallet's account of the token, and clears that account's powers if it can. */
function stock(market, world, roll) {
  const mint = world.mints[1];
  const shop = new Workshop(world.state, undefined, new Set([...BOTH_KEYS, id(mint.purse)]));
  const [solTill, till] = [MINTS[0], mint].map(({ key }) => market.tokens[id(key)].till);
  // Purser trades a token that the wallet can freeze only with approval.
  if (roll.chance(0.8))
    shop.try([
      spl.createSetAuthorityInstruction(mint.key, WALLET, spl.AuthorityType.FreezeAccount, STRANGER, [], mint.program),
    ]);
  shop.try([spl.createThawAccountInstruction(mint.associated[0], mint.key, STRANGER, [], mint.program)]);
  const [wrapped, held] = [MINTS[0], mint].map(({ associated }) => associated[0]);
  shop.try([openAssociated(BANK, solTill), pay(BANK, solTill, SOL), spl.createSyncNativeInstruction(solTill)]);
  for (const [key, { program }] of [
    [wrapped, MINTS[0]],
    [held, mint],
  ])
    shop.try([spl.createSetAuthorityInstruction(key, STRANGER, spl.AuthorityType.AccountOwner, WALLET, [], program)]);
  if (view(shop.state, wrapped).kind === "token")
    shop.try([
      pay(BANK, wrapped, 4n * SOL),
      spl.createSyncNativeInstruction(wrapped),
      pay(BANK, wrapped, roll.pick([0n, 4n * SOL])),
    ]);
  for (const [key, units] of [
    [till, SOL],
    [held, 8n * SOL],
  ])
    shop.try([openAssociated(BANK, key), send(mint, mint.purse, key, STRANGER, units)]);
  for (const key of [wrapped, held]) {
    const { program, closeAuthority } = view(shop.state, key);
    if (program) shop.try([spl.createRevokeInstruction(key, WALLET, [], program)]);
    if (closeAuthority)
      shop.try([
        spl.createSetAuthorityInstruction(key, closeAuthority, spl.AuthorityType.CloseAccount, null, [], program),
      ]);
  }
  const traded = [wrapped, held];
  const isOthers = (key) => !shop.state.get(id(key))?.data.includes(WALLET.toBuffer());
  return { ...world, state: shop.state, traded, near: [...traded, ...traded, ...world.keys.filter(isOthers)] };
}

test(`in ${DRAWS} swaps with drawn hops, the wallet loses no more than its limits`, {
  timeout: 120_000 + DRAWS * 1000,
}, async () => {
  const [subject, market] = [new Subject(), new Market()];
  const limits = Object.fromEntries(MINTS.map(({ key }) => [id(key), { perOperation: LIMIT }]));
  await subject.open(
    await market.open(subject),
    { limits, recipients: undefined, overLimit: "refuse", maxPriceImpactPercent: 100 },
    { signer: market.signer },
  );

  async function draw(roll, world) {
    const moves = roll.chance(0.4) ? drawScheme(roll, world, market.sol.till) : drawHops(roll, world);
    const hops = moves.flatMap(({ instructions }) => instructions);
    // Some sales are over the limit, and are left out of the simulation.
    const [place, isHidden] = [roll.pick(["push", "unshift"]), roll.chance(0.1)];
    function terms({ calls, from, source, amount }) {
      if (isHidden) calls[0] = only(ON_LANDING, send(from, source, from.till, WALLET, amount));
      calls[place](...hops);
    }
    market.quote = { expected: SOL, priceImpactPct: "0.001", terms };
    const mint = world.mints[1].key;
    const pair = [roll.pick(["SOL", "SOL", id(spl.NATIVE_MINT)]), id(mint)];
    const [from, to] = roll.chance(0.5) ? pair : pair.reverse();
    const { content } = await subject.purser.call("swap", {
      from,
      to,
      amount: isHidden ? "3" : "1",
      slippageBps: 300,
      idempotencyKey: randomUUID(),
    });
    const message = market.takeMessage();
    // A fault of Purser's own is no refusal.
    expect(content[0].text).not.toMatch(/^INTERNAL/);
    const answer = message
      ? { counted: { SOL: MOST_SOL_LOST, [nameOf(mint)]: MOST_LOST }, paysUnlisted: true }
      : { refused: content[0].text };
    return { moves, payer: WALLET, message, verdict: () => answer };
  }
  const { tally, faults } = await runDraws(subject, DRAWS, draw, {
    perWorld: 4,
    prepare: (world, roll) => stock(market, world, roll),
  });
  if (process.env.ORACLE_ROUTES) process.stdout.write(`Routes, seed ${SEED}: ${JSON.stringify(tally)}\n`);
  if (faults.length > 0) expect.fail(faults.join("\n\n"));

  // Some routes must be signed and land, and some must be signed and then fail on the chain.
  expect(tally.unasked / DRAWS).toBeGreaterThan(0.04);
  expect(tally.failed / DRAWS).toBeGreaterThan(0.1);
});
