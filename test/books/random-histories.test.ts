import * as spl from "@solana/spl-token";
import { Keypair, StakeProgram, SystemProgram } from "@solana/web3.js";
import { expect, test } from "vitest";
import { VALIDATOR } from "../../src/sandbox/genesis.ts";
import { skipAhead } from "../support/clock.ts";
import { createMint } from "../support/mints.ts";
import { newAddress, openNode } from "../support/nodes.ts";
import { tempFolder } from "../support/purser.ts";
import { expectBalanced, wholeStatement } from "./support.ts";

const STAKED = "staked SOL";
const WSOL = spl.NATIVE_MINT.toBase58();
const [DAYS, MOVES_A_DAY, DAY_MS] = [5, 8, 86_400_000];

function diceOf(seed) {
  let state = seed;
  return (sides) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * sides);
  };
}

async function openWorld(roll) {
  const node = await openNode("sandbox");
  const purser = await node.start({ PURSER_FILES_DIR: tempFolder() });
  const { wallet } = purser;
  const [me, other] = [wallet.publicKey, node.newWallet()];
  const plain = await createMint(node, other);
  const taxed = await createMint(node, other, {
    extensions: [spl.ExtensionType.TransferFeeConfig],
    initialize: (key) => [spl.createInitializeTransferFeeConfigInstruction(key, null, null, 150, 10n ** 9n)],
  });
  const mints = [plain, taxed];
  for (const mint of mints) for (const holder of [other.publicKey, me]) await mint.give(holder, 10n ** 10n);
  const anyMint = () => mints[roll(2)];
  const pay = (mint, from, to, authority, units) =>
    spl.createTransferCheckedInstruction(from, mint.key, to, authority, units, 6, [], mint.program);
  const sol = (from, to, lamports) => SystemProgram.transfer({ fromPubkey: from, toPubkey: to, lamports });
  const [spares, stakes] = [[], []];
  const take = (list) => list.splice(roll(list.length), 1)[0];
  const confirmed = async (tool, input) =>
    expect(await purser.call(tool, { ...input, idempotencyKey: newAddress() })).toMatchObject({ status: "confirmed" });

  async function openStake(payer, withdrawer) {
    const account = Keypair.generate();
    const authorized = { staker: withdrawer, withdrawer };
    const terms = { fromPubkey: payer.publicKey, stakePubkey: account.publicKey, authorized, lamports: 3e9 + roll(99) };
    await node.send(StakeProgram.createAccount(terms).instructions, [payer, account]);
    return account.publicKey;
  }
  function handOver(stakePubkey, from, newAuthorizedPubkey) {
    const terms = { stakePubkey, authorizedPubkey: from.publicKey, newAuthorizedPubkey };
    return node.send(StakeProgram.authorize({ ...terms, stakeAuthorizationType: { index: 1 } }).instructions, [from]);
  }

  const moves = [
    () => confirmed("transfer", { to: newAddress(), amount: `0.0${1 + roll(99)}`, memo: "invoice" }),
    () => confirmed("transfer", { to: newAddress(), amount: `${1 + roll(50)}.5`, token: plain.address }),
    () => confirmed("batch_transfer", { csv: `${newAddress()},0.01\n${newAddress()},0.02` }),
    () => confirmed("burn_tokens", { token: plain.address, amount: `${1 + roll(9)}` }),
    () => confirmed("wrap_sol", { amount: `0.${1 + roll(9)}` }),
    async () => (await node.tokens(me, WSOL)) > 0n && confirmed("unwrap_sol", {}),
    () => confirmed("stake_sol", { amount: "1.5", validator: VALIDATOR.voteAccount }),
    () => node.send([sol(other.publicKey, me, 1 + roll(1e9))], [other]),
    () => node.send([sol(me, other.publicKey, 1 + roll(1e8))], [other, wallet]),
    () => node.send([sol(me, other.publicKey, 1e15 + roll(1e6))], [wallet], { mayFail: true }),
    // It names the token account, and not its owner.
    (mint = anyMint()) =>
      node.send([pay(mint, mint.accountOf(other.publicKey), mint.accountOf(me), other.publicKey, roll(1e8))], [other]),
    (mint = anyMint()) => {
      const [mine, theirs, units] = [mint.accountOf(me), mint.accountOf(other.publicKey), 1 + roll(1e7)];
      const approve = spl.createApproveInstruction(mine, other.publicKey, me, units, [], mint.program);
      return node
        .send([approve], [wallet])
        .then(() => node.send([pay(mint, mine, theirs, other.publicKey, units)], [other]));
    },
    async () => {
      const [account, lamports] = [Keypair.generate(), Number(await node.rent(165))];
      const [key, programId] = [account.publicKey, plain.program];
      const create = { fromPubkey: other.publicKey, newAccountPubkey: key, lamports, space: 165, programId };
      const open = [SystemProgram.createAccount(create), spl.createInitializeAccount3Instruction(key, plain.key, me)];
      await node.send(open, [other, account]);
      await node.send([spl.createMintToInstruction(plain.key, key, other.publicKey, 1 + roll(1e7))], [other]);
      spares.push(key);
    },
    async (spare = take(spares)) => {
      if (!spare) return;
      const units = (await node.account(spare)).data.readBigUInt64LE(64);
      const to = plain.accountOf(roll(2) ? me : other.publicKey);
      await node.send([pay(plain, spare, to, me, units), spl.createCloseAccountInstruction(spare, me, me)], [wallet]);
    },
    (spare = take(spares)) =>
      spare &&
      node.send(
        [spl.createSetAuthorityInstruction(spare, me, spl.AuthorityType.AccountOwner, other.publicKey)],
        [wallet],
      ),
    async () => stakes.push(await openStake(roll(2) ? wallet : other, me)),
    async () => handOver(await openStake(other, other.publicKey), other, me),
    (stake = take(stakes)) => stake && handOver(stake, wallet, other.publicKey),
    async (stakePubkey = take(stakes)) => {
      if (!stakePubkey) return;
      const terms = { stakePubkey, authorizedPubkey: me, toPubkey: me, lamports: await node.lamports(stakePubkey) };
      await node.send(StakeProgram.withdraw({ ...terms, lamports: Number(terms.lamports) }).instructions, [wallet]);
    },
    (sourceStakePubKey = stakes.length > 1 && take(stakes)) =>
      sourceStakePubKey &&
      node.send(StakeProgram.merge({ stakePubkey: stakes[0], sourceStakePubKey, authorizedPubkey: me }).instructions, [
        wallet,
      ]),
  ];

  async function balances() {
    const filters = [{ memcmp: { offset: 44, bytes: purser.address } }];
    const staked = await node.rpc("getProgramAccounts", String(StakeProgram.programId), {
      encoding: "base64",
      filters,
    });
    const tokens = [plain.address, taxed.address, WSOL].map(async (mint) => [mint, await node.tokens(me, mint)]);
    return {
      SOL: await node.lamports(me),
      [STAKED]: staked.reduce((total, { account }) => total + account.lamports, 0n),
      ...Object.fromEntries(await Promise.all(tokens)),
    };
  }
  return { purser, moves, balances, decimalsOf: (token) => (mints.some(({ address }) => address === token) ? 6 : 9) };
}

