import { sign } from "node:crypto";
import { PublicKey } from "@solana/web3.js";
import { Account, Clock, LiteSvm, Rent, TransactionMetadata } from "litesvm/dist/internal.js";
import { BANK, id, KNOWN, SOL, SYSTEM } from "./cast.ts";

const RENT_PER_BYTE = 5080n;
export const rent = (bytes) => RENT_PER_BYTE * BigInt(128 + bytes);

/** The sandbox is moved to this epoch, so that stake can have been delegated before it. */
export const EPOCH = 1046n;
const [SLOT, UNIX_SECONDS] = [EPOCH * 432_000n, 1_790_000_000n];

const rawKeys = new WeakMap();
const raw = (key) => rawKeys.get(key) ?? rawKeys.set(key, key.toBuffer()).get(key);
const compact = (length) => (length < 128 ? [length] : [(length & 127) | 128, length >> 7]);

let blockhashes = 0;
/** A nonce account can be used only once under each blockhash. */
function newBlockhash() {
  const bytes = Buffer.alloc(32);
  bytes.writeUInt32LE(++blockhashes);
  return bytes;
}

/** A legacy message. web3.js takes longer to compile one than LiteSVM takes to run it. */
export function compile(payer, instructions, blockhash = newBlockhash()) {
  const found = new Map([[id(payer), { key: payer, isSigner: true, isWritable: true }]]);
  for (const { pubkey, isSigner, isWritable } of instructions.flatMap((it) => [...it.keys, { pubkey: it.programId }])) {
    const meta = found.get(id(pubkey)) ?? found.set(id(pubkey), { key: pubkey }).get(id(pubkey));
    meta.isSigner ||= isSigner;
    meta.isWritable ||= isWritable;
  }
  const rank = ({ isSigner, isWritable }) => (isSigner ? 0 : 2) + (isWritable ? 0 : 1);
  const metas = [...found.values()].sort((a, b) => rank(a) - rank(b));
  const count = (wanted) => metas.filter((meta) => rank(meta) === wanted).length;
  const index = (key) => metas.indexOf(found.get(id(key)));
  const bytes = Buffer.concat([
    Buffer.of(count(0) + count(1), count(1), count(3), metas.length),
    ...metas.map(({ key }) => raw(key)),
    blockhash,
    Buffer.of(instructions.length),
    ...instructions.flatMap(({ programId, keys, data }) => [
      Buffer.of(index(programId), keys.length, ...keys.map(({ pubkey }) => index(pubkey)), ...compact(data.length)),
      data,
    ]),
  ]);
  const keysThat = (flag) => metas.filter((meta) => !flag || meta[flag]).map(({ key }) => key);
  return { bytes, keys: keysThat(), signers: keysThat("isSigner"), writable: keysThat("isWritable") };
}

/** The transaction's bytes, with the signatures of `keys` and blanks for the rest. */
export function toWire({ bytes, signers }, keys) {
  const signatureOf = (key) =>
    keys?.has(id(key)) ? sign(null, bytes, KNOWN.get(id(key)).privateKey) : Buffer.alloc(64);
  return Buffer.concat([Buffer.of(signers.length), ...signers.map(signatureOf), bytes]);
}

export const plain = (lamports) => ({ lamports, owner: SYSTEM, data: Buffer.alloc(0) });
const BANK_ACCOUNT = plain(1_000_000n * SOL);
const isSame = (a, b) => a?.lamports === b?.lamports && a?.owner === b?.owner && (!a || a.data.equals(b.data));

/** Runs transactions on the real programs. A state is a Map from address to account, and is never changed. */
class Ledger {
  svm = new LiteSvm();
  loaded = new Map();
  owners = new Map();

  constructor() {
    this.svm.setSigverify(false);
    this.svm.setBlockhashCheck(false);
    this.svm.setTransactionHistory(0n);
    this.svm.setRent(new Rent(RENT_PER_BYTE, 1, 50));
  }

  /** The state afterwards, or undefined if it fails or needs a signature from outside `keys`. The bank pays the fee. */
  run(state, instructions, keys, epoch) {
    const message = compile(BANK, instructions);
    if (message.signers.some((key) => key !== BANK && !keys.has(id(key)))) return undefined;
    return this.land(state, message, epoch);
  }

  land(state, message, epoch = EPOCH) {
    if (epoch !== this.epoch) this.svm.setClock(new Clock(SLOT, UNIX_SECONDS, epoch, epoch + 1n, UNIX_SECONDS));
    this.epoch = epoch;
    for (const key of message.keys) {
      if (key === BANK) this.load(key, BANK_ACCOUNT);
      else if (KNOWN.has(id(key)) || state.has(id(key))) this.load(key, state.get(id(key)));
    }
    const result = this.svm.sendVersionedTransaction(message.wire ?? toWire(message));
    if (!(result instanceof TransactionMetadata)) {
      if (message.keys[0] !== BANK) this.loaded.set(id(message.keys[0]), "charged a fee");
      return undefined;
    }
    const next = new Map(state);
    for (const key of message.writable.filter((key) => key !== BANK && KNOWN.has(id(key)))) {
      const [before, after] = [state.get(id(key)), this.read(key)];
      if (isSame(before, after)) continue;
      this.loaded.set(id(key), after);
      if (after) next.set(id(key), after);
      else next.delete(id(key));
    }
    return next;
  }

  load(key, account) {
    if (this.loaded.get(id(key)) === account) return;
    const { lamports, data, owner } = account ?? plain(0n);
    this.svm.setAccount(raw(key), new Account(lamports, data, raw(owner), false, 0n));
    this.loaded.set(id(key), account);
  }

  read(key) {
    const account = this.svm.getAccount(raw(key));
    const lamports = account?.lamports();
    if (!lamports) return undefined;
    const owner = Buffer.from(account.owner());
    const hex = owner.toString("hex");
    if (!this.owners.has(hex)) this.owners.set(hex, SYSTEM.toBuffer().equals(owner) ? SYSTEM : new PublicKey(owner));
    return { lamports, owner: this.owners.get(hex), data: Buffer.from(account.data()) };
  }
}

export const ledger = new Ledger();
