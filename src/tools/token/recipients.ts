import type { Account } from "../../chain/accounts.ts";
import { isOnCurve } from "../../chain/derive-address.ts";
import { PurserError } from "../../core/errors.ts";
import type { Payment } from "../../core/payments.ts";
import { SYSTEM_PROGRAM } from "../../core/programs.ts";
import { asMint, associatedAddress, asTokenAccount, type TokenAccount } from "./token-accounts.ts";
import { opensFrozen, type Token } from "./tokens.ts";

/** An address as it was given, with what the chain holds there. */
export interface Recipient {
  address: string;
  account: Account | null;
  /** The caller knows that no key stands behind the address. */
  allowProgramOwner?: boolean;
}

/** Where tokens will arrive. */
export interface Destination {
  owner: string;
  address: string;
  /** Absent when the owner's associated account has to be opened first. */
  existing?: TokenAccount;
}

function unsafe(problem: string, remedy = "Ask for the recipient's wallet address."): never {
  throw new PurserError("UNSAFE_RECIPIENT", problem, remedy);
}

/** For the journal, which then knows a token account for one even after it is closed. */
export function payeeOf({ owner }: Destination, given: string): Pick<Payment, "to" | "writtenAs"> {
  return { to: owner, writtenAs: given === owner ? undefined : given };
}

export function closedTokenAccount(address: string, owner: string): PurserError {
  const problem = `${address} was a token account and has been closed, so what is sent there may be lost.`;
  return new PurserError("UNSAFE_RECIPIENT", problem, `Its owner was ${owner}: pay that address.`);
}

/** Refuses an address from which nobody could move what it is sent. */
export function assertCanHold({ address, account, allowProgramOwner }: Recipient): void {
  if (account?.executable) unsafe(`${address} is a program, not a wallet.`);
  if (asMint(account)) unsafe(`${address} is a token's mint, not a wallet.`);
  const held = asTokenAccount(account);
  if (held) unsafe(`${address} is a token account for ${held.mint}, not a wallet.`, `Its owner is ${held.owner}.`);
  if (allowProgramOwner) return;

  const remedy = "If it is meant to receive funds, as a multisig vault is, use transfer with allowProgramOwner: true.";
  if (account && (account.owner !== SYSTEM_PROGRAM || account.data.length > 0)) {
    unsafe(
      `${address} is a data account of program ${account.owner}, and only that program can move its funds.`,
      remedy,
    );
  }
  if (!isOnCurve(address)) {
    unsafe(`${address} is a program-derived address: it has no key, and only its program can move its funds.`, remedy);
  }
}

/** `associated` is what the chain holds at the recipient's associated address for this token. */
export function destinationOf(token: Token, recipient: Recipient, associated: Account | null): Destination {
  const given = asTokenAccount(recipient.account);
  const existing = given?.mint === token.address ? given : asTokenAccount(associated);
  if (!existing || existing !== given) {
    assertCanHold(recipient);
    if (existing && existing.owner !== recipient.address) {
      unsafe(
        `The token account of ${recipient.address} now belongs to ${existing.owner}.`,
        "Ask the recipient for another address.",
      );
    }
  }
  if (existing ? existing.state.isFrozen : opensFrozen(token)) {
    const problem = `The recipient's account for this token ${existing ? "is" : "would be opened"} frozen.`;
    throw new PurserError("TOKEN_RESTRICTED", problem, "Only the token's freeze authority can thaw it.");
  }
  if (existing) return { owner: existing.owner, address: existing.address, existing };
  return { owner: recipient.address, address: associatedAddress(recipient.address, token.address, token.program) };
}
