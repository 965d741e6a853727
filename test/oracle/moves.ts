import * as spl from "@solana/spl-token";
import { ComputeBudgetProgram, StakeProgram, SystemProgram } from "@solana/web3.js";
import { BOTH_KEYS, FRIEND, id, KNOWN, SOL, STAKE, STRANGER, SYSTEM, TOKEN_2022, VALIDATOR, WALLET } from "./cast.ts";
import {
  AMOUNTS,
  ANYONE,
  BLANKS,
  create,
  drawStake,
  FAR_EPOCH,
  openAssociated,
  openToken,
  pay,
  send,
  setLockup,
  withdrawExcess,
} from "./opening.ts";
import { view } from "./views.ts";

const { AuthorityType } = spl;
class NoSuchAccount extends Error {}
const NONE = new NoSuchAccount();

/** The choices that a move makes. They favour the accounts that earlier moves named, so that moves act together. */
function choices(roll, world, state, named, keys) {
  const { chance, pick } = roll;
  const account = (kinds, fits = () => true) => {
    const among = (list) =>
      list.map((key) => view(state, key)).filter((seen) => (!kinds || kinds.includes(seen.kind)) && fits(seen));
    const found = (chance(0.6) && pick(among(named))) || pick(among(world.keys));
    if (!found) throw NONE;
    return found;
  };
  const signer = (...candidates) => {
    const found = pick(candidates.filter((key) => key && keys.has(id(key))));
    if (!found) throw NONE;
    return found;
  };
  const mintOf = ({ mint }) => view(state, mint.key);
  return {
    ...roll,
    account,
    signer,
    mintOf,
    mints: world.mints,
    payer: () => signer(WALLET, WALLET, WALLET, STRANGER),
    anywhere: () => (chance(0.3) ? pick([WALLET, WALLET, STRANGER, FRIEND]) : account().key),
    spender: (held) => signer(held.owner, held.owner, held.delegate, mintOf(held).permanentDelegate),
    upTo: (most) => pick([most, ...AMOUNTS.filter((units) => units <= most)]),
    unused: (program) =>
      account(["missing"], ({ key }) => {
        const { associated, seeded } = KNOWN.get(id(key));
        return !associated && (!seeded || seeded.program.equals(program));
      }).key,
  };
}

const withSync = ({ chance }, to) =>
  to.isNative && chance(0.6) ? [spl.createSyncNativeInstruction(to.key, to.program)] : [];

function initialize(c, { key, program }) {
  if (program.equals(STAKE)) return drawStake(c, key);
  if (program.equals(SYSTEM))
    return SystemProgram.nonceInitialize({ noncePubkey: key, authorizedPubkey: c.pick(ANYONE) });
  const mint = c.pick(c.mints.filter((mint) => mint.program.equals(program))) ?? c.mints[0];
  return spl.createInitializeAccount3Instruction(key, mint.key, c.pick(ANYONE), program);
}

const stakeOrder = (c, role) => {
  const stake = c.account(["stake"], (seen) => BOTH_KEYS.has(id(seen[role])));
  const custodianPubkey = BOTH_KEYS.has(id(stake.custodian)) && c.chance(0.5) ? stake.custodian : undefined;
  return [{ stakePubkey: stake.key, authorizedPubkey: c.signer(stake[role]), custodianPubkey }, stake];
};

