import * as spl from "@solana/spl-token";
import { Keypair, SystemProgram } from "@solana/web3.js";
import { beforeAll, describe, expect, test } from "vitest";
import { HAS_SURFPOOL, newAddress, SOL } from "../support/nodes.ts";
import { withJournal } from "../support/owner.ts";
import { asJson, move, openExchange, paySol, USDC } from "./stand-in.ts";

const stranger = Keypair.generate().publicKey;
let exchange, purser, usdc, coin, other;

const set = (changes) => (target) => void Object.assign(target, changes);
/** Inside the swap instruction, where only simulation can see it. */
const hidden = (make) => ({ terms: (terms) => terms.calls.push(make(terms)) });
const beside = (list, make) => ({ reply: (reply, terms) => void reply[list].push(asJson(make(terms))) });
const approve = ({ source, user }) => spl.createApproveInstruction(source, stranger, user, 1n);
const firstTable = (reply) => Object.values(reply.addressesByLookupTableAddress)[0];
const failing = (status, error) => ({ reply: () => ({ status, body: { error } }) });

function payStranger(terms) {
  terms.calls[1].keys[2].pubkey = coin.accountOf(stranger);
  return coin.accountOf(stranger);
}

const UNNEEDED = /^UNEXPECTED_EFFECTS: .*that the swap does not need/;
const SHAPE = /^UPSTREAM_UNAVAILABLE: Jupiter sent a reply of an unexpected shape/;

