import * as spl from "@solana/spl-token";
import { NONCE_ACCOUNT_LENGTH, StakeProgram, SystemProgram } from "@solana/web3.js";
import { FRIEND, id, KNOWN, SOL, STAKE, STRANGER, SYSTEM, TOKEN, TOKEN_2022, WALLET } from "./cast.ts";
import { rent } from "./ledger.ts";

/** Few and round, so that one instruction often undoes or passes on exactly what another did. */
export const AMOUNTS = [0n, 2n * SOL, 2n * SOL, 2n * SOL, 4n * SOL, 4n * SOL, 8n * SOL];
export const ANYONE = [WALLET, WALLET, WALLET, STRANGER, STRANGER, FRIEND];
export const FAR_EPOCH = 9000;
const NO_LOCKUP = { unixTimestamp: 0, epoch: 0, custodian: SYSTEM };

export const pay = (fromPubkey, toPubkey, lamports) => SystemProgram.transfer({ fromPubkey, toPubkey, lamports });

export const send = ({ key, decimals, program }, from, to, authority, units, signers = []) =>
  spl.createTransferCheckedInstruction(from, key, to, authority, units, decimals, signers, program);

/** An account with room for `space` bytes and nothing in them. */
export function create(fromPubkey, newAccountPubkey, programId, space, extra = 0n) {
  const order = { fromPubkey, newAccountPubkey, programId, space, lamports: Number(rent(space) + extra) };
  const { seeded } = KNOWN.get(id(newAccountPubkey));
  if (!seeded) return SystemProgram.createAccount(order);
  return SystemProgram.createAccountWithSeed({ ...order, basePubkey: WALLET, seed: seeded.seed });
}

/** Each kind of blank account as its program and size. */
export const BLANKS = [
  [STAKE, StakeProgram.space],
  [STAKE, StakeProgram.space],
  [TOKEN, spl.ACCOUNT_SIZE],
  [TOKEN_2022, spl.ACCOUNT_SIZE],
  [SYSTEM, NONCE_ACCOUNT_LENGTH],
  [SYSTEM, 0],
];

export function openAssociated(payer, key, open = spl.createAssociatedTokenAccountIdempotentInstruction) {
  const { owner, mint } = KNOWN.get(id(key)).associated;
  return open(payer, key, owner, mint.key, mint.program);
}

export function openToken(payer, key, mint, owner, { hasFee, extra } = {}) {
  if (KNOWN.get(id(key)).associated) return [openAssociated(payer, key)];
  const space = spl.getAccountLen(hasFee ? [spl.ExtensionType.TransferFeeAmount] : []);
  return [
    create(payer, key, mint.program, space, extra),
    spl.createInitializeAccount3Instruction(key, mint.key, owner, mint.program),
  ];
}

export const initializeStake = (stakePubkey, staker, withdrawer, lockup = NO_LOCKUP) =>
  StakeProgram.initialize({ stakePubkey, authorized: { staker, withdrawer }, lockup });

/** No lock-up, one that has ended, or one in force by its epoch or its time. */
export function drawLockup({ chance, pick }) {
  if (chance(0.6)) return NO_LOCKUP;
  const until = pick([{}, { epoch: 1 }, { epoch: FAR_EPOCH }, { epoch: FAR_EPOCH }, { unixTimestamp: 9e9 }]);
  return { ...NO_LOCKUP, ...until, custodian: pick([...ANYONE, SYSTEM]) };
}

export function drawStake(roll, key) {
  const withdrawer = roll.pick(ANYONE);
  return initializeStake(key, roll.chance(0.4) ? withdrawer : roll.pick(ANYONE), withdrawer, drawLockup(roll));
}

/** web3.js has no builder for SetLockup. */
export function setLockup(stake, authority, epoch) {
  const data = Buffer.alloc(23);
  data.writeUInt32LE(6);
  data[4] = data[13] = 1;
  data.writeBigUInt64LE(BigInt(epoch), 14);
  const keys = [
    { pubkey: stake, isWritable: true },
    { pubkey: authority, isSigner: true },
  ];
  return { programId: STAKE, keys, data };
}

/** Nor has spl-token one for WithdrawExcessLamports. */
export function withdrawExcess(programId, from, to, authority) {
  const keys = [...[from, to].map((pubkey) => ({ pubkey, isWritable: true })), { pubkey: authority, isSigner: true }];
  return { programId, keys, data: Buffer.of(38) };
}