test.each([1, 2, 3])("history %i: every period opens and closes as the chain did, to the base unit", async (seed) => {
  const roll = diceOf(seed * 7919);
  const { purser, moves, balances, decimalsOf } = await openWorld(roll);
  const days = [];
  // Each move is made twice, in an order that the seed decides.
  const deck = [...moves, ...moves].map((move) => [roll(1e6), move]).sort(([a], [b]) => a - b);
  for (let day = 0; day < DAYS; day++) {
    skipAhead(DAY_MS);
    const start = { time: Date.now() - DAY_MS / 2, opening: await balances() };
    for (const [, move] of deck.splice(0, MOVES_A_DAY)) await move();
    days.push({ ...start, closing: await balances() });
  }

  for (const [index, first] of days.entries()) {
    for (const last of days.slice(index)) {
      const period = { since: new Date(first.time).toISOString(), until: new Date(last.time + DAY_MS).toISOString() };
      const token = roll(3) === 0 ? Object.keys(first.opening).filter((name) => name !== STAKED)[roll(4)] : undefined;
      const statement = await wholeStatement(purser, { ...period, token });
      expect(statement).toMatchObject({ complete: true, reasons: [] });
      const ends = expectBalanced(statement, decimalsOf);
      for (const name of token ? [token] : Object.keys(first.opening)) {
        const expected = { opening: first.opening[name], closing: last.closing[name] };
        expect(ends[name] ?? { opening: 0n, closing: 0n }, name).toEqual(expected);
      }
    }
  }
});