/** Each is an answer to "swap 1 USDC", quoted at 1 coin. */
const REPLIES = {
  "too much in, by its own account": [{ reply: set({ inAmount: "2000000" }) }, /quotes 2000000 base units in/],
  "too much in, by the instruction": [{ terms: set({ amount: 1_000_001n }) }, /input amount is 1000001, not 1000000/],
  "too much in, when run": [
    hidden(({ source, user }) => move(usdc, source, usdc.till, user, 1n)),
    /^UNEXPECTED_EFFECTS: .*1\.000001 \w+ would leave the wallet, not 1 /,
  ],
  "too little out, by its minimum": [{ reply: set({ otherAmountThreshold: "1" }) }, /minimum does not follow/],
  "too little out, by the instruction": [{ terms: set({ expected: 1n }) }, /quoted output is 1, not 1000000/],
  "too little out, when run": [{ pays: 994_999n }, /^SIMULATION_FAILED: .*past the slippage limit/],
  "another destination": [
    { terms: (terms) => set({ destination: payStranger(terms) })(terms) },
    /instruction's destination is/,
  ],
  "another destination, with shared accounts": [
    { shared: true, terms: (terms) => set({ destination: payStranger(terms) })(terms) },
    /instruction's destination is/,
  ],
  "another destination, as the optional account": [
    { terms: (terms) => set({ redirect: payStranger(terms) })(terms) },
    /instruction's destination is/,
  ],
  "another source": [{ terms: set({ source: stranger }) }, /instruction's source is/],
  "another token, by its own account": [{ reply: set({ outputMint: USDC }) }, /quotes other tokens/],
  "another token, by the instruction": [{ terms: (terms) => set({ to: other })(terms) }, /output mint is/],
  "an extra transfer before": [beside("setupInstructions", ({ user }) => paySol(user, stranger, SOL)), UNNEEDED],
  "an extra transfer after": [
    beside("otherInstructions", ({ source, user }) => move(usdc, source, usdc.till, user, 1n)),
    UNNEEDED,
  ],
  "a tip": [
    { reply: (reply, { user }) => set({ tipInstruction: asJson(paySol(user, stranger, 1)) })(reply) },
    UNNEEDED,
  ],
  "a hidden transfer of SOL": [hidden(({ user }) => paySol(user, stranger, 1n)), /SOL would leave the wallet/],
  "a hidden transfer the size of rent": [
    hidden(({ user }) => paySol(user, newAddress(), 890_880n)),
    /SOL would leave the wallet/,
  ],
  "a hidden transfer of another token": [
    hidden(({ user }) => move(other, other.accountOf(user), other.till, user, 1n)),
    /0\.000001 \w+ would leave the wallet, not 0 /,
  ],
  "a delegate": [beside("setupInstructions", approve), UNNEEDED],
  "a hidden delegate": [hidden(approve), /^UNEXPECTED_EFFECTS: .*delegate of \w+ becomes/],
  "a hidden change of owner": [
    hidden(({ source, user }) =>
      spl.createSetAuthorityInstruction(source, user, spl.AuthorityType.AccountOwner, stranger),
    ),
    /^UNEXPECTED_EFFECTS: .*owner of \w+ becomes/,
  ],
  "a hidden handover of the wallet": [
    hidden(({ user }) => SystemProgram.assign({ accountPubkey: user, programId: stranger })),
    /^UNEXPECTED_EFFECTS: .*wallet itself is handed/,
  ],
  "a clean-up that pays a stranger": [
    beside("otherInstructions", ({ user }) =>
      spl.createCloseAccountInstruction(exchange.sol.accountOf(user), stranger, user),
    ),
    UNNEEDED,
  ],
  "an account for a stranger": [beside("setupInstructions", ({ user }) => coin.open(stranger, user)), UNNEEDED],
  "an account that the route does not use": [beside("setupInstructions", ({ user }) => other.open(user)), UNNEEDED],
  "wider slippage, by its own account": [{ reply: set({ slippageBps: 51 }) }, /quotes 51 bps of slippage, not 50/],
  "wider slippage, by the instruction": [{ terms: set({ slippageBps: 5000 }) }, /slippage in bps is 5000, not 50/],
  "a platform fee": [{ terms: set({ platformFeeBps: 1 }) }, /platform fee in bps is 1/],
  "a fee on the surplus": [{ terms: set({ positiveSlippageBps: 1 }) }, /surplus in bps is 1/],
  "a second signer": [hidden(({ user }) => paySol(stranger, user, 1n)), /needs a signature from/],
  "another program": [
    { reply: (reply) => set({ programId: String(stranger) })(reply.swapInstruction) },
    /not one that we can read/,
  ],
  "an unknown instruction": [
    { reply: (reply) => set({ data: Buffer.alloc(60, 7).toString("base64") })(reply.swapInstruction) },
    /not one that we can read/,
  ],
  "a false lookup table": [{ reply: (reply) => void firstTable(reply).reverse() }, /does not hold what the reply says/],
  "a lookup table that does not exist": [
    { reply: set({ addressesByLookupTableAddress: { [newAddress()]: [] } }) },
    /lookup table \w+, which does not exist/,
  ],
  "a lookup table that is a mint": [
    { reply: set({ addressesByLookupTableAddress: { [USDC]: [] } }) },
    /which is another kind of account/,
  ],
  "no route": [failing(400, "No routes\nfound"), /^NOT_FOUND: Jupiter has no route for this swap: «No routes found»/],
  "no liquidity": [failing(400, "Insufficient liquidity"), /^NOT_FOUND: .*«Insufficient liquidity».*smaller amount/],
  "a quote of nothing": [{ reply: set({ outAmount: "0" }) }, /^NOT_FOUND: Jupiter has no route/],
  "a demand for a key": [failing(401, "Unauthorized"), /^INVALID_SETTING: .*JUPITER_API_KEY/],
  "no swap instruction": [{ reply: set({ swapInstruction: null }) }, SHAPE],
  "an amount that is no number": [{ reply: set({ outAmount: "1e6" }) }, SHAPE],
  "an account that is no address": [
    { reply: (reply) => set({ pubkey: "0" })(reply.swapInstruction.accounts[3]) },
    SHAPE,
  ],
};

describe.skipIf(!HAS_SURFPOOL)("Jupiter's reply", () => {
  beforeAll(async () => {
    exchange = await openExchange();
    usdc = exchange.usdc;
    [coin, other] = [await exchange.newToken(), await exchange.newToken()];
    purser = await exchange.start();
    for (const token of [usdc, other]) await token.give(purser.address, 10_000_000n);
    await coin.give(stranger, 0n);
    exchange.node.fund(String(stranger));
  });
  const order = () => ({ from: "USDC", to: coin.address, amount: "1" });

  test.each(Object.entries(REPLIES))("with %s signs nothing", async (_name, [changes, reason]) => {
    await exchange.offer(coin, 1_000_000n, changes);
    expect(await purser.refusal("swap", order())).toMatch(reason);
    const entries = await withJournal(purser, (journal) => journal.entries(100));
    expect(entries.flatMap(({ transactions }) => transactions)).toEqual([]);
    expect(exchange.relay.count("sendTransaction")).toBe(0);
  });

  test("that is honest goes ahead for the same wallet, with no tables or with one that has grown", async () => {
    const changes = [set({ addressesByLookupTableAddress: null }), (reply) => void firstTable(reply).pop()];
    for (const [index, reply] of changes.entries()) {
      await exchange.offer(coin, 1_000_000n, { pays: 995_000n, reply });
      expect(await purser.call("swap", { ...order(), idempotencyKey: `${index}` })).toMatchObject({
        received: "0.995",
      });
    }
    expect(await exchange.node.tokens(purser.address, USDC)).toBe(8_000_000n);
  });
});
