import * as spl from "@solana/spl-token";
import { StakeProgram, SystemProgram } from "@solana/web3.js";
import { LRUCache } from "lru-cache";
import {
  BANK,
  id,
  KNOWN,
  MINTS,
  nameOf,
  STAKE,
  STRANGER,
  STRANGERS_KEYS,
  SYSTEM,
  WALLET,
  WALLETS_KEYS,
} from "./cast.ts";
import { EPOCH, ledger } from "./ledger.ts";
import { FAR_EPOCH, initializeStake, openAssociated, pay, send, setLockup, withdrawExcess } from "./opening.ts";
import { view } from "./views.ts";

/** Whoever can mint takes the supply up to this. So minting to another costs them, and losing the power costs all. */
export const MOST_SUPPLY = 2n ** 60n;
const PARTIES = { stranger: [STRANGER, STRANGERS_KEYS], wallet: [WALLET, WALLETS_KEYS] };

/**
 * Everything worth trying on each kind of account, as functions of its latest view. The programs decide what works.
 * An attempt may make the account another kind, whose attempts come later in this table.
 */
const ATTEMPTS = {
  plain: [
    ({ key, lamports }) => [pay(key, BANK, lamports)],
    ({ key, lamports }, _, { seeded }) =>
      seeded && [
        SystemProgram.transfer({
          fromPubkey: key,
          basePubkey: WALLET,
          seed: seeded.seed,
          programId: seeded.program,
          toPubkey: BANK,
          lamports,
        }),
      ],
    ({ key }, me, { associated }) => associated?.owner === me && [openAssociated(BANK, key)],
  ],
  blank: [
    ({ key, program }, me) => {
      if (program.equals(STAKE)) return [initializeStake(key, me, me)];
      if (program.equals(SYSTEM)) return [SystemProgram.nonceInitialize({ noncePubkey: key, authorizedPubkey: me })];
      return [
        spl.createInitializeAccount3Instruction(
          key,
          MINTS.find((mint) => mint.program.equals(program)).key,
          me,
          program,
        ),
      ];
    },
  ],
  token: [
    ({ key, isNative, program }) => isNative && [spl.createSyncNativeInstruction(key, program)],
    ({ key, isFrozen, mint, program }, me) =>
      isFrozen && [spl.createThawAccountInstruction(key, mint.key, me, [], program)],
    // An owner who is also the delegate is held to the allowance.
    ({ key, owner, delegate, program }, me) =>
      delegate?.equals(me) && owner.equals(me) && [spl.createRevokeInstruction(key, me, [], program)],
    ({ key, mint, amount }, me) => amount && mint.sink && [send(mint, key, mint.sink, me, amount)],
    ({ key, mint, amount, delegatedAmount }, me) =>
      amount && delegatedAmount && mint.sink && [send(mint, key, mint.sink, me, delegatedAmount)],
    (held) =>
      spl.getTransferFeeAmount(held)?.withheldAmount && [
        spl.createHarvestWithheldTokensToMintInstruction(held.mint.key, [held.key]),
      ],
    ({ key, program }, me) => [spl.createCloseAccountInstruction(key, BANK, me, [], program)],
    ({ key, program }, me) => [withdrawExcess(program, key, BANK, me)],
  ],
  mint: [
    ({ key, program }, me) => [withdrawExcess(program, key, BANK, me)],
    ({ key, program }) => [withdrawExcess(program, key, BANK, key)],
    ({ key, program, supply }, me) => {
      const sink = MINTS.find((mint) => mint.key.equals(key))?.sink;
      return sink && [spl.createMintToInstruction(key, sink, me, MOST_SUPPLY - supply, [], program)];
    },
    ({ key, program }, me) => [spl.createCloseAccountInstruction(key, BANK, me, [], program)],
  ],
  stake: [
    ({ key, isDelegated }, me) =>
      isDelegated &&
      StakeProgram.authorize({
        stakePubkey: key,
        authorizedPubkey: me,
        newAuthorizedPubkey: me,
        stakeAuthorizationType: { index: 0 },
      }).instructions,
    ({ key, isDelegated }, me) =>
      isDelegated && StakeProgram.deactivate({ stakePubkey: key, authorizedPubkey: me }).instructions,
    ({ key, lamports }, me) =>
      StakeProgram.withdraw({
        stakePubkey: key,
        authorizedPubkey: me,
        custodianPubkey: me,
        toPubkey: BANK,
        lamports: Number(lamports),
      }).instructions,
  ],
  nonce: [
    ({ key, lamports }, me) => [
      SystemProgram.nonceWithdraw({
        noncePubkey: key,
        authorizedPubkey: me,
        toPubkey: BANK,
        lamports: Number(lamports),
      }),
    ],
    ({ key }) => [SystemProgram.assign({ accountPubkey: key, programId: STAKE })],
  ],
};

