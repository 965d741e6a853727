import { getU64Decoder } from "@solana/kit";
import type { Account } from "../../chain/accounts.ts";
import { type Authorities, type DecodedAccount, heldPowers } from "../../chain/decoded-account.ts";
import type { DecodedInstruction, Scene } from "../../chain/decoded-instruction.ts";
import type { Instruction } from "../../chain/history/decode-transaction.ts";
import { decodeWhole } from "../../chain/layouts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { TAGS } from "./instructions.ts";
import { COLLECTION_AUTHORITY_RECORD, DELEGATE_RECORD, KEYS, UPDATE_ARGUMENTS } from "./metadata-layout.ts";
import { CREATION_FEE, isStub, surplusOf } from "./rent.ts";
import { asMetadataAccount } from "./token-metadata.ts";

function authoritiesOf(account: Account): Authorities | undefined {
  const { address, data } = account;
  const metadata = asMetadataAccount(account);
  // Once the text is locked, its authority can still vouch for a collection's members.
  if (metadata)
    return heldPowers({ [metadata.mutable ? "metadata authority" : "update authority"]: metadata.updateAuthority });
  if (data[0] === KEYS.collectionAuthority)
    return heldPowers({
      grantor: decodeWhole(COLLECTION_AUTHORITY_RECORD, data)?.grantor,
      "collection delegate": address,
    });
  const lent = (data[0] === KEYS.delegate || data[0] === KEYS.holderDelegate) && decodeWhole(DELEGATE_RECORD, data);
  return lent ? heldPowers({ grantor: lent.grantor, "metadata delegate": lent.delegate }) : undefined;
}

/**
 * A programmable NFT and its delegate show in its token account. The rent of its record and of metadata is a cost
 * that pays nobody: a transfer refunds one record as it pays for the next, and making metadata is asked about.
 */
export function decodeAccount(account: Account): DecodedAccount | undefined {
  const [key, isClosed] = [account.data[0], isStub(account)];
  const authorities = isClosed || key === KEYS.tokenRecord ? {} : authoritiesOf(account);
  if (!authorities) return undefined;
  const hasFee = isClosed || key === KEYS.metadata;
  const isSunk = hasFee || key === KEYS.tokenRecord;
  const units = surplusOf(account, hasFee ? CREATION_FEE.metadata : 0n);
  return { authorities, assets: isSunk ? [{ token: SOL, units, owner: account.address }] : [], isClosed };
}

export function decodeInstruction({ accounts, data }: Instruction, { words }: Scene): DecodedInstruction | undefined {
  const at = (index: number): string => {
    const address = accounts[index];
    if (address === undefined) throw new RangeError("too few accounts");
    return address;
  };
  const amountOf = (mint: string): string => words.phrase(getU64Decoder().decode(data, 2), mint);
  const [tag, version] = data;
  if (tag === TAGS.createAccount)
    return { kind: "governance", actor: at(2), verb: "create", object: `the metadata of ${at(1)}`, subject: at(1) };
  if (tag === TAGS.updateAccount)
    return { kind: "governance", actor: at(1), verb: "edit", object: `metadata ${at(0)}` };
  if (version !== 0) return undefined;
  if (tag === TAGS.update) {
    const { heir, mutable } = UPDATE_ARGUMENTS.decode(data, 2);
    const [by, object] = [{ actor: at(0), subject: at(4) }, `the metadata of ${at(3)}`];
    if (heir) return { ...by, kind: "handover", verb: "hand", object: `${object} to ${heir}` };
    return mutable === false
      ? { ...by, kind: "handover", verb: "lock", object }
      : { ...by, kind: "governance", verb: "edit", object };
  }
  if (tag === TAGS.burn) return { kind: "move", actor: at(0), verb: "burn", object: amountOf(at(4)) };
  if (tag !== TAGS.transfer) return undefined;
  const [from, account, owner, mint, actor, payer] = [at(1), at(2), at(3), at(4), at(9), at(10)];
  const object = `${amountOf(mint)}${from === actor ? "" : ` from ${from}`} to ${owner}`;
  return {
    kind: "move",
    actor,
    verb: "send",
    object,
    opens: { account, owner, mint },
    topsUp: { account, owner, payer },
  };
}
