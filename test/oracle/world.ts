import * as spl from "@solana/spl-token";
import { StakeProgram, SystemProgram } from "@solana/web3.js";
import {
  BANK,
  BOTH_KEYS,
  id,
  KEYED,
  KNOWN,
  MINTS,
  PEOPLE,
  SEEDED,
  SOL,
  STAKE,
  STRANGER,
  TOKEN_2022,
  VALIDATOR,
  WALLET,
} from "./cast.ts";
import { EPOCH, ledger, plain } from "./ledger.ts";
import { AMOUNTS, ANYONE, BLANKS, create, drawStake, initializeStake, openToken, pay, send } from "./opening.ts";
import { view } from "./views.ts";

const { AuthorityType, ExtensionType } = spl;
const EVERY_KEY = new Set([...BOTH_KEYS, ...MINTS.map(({ purse }) => id(purse))]);

/** Applies steps to a state with the signatures of `keys`, and passes over those that the programs refuse. */
export class Workshop {
  constructor(state, roll, keys) {
    Object.assign(this, { state, roll, keys });
  }

  try(instructions, epoch) {
    const next = ledger.run(this.state, instructions, this.keys, epoch);
    this.state = next ?? this.state;
    return !!next;
  }

  mint(mint) {
    const { key, program, decimals, purse, sink } = mint;
    const { chance, pick } = this.roll;
    const extensions = [
      [
        ExtensionType.PermanentDelegate,
        spl.createInitializePermanentDelegateInstruction(key, pick(ANYONE), TOKEN_2022),
      ],
      [
        ExtensionType.MintCloseAuthority,
        spl.createInitializeMintCloseAuthorityInstruction(key, pick(ANYONE), TOKEN_2022),
      ],
      [
        ExtensionType.TransferFeeConfig,
        spl.createInitializeTransferFeeConfigInstruction(key, null, pick(ANYONE), 100, SOL, TOKEN_2022),
      ],
    ].filter(() => program === TOKEN_2022 && chance(0.3));
    const hasFee = extensions.some(([type]) => type === ExtensionType.TransferFeeConfig);
    this.try([
      create(BANK, key, program, spl.getMintLen(extensions.map(([type]) => type))),
      ...extensions.map(([, instruction]) => instruction),
      spl.createInitializeMint2Instruction(key, decimals, BANK, pick([null, null, WALLET, STRANGER]), program),
      ...openToken(BANK, purse, mint, STRANGER, { hasFee }),
      ...openToken(BANK, sink),
      spl.createMintToInstruction(key, purse, BANK, 1000n * SOL, [], program),
      spl.createSetAuthorityInstruction(key, BANK, AuthorityType.MintTokens, pick([...ANYONE, null]), [], program),
    ]);
  }

  /** Opens and fills a token account, and lets its owners of the moment hand its powers about. */
  tokenAccount(key, mint, opener) {
    const { chance, pick } = this.roll;
    const { program, isNative, purse } = mint;
    const { hasFee, freezeAuthority } = view(this.state, mint.key);
    if (!this.try(openToken(opener, key, mint, opener, { hasFee }))) return;
    const units = chance(0.15) ? 0n : pick(AMOUNTS);
    this.try(
      isNative
        ? [pay(opener, key, units), spl.createSyncNativeInstruction(key, program)]
        : [send(mint, purse, key, STRANGER, units)],
    );
    if (chance(0.15)) this.try([pay(opener, key, pick(AMOUNTS))]);
    const owner = () => view(this.state, key).owner;
    const heir = () => pick(ANYONE.filter((person) => !person.equals(owner()) || chance(0.3)));
    const hand = (type) => this.try([spl.createSetAuthorityInstruction(key, owner(), type, heir(), [], program)]);
    const share = KNOWN.get(id(key)).associated ? 0.15 : 0.55;
    for (const odds of [share, share / 3]) {
      if (chance(odds)) hand(AuthorityType.CloseAccount);
      if (chance(odds / 2)) hand(AuthorityType.AccountOwner);
    }
    if (chance(0.25)) this.try([spl.createApproveInstruction(key, pick(ANYONE), owner(), pick(AMOUNTS), [], program)]);
    if (freezeAuthority && chance(0.08))
      this.try([spl.createFreezeAccountInstruction(key, mint.key, freezeAuthority, [], program)]);
  }

  /** Inactive, activating, active or deactivating. */
  stakeAccount(stakePubkey, opener, initialize = drawStake(this.roll, stakePubkey)) {
    const { chance, pick } = this.roll;
    if (!this.try([create(opener, stakePubkey, STAKE, StakeProgram.space, pick(AMOUNTS) * 2n), initialize])) return;
    const order = { stakePubkey, authorizedPubkey: view(this.state, stakePubkey).staker, votePubkey: VALIDATOR };
    if (chance(0.7)) return;
    this.try(StakeProgram.delegate(order).instructions, pick(this.keys === EVERY_KEY ? [EPOCH - 3n, EPOCH] : [EPOCH]));
    if (chance(0.3)) this.try(StakeProgram.deactivate(order).instructions);
  }

  nonceAccount(noncePubkey, fromPubkey) {
    const { pick } = this.roll;
    const lamports = Number(SOL + pick(AMOUNTS));
    const order = { fromPubkey, noncePubkey, authorizedPubkey: pick(ANYONE), lamports };
    this.try(SystemProgram.createNonceAccount(order).instructions);
  }

  blankAccount(key, opener) {
    const { pick } = this.roll;
    this.try([create(opener, key, ...pick(BLANKS), pick(AMOUNTS))]);
  }
}

/** Accounts as the wallet and a stranger have prepared them, by real instructions alone. */
export function drawWorld(roll, genesis) {
  const { chance, pick } = roll;
  const funded = PEOPLE.map((key) => [id(key), plain(1000n * SOL)]);
  const shop = new Workshop(new Map([...genesis, ...funded]), roll, EVERY_KEY);
  const [unused, opener] = [[...KEYED], () => pick([WALLET, STRANGER])];
  // A world with few tokens has many accounts of each.
  const mints = [MINTS[chance(0.8) ? 0 : 1], pick(MINTS.slice(2))];
  for (const mint of MINTS) {
    if (mint.isNative) shop.try(openToken(BANK, mint.sink));
    else if (mints.includes(mint)) shop.mint(mint);
  }
  for (const mint of mints) {
    for (const key of mint.associated) {
      if (chance(0.75)) shop.tokenAccount(key, mint, opener());
      else if (chance(0.3)) shop.try([pay(opener(), key, pick(AMOUNTS))]);
    }
    for (const key of unused.splice(0, 5)) shop.tokenAccount(key, mint, opener());
  }
  for (const key of unused.splice(0, 2)) shop.stakeAccount(key, WALLET, initializeStake(key, WALLET, WALLET));
  for (const key of unused.splice(0, 5)) shop.stakeAccount(key, opener());
  for (const key of unused.splice(0, 2)) shop.nonceAccount(key, opener());
  for (const key of unused.splice(0, 4)) shop.blankAccount(key, opener());
  if (chance(0.5)) shop.try([pay(WALLET, SEEDED[0], pick(AMOUNTS))]);
  const keys = [...PEOPLE, ...KEYED, ...SEEDED, ...mints.flatMap(({ associated }) => associated), mints[1].key];
  return { state: shop.state, mints, keys };
}