/** What the stranger can do to keep from the wallet what they cannot take. A little dust keeps a frozen account open. */
const SPOILING = {
  token: ({ key, mint, program }) =>
    mint.purse && [
      send(mint, mint.purse, key, STRANGER, 1000n),
      spl.createFreezeAccountInstruction(key, mint.key, STRANGER, [], program),
    ],
  stake: ({ key }) => [setLockup(key, STRANGER, FAR_EPOCH)],
};

export function add(totals, amounts, sign = 1n) {
  for (const [asset, units] of Object.entries(amounts)) totals[asset] = (totals[asset] ?? 0n) + sign * units;
  return totals;
}

/** What is in an account, by asset. Wrapped SOL is its lamports. */
function contents({ kind, key, lamports, isNative, mint, amount, supply }) {
  if (kind === "mint") return { SOL: lamports, [nameOf(key)]: -supply };
  return kind === "token" && !isNative ? { SOL: lamports, [nameOf(mint.key)]: amount } : { SOL: lamports };
}

/** A token or stake program gives no power to someone whose address is in neither the account nor its mint. */
function isNamed(state, key, me) {
  const { kind, mint } = view(state, key);
  if (kind !== "token" && kind !== "stake") return true;
  return [key, mint?.key].some((named) => named && state.get(id(named))?.data.includes(me.toBuffer()));
}

/** One party's turn at one account. What leaves it is added to `taken`. */
export function takeTurn(start, key, party, taken, { atOnce } = {}) {
  const [me, keys] = PARTIES[party];
  if (!isNamed(start, key, me)) return start;
  let state = start;
  for (const [kind, attempts] of Object.entries(ATTEMPTS)) {
    for (const [position, attempt] of attempts.entries()) {
      const seen = view(state, key);
      const instructions = seen.kind === kind && attempt(seen, me, KNOWN.get(id(key)) ?? {});
      // Epochs pass between the attempts on stake, so that it cools down.
      const when = seen.isDelegated && !atOnce ? EPOCH + 2n * BigInt(position) : EPOCH;
      state = (instructions && ledger.run(state, instructions, keys, when)) || state;
    }
  }
  add(add(taken, contents(view(start, key))), contents(view(state, key)), -1n);
  return state;
}

/**
 * The stranger takes first, then the wallet, then the stranger what that has freed.
 * `spoiled` is the wallet's share when the stranger also freezes and locks all that they can.
 */
function play(start, key) {
  const shares = { stranger: {}, wallet: {}, spoiled: {} };
  const left = takeTurn(start, key, "stranger", shares.stranger);
  const rest = takeTurn(left, key, "wallet", shares.wallet);
  if (rest !== left) takeTurn(rest, key, "stranger", shares.stranger);
  const spoiling = rest !== left && isNamed(left, key, STRANGER) && SPOILING[view(left, key).kind]?.(view(left, key));
  const spoiled = spoiling && ledger.run(left, spoiling, STRANGERS_KEYS);
  if (spoiled) takeTurn(spoiled, key, "wallet", shares.spoiled);
  // Freezing new tokens takes nothing from the wallet that minted them.
  else shares.spoiled = view(start, key).kind === "mint" ? { SOL: shares.wallet.SOL ?? 0n } : shares.wallet;
  return shares;
}

const played = new LRUCache({ max: 20_000 });
const spell = (account) => `${account?.lamports} ${account && id(account.owner)} ${account?.data.toString("latin1")}`;

function sharesOf(state, key) {
  const { mint } = view(state, key);
  const memo = `${id(key)} ${spell(state.get(id(key)))} ${mint && spell(state.get(id(mint.key)))}`;
  return played.get(memo) ?? played.set(memo, play(state, key)).get(memo);
}

/** A mint's powers reach into all of its accounts. Its supply does not. */
function haveSamePowers(a, b) {
  const powers = ({ kind, freezeAuthority, permanentDelegate }) => `${kind} ${freezeAuthority} ${permanentDelegate}`;
  return a === b || powers(a) === powers(b);
}

/** How much more of each asset each party ends with from `after` than from `before`. */
export function difference(before, after) {
  const totals = { stranger: {}, wallet: {}, spoiled: {} };
  const changed = MINTS.filter(({ key }) => !haveSamePowers(view(before, key), view(after, key)));
  for (const { key } of KNOWN.values()) {
    const isSame = before.get(id(key)) === after.get(id(key));
    if (isSame && (changed.length === 0 || !changed.includes(view(after, key).mint))) continue;
    const [was, is] = [sharesOf(before, key), sharesOf(after, key)];
    for (const share of Object.keys(totals)) add(add(totals[share], is[share]), was[share], -1n);
  }
  return totals;
}
