import { randomUUID } from "node:crypto";
import * as spl from "@solana/spl-token";
import { PublicKey } from "@solana/web3.js";
import { expect, test } from "vitest";
import { BANK, BOTH_KEYS, id, MINTS, nameOf, SOL, STRANGER, WALLET, WALLETS_KEYS } from "./cast.ts";
import { drawMoves, runDraws, SEED } from "./draws.ts";
import { Market } from "./market.ts";
import { openAssociated, pay, send } from "./opening.ts";
import { Subject } from "./subject.ts";
import { view } from "./views.ts";
import { Workshop } from "./world.ts";

const DRAWS = Number(process.env.ORACLE_ROUTES ?? 32);
const DIALS = [1, 2, 3].map((byte) => new PublicKey(Buffer.alloc(32, byte)));
const { SetAuthority, Transfer, TransferChecked, MintTo, Burn, Approve } = spl.TokenInstruction;

// Each swap sells one token for one. A route may also take what the limit leaves, and of SOL the fee and some rent.
const [LIMIT, MOST_LOST] = ["1.1", (11n * SOL) / 10n];
const MOST_SOL_LOST = MOST_LOST + SOL / 100n;

/** Bytes 1 to 8 of an instruction with which it does nothing, if there are such: no amount, or no close authority. */
function idleBytes({ programId, data }) {
  const isToken = MINTS.some(({ program }) => program.equals(programId));
  if (data.length < 9) return undefined;
  if (isToken && data[0] === SetAuthority) return Buffer.of(spl.AuthorityType.CloseAccount, 0, 0, 0, 0, 0, 0, 0);
  const hasAmount = isToken
    ? [Transfer, TransferChecked, MintTo, Burn, Approve].includes(data[0])
    : data.length === 12 || data[0] === 11;
  return hasAmount ? Buffer.alloc(8) : undefined;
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
    { limits, recipients: undefined, overLimit: "refuse" },
    { signer: market.signer },
  );

  async function draw(roll, world) {
    // A hop over the wallet's other accounts should be refused outright, so most keep to those of the trade.
    const among = { ...world, keys: roll.chance(0.6) ? world.near : world.keys };
    const moves = drawMoves(roll, among, roll.pick([1, 1, 2]), WALLETS_KEYS, () => true, [
      WALLET,
      STRANGER,
      ...world.traded,
    ]);
    const hops = moves
      .flatMap(({ instructions }) => instructions)
      .map((hop, index) => {
        const [idle, dial] = [idleBytes(hop), DIALS[index]];
        if (!idle || !dial || roll.chance(0.15)) return hop;
        market.setDial(dial, idle, hop.data.subarray(1, 9));
        return { ...hop, amount: dial };
      });
    const place = roll.pick(["push", "unshift"]);
    market.quote = { expected: SOL, priceImpactPct: "0.001", terms: ({ calls }) => calls[place](...hops) };
    const mint = world.mints[1].key;
    const pair = [roll.pick(["SOL", "SOL", id(spl.NATIVE_MINT)]), id(mint)];
    const [from, to] = roll.chance(0.5) ? pair : pair.reverse();
    const { content } = await subject.purser.call("swap", {
      from,
      to,
      amount: "1",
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