/** Each move as its weight and a function from choices to instructions. */
const MOVES = {
  "pay SOL": [
    12,
    (c, to = c.account(c.chance(0.5) ? ["token", "stake", "nonce"] : undefined)) => [
      pay(c.payer(), to.key, c.pick(AMOUNTS)),
      ...withSync(c, to),
    ],
  ],
  "pay SOL to a person": [4, (c) => pay(c.payer(), c.pick(ANYONE), c.pick(AMOUNTS))],
  "pay SOL from a key": [
    1,
    (c, from = c.account(["plain"])) => pay(c.signer(from.key), c.anywhere(), c.upTo(from.lamports)),
  ],
  "pay SOL from a seed": [
    0.3,
    (c, from = c.account(["plain"], ({ key }) => KNOWN.get(id(key)).seeded)) =>
      SystemProgram.transfer({
        fromPubkey: from.key,
        basePubkey: WALLET,
        seed: "SYSTEM",
        programId: SYSTEM,
        toPubkey: c.anywhere(),
        lamports: from.lamports,
      }),
  ],
  "create blank": [
    2,
    (c, [program, space] = c.pick(BLANKS)) => create(c.payer(), c.unused(program), program, space, c.pick(AMOUNTS)),
  ],
  "allocate and assign": [
    0.5,
    (c, accountPubkey = c.account(["plain"]).key, [programId, space] = c.pick(BLANKS)) =>
      [SystemProgram.allocate({ accountPubkey, space }), SystemProgram.assign({ accountPubkey, programId })].filter(
        () => c.chance(0.8),
      ),
  ],
  initialize: [2.5, (c) => initialize(c, c.account(["blank"]))],
  "open token account": [
    3,
    (c, mint = c.pick(c.mints)) =>
      openToken(c.payer(), c.unused(mint.program), mint, c.pick(ANYONE), {
        ...c.mintOf({ mint }),
        extra: c.pick([0n, 2n * SOL]),
      }),
  ],
  "open associated": [3, (c) => openAssociated(c.payer(), c.pick(c.pick(c.mints).associated))],
  "create mint": [
    0.4,
    (c, { program } = c.pick(c.mints), key = c.unused(program)) => [
      create(c.payer(), key, program, spl.MINT_SIZE, c.pick([0n, 2n * SOL])),
      spl.createInitializeMint2Instruction(key, 9, c.pick(ANYONE), c.pick([null, ...ANYONE]), program),
    ],
  ],
  reallocate: [
    0.4,
    (c, held = c.account(["token"], ({ program }) => program.equals(TOKEN_2022))) =>
      spl.createReallocateInstruction(held.key, c.payer(), [spl.ExtensionType.MemoTransfer], c.signer(held.owner)),
  ],
  sync: [
    1,
    (c, held = c.account(["token"], ({ isNative }) => isNative)) =>
      spl.createSyncNativeInstruction(held.key, held.program),
  ],
  "send tokens": [
    16,
    (c, from = c.account(["token"], ({ owner, amount }) => (amount && owner.equals(WALLET)) || c.chance(0.3))) => {
      const to = c.account(["token"], ({ mint, key }) => mint === from.mint && (key !== from.key || c.chance(0.1)));
      const [authority, units] = [c.spender(from), c.upTo(from.amount)];
      if (c.chance(0.7)) return send(from.mint, from.key, to.key, authority, units);
      return spl.createTransferInstruction(from.key, to.key, authority, units, [], from.program);
    },
  ],
  mint: [
    4,
    (c, to = c.account(["token"])) =>
      spl.createMintToInstruction(
        to.mint.key,
        to.key,
        c.signer(c.mintOf(to).mintAuthority),
        c.pick(AMOUNTS),
        [],
        to.program,
      ),
  ],
  burn: [
    2,
    (c, from = c.account(["token"], ({ isNative }) => !isNative)) =>
      spl.createBurnInstruction(from.key, from.mint.key, c.spender(from), c.upTo(from.amount), [], from.program),
  ],
  close: [
    2,
    (c, held = c.account(["token"], ({ isNative, amount }) => isNative || !amount)) =>
      spl.createCloseAccountInstruction(
        held.key,
        c.anywhere(),
        c.signer(held.closeAuthority ?? held.owner),
        [],
        held.program,
      ),
  ],
  "withdraw excess": [
    0.2,
    (c, held = c.account(["token"])) => withdrawExcess(held.program, held.key, c.anywhere(), c.signer(held.owner)),
  ],
  approve: [
    1,
    (c, { key, owner, program } = c.account(["token"])) =>
      spl.createApproveInstruction(key, c.pick(ANYONE), c.signer(owner), c.pick(AMOUNTS), [], program),
  ],
  revoke: [
    1,
    (c, held = c.account(["token"], ({ delegate }) => delegate)) =>
      spl.createRevokeInstruction(held.key, c.signer(held.owner, held.delegate), [], held.program),
  ],
  "set token authority": [
    2,
    (c, held = c.account(["token", "mint"])) => {
      const powers =
        held.kind === "token"
          ? { AccountOwner: held.owner, CloseAccount: held.closeAuthority ?? held.owner }
          : {
              MintTokens: held.mintAuthority,
              FreezeAccount: held.freezeAuthority,
              PermanentDelegate: held.permanentDelegate,
              CloseMint: held.closeAuthority,
            };
      const [type, holder] = c.pick(Object.entries(powers));
      return spl.createSetAuthorityInstruction(
        held.key,
        c.signer(holder),
        AuthorityType[type],
        c.pick([...ANYONE, null]),
        [],
        held.program,
      );
    },
  ],
  "hand over": [
    5,
    (
      c,
      seen = c.account(["token", "stake", "nonce"], ({ owner, staker, authority }) =>
        (owner ?? staker ?? authority).equals(STRANGER),
      ),
    ) => {
      const [{ key, kind, program }, heir] = [seen, c.pick([WALLET, FRIEND])];
      const order = { stakePubkey: key, noncePubkey: key, authorizedPubkey: STRANGER, newAuthorizedPubkey: heir };
      if (kind === "token")
        return spl.createSetAuthorityInstruction(key, STRANGER, AuthorityType.AccountOwner, heir, [], program);
      if (kind === "nonce") return SystemProgram.nonceAuthorize(order);
      return (seen.withdrawer.equals(STRANGER) ? [0, 1] : [0]).flatMap(
        (index) => StakeProgram.authorize({ ...order, stakeAuthorizationType: { index } }).instructions,
      );
    },
  ],
  "freeze or thaw": [
    1,
    (c, held = c.account(["token"])) =>
      (held.isFrozen ? spl.createThawAccountInstruction : spl.createFreezeAccountInstruction)(
        held.key,
        held.mint.key,
        c.signer(c.mintOf(held).freezeAuthority),
        [],
        held.program,
      ),
  ],
  "open stake": [
    1.2,
    (c, key = c.unused(STAKE)) => [
      create(c.payer(), key, STAKE, StakeProgram.space, c.pick(AMOUNTS)),
      drawStake(c, key),
    ],
  ],
  "withdraw stake": [
    8,
    (c, [order, stake] = stakeOrder(c, "withdrawer")) =>
      StakeProgram.withdraw({ ...order, toPubkey: c.anywhere(), lamports: Number(c.upTo(stake.lamports)) }),
  ],
  split: [
    4,
    (c, [order, stake] = stakeOrder(c, "staker")) => {
      const isNew = c.chance(0.6);
      const splitStakePubkey = isNew
        ? c.unused(STAKE)
        : c.account(["blank"], ({ program }) => program.equals(STAKE)).key;
      const split = StakeProgram.splitInstruction({
        ...order,
        splitStakePubkey,
        lamports: Number(c.upTo(stake.lamports)),
      });
      return isNew
        ? [create(c.payer(), splitStakePubkey, STAKE, StakeProgram.space, c.pick([0n, 0n, 2n * SOL])), split]
        : split;
    },
  ],
  merge: [
    1.5,
    (c, [order, stake] = stakeOrder(c, "staker")) => {
      const source = c.account(
        ["stake"],
        ({ key, staker, withdrawer }) =>
          key !== stake.key && staker.equals(stake.staker) && withdrawer.equals(stake.withdrawer),
      );
      return StakeProgram.merge({ ...order, sourceStakePubKey: source.key });
    },
  ],
  "set stake authority": [
    1.2,
    (c, index = c.pick([0, 1]), [order] = stakeOrder(c, c.pick(["withdrawer", index ? "withdrawer" : "staker"]))) =>
      StakeProgram.authorize({ ...order, newAuthorizedPubkey: c.pick(ANYONE), stakeAuthorizationType: { index } }),
  ],
  "set lock-up": [
    1.5,
    (c, stake = c.account(["stake"])) =>
      setLockup(stake.key, c.signer(stake.withdrawer, stake.custodian), c.pick([0, FAR_EPOCH])),
  ],
  "delegate or deactivate": [
    0.7,
    (c, [order, stake] = stakeOrder(c, "staker")) =>
      stake.isDelegated ? StakeProgram.deactivate(order) : StakeProgram.delegate({ ...order, votePubkey: VALIDATOR }),
  ],
  "withdraw nonce": [
    0.3,
    (c, nonce = c.account(["nonce"])) =>
      SystemProgram.nonceWithdraw({
        noncePubkey: nonce.key,
        authorizedPubkey: c.signer(nonce.authority),
        toPubkey: c.anywhere(),
        lamports: Number(c.upTo(nonce.lamports)),
      }),
  ],
  "set nonce authority": [
    0.7,
    (c, nonce = c.account(["nonce"])) =>
      SystemProgram.nonceAuthorize({
        noncePubkey: nonce.key,
        authorizedPubkey: c.signer(nonce.authority),
        newAuthorizedPubkey: c.pick(ANYONE),
      }),
  ],
  "priority fee": [0.5, () => ComputeBudgetProgram.setComputeUnitPrice({ microLamports: 1_000_000 })],
};

export const MOVE_NAMES = Object.keys(MOVES);
const WEIGHTED = MOVE_NAMES.flatMap((name) => Array(Math.round(MOVES[name][0] * 10)).fill(name));

/** The Stake program takes any signer in the list as the authority, so the usual place can name someone else. */
function withDecoy({ programId, keys, data }) {
  const isWallet = ({ pubkey, isSigner }) => isSigner && pubkey.equals(WALLET);
  if (!programId.equals(STAKE)) return { programId, keys, data };
  const decoys = keys.map((meta) => (isWallet(meta) ? { pubkey: STRANGER, isSigner: true } : meta));
  return { programId, data, keys: [...decoys, ...keys.filter(isWallet)] };
}

/** One move that may well run on `state` with the signatures of `keys`, or undefined. */
export function drawMove(roll, world, state, named, keys) {
  const name = roll.pick(WEIGHTED);
  try {
    const made = MOVES[name][1](choices(roll, world, state, named, keys));
    const instructions = [made.instructions ?? made].flat();
    return { name, instructions: roll.chance(0.15) ? instructions.map(withDecoy) : instructions };
  } catch (error) {
    if (error !== NONE) throw error;
  }
}
