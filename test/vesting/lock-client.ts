import { createLockProgram, deriveEscrow, deriveEscrowMetadata, MEMO_PROGRAM_ID } from "@meteora-ag/met-lock-sdk";
import { createAssociatedTokenAccountIdempotentInstruction } from "@solana/spl-token";
import { Connection, Keypair, PublicKey } from "@solana/web3.js";
import { OFFLINE } from "../support/purser.ts";

/** The makers' client. It only encodes and decodes here, and reaches no node. */
export const program = createLockProgram(new Connection(OFFLINE), "confirmed");

const BN = program.coder.accounts.decode("vestingEscrow", blankEscrow()).cliffTime.constructor;
export const bn = (value) => new BN(String(value));

function blankEscrow() {
  const { discriminator } = program.idl.accounts.find(({ name }) => name === "vestingEscrow");
  return Buffer.concat([Buffer.from(discriminator), Buffer.alloc(288)]);
}

const mapValues = (fields, change) =>
  Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, change(value)]));
const withBns = (fields) => mapValues(fields, (value) => (typeof value === "bigint" ? bn(value) : value));

/** With bigints and addresses as text. */
export function decodeEscrow(data) {
  const plain = (value) => (value instanceof BN ? BigInt(`${value}`) : value.toBase58 ? `${value}` : value);
  return mapValues(program.coder.accounts.decode("vestingEscrow", data), plain);
}

export function encodeEscrow(fields, data = blankEscrow()) {
  const given = mapValues(withBns(fields), (value) => (typeof value === "string" ? new PublicKey(value) : value));
  return program.coder.accounts.encode("vestingEscrow", {
    ...program.coder.accounts.decode("vestingEscrow", data),
    ...given,
  });
}

/** `mint` is from `createMint`. */
export const openAccount = (payer, owner, mint) =>
  createAssociatedTokenAccountIdempotentInstruction(
    new PublicKey(payer),
    mint.accountOf(owner),
    new PublicKey(owner),
    mint.key,
    mint.program,
  );

const ofEscrow = (escrow, mint) => ({
  escrow: new PublicKey(escrow),
  tokenMint: mint.key,
  escrowToken: mint.accountOf(escrow),
  tokenProgram: mint.program,
  memoProgram: MEMO_PROGRAM_ID,
});

export async function create(mint, sender, recipient, terms, base = Keypair.generate()) {
  const escrow = deriveEscrow(base.publicKey);
  const parties = { base: base.publicKey, sender, senderToken: mint.accountOf(sender), recipient };
  const instruction = await program.methods
    .createVestingEscrowV2(withBns({ updateRecipientMode: 0, cancelMode: 0, ...terms }), null)
    .accountsPartial({ ...ofEscrow(escrow, mint), ...parties })
    .instruction();
  return { escrow: `${escrow}`, base, instructions: [openAccount(sender, escrow, mint), instruction] };
}

export const claim = (mint, escrow, recipient, recipientToken, most) =>
  program.methods
    .claimV2(bn(most), null)
    .accountsPartial({ ...ofEscrow(escrow, mint), recipient, recipientToken })
    .instruction();

export const cancel = (mint, escrow, { creator, recipient }, signer, rentReceiver = creator) =>
  program.methods
    .cancelVestingEscrow(null)
    .accountsPartial({
      ...ofEscrow(escrow, mint),
      creatorToken: mint.accountOf(creator),
      recipientToken: mint.accountOf(recipient),
      rentReceiver,
      signer,
    })
    .instruction();

export const close = (mint, escrow, creator) =>
  program.methods
    .closeVestingEscrow(null)
    .accountsPartial({
      ...ofEscrow(escrow, mint),
      escrowMetadata: deriveEscrowMetadata(new PublicKey(escrow)),
      creatorToken: mint.accountOf(creator),
      creator,
    })
    .instruction();

export const redirect = (escrow, signer, to) =>
  program.methods
    .updateVestingEscrowRecipient(new PublicKey(to), null)
    .accountsPartial({ escrow: new PublicKey(escrow), escrowMetadata: null, signer })
    .instruction();
