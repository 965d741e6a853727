import type { Account, Clock } from "../../chain/accounts.ts";
import { type AccountDescription, type DecodedAccount, heldPowers } from "../../chain/decoded-account.ts";
import type { Protocol } from "../../chain/protocol.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { allowedBy, asEscrow, claimableAt, LOCK_PROGRAM, remainingIn } from "./escrow.ts";
import { getPositions } from "./escrows.ts";
import { positionEvent } from "./position-event.ts";
import { showTime, totalOf, wordSchedule } from "./schedule.ts";

/** The tokens are in a token account of the escrow's. The escrow itself says whose they are. */
function decodeAccount(account: Account): DecodedAccount | undefined {
  const escrow = asEscrow(account);
  if (!escrow) return undefined;
  const { recipient, mint, cancelMode, redirectMode } = escrow;
  const sharedWith = allowedBy(cancelMode | redirectMode, escrow).filter((party) => party !== recipient);
  const owed = { token: mint, units: remainingIn(escrow), owner: recipient, sharedWith };
  return { authorities: { recipient }, assets: [{ ...owed, lock: "until it vests", claim: "vesting" }] };
}

async function describeAccount(account: Account, chain: Chain, clock: Clock): Promise<AccountDescription | undefined> {
  const escrow = asEscrow(account);
  if (!escrow) return undefined;
  const { mint, recipient, creator, cancelledAt, claimed } = escrow;
  const words = await chain.protocols.tokens.words(chain, [mint]);
  const [phrase, amount] = [(units: bigint) => words.phrase(units, mint), (units: bigint) => words.amount(units, mint)];
  const [left, free] = [remainingIn(escrow), claimableAt(escrow, clock.unixSeconds)];
  const terms = `${phrase(totalOf(escrow))} from ${creator} to ${recipient}: ${wordSchedule(escrow, amount)}`;
  const standing =
    cancelledAt > 0n
      ? `It was cancelled at ${showTime(cancelledAt)}.`
      : `${amount(claimed)} has been claimed, and ${amount(free)} can be claimed now.`;
  const holders = (mode: number): string | undefined => (left > 0n && allowedBy(mode, escrow).join(", ")) || undefined;
  return {
    kind: "vesting-escrow",
    summary: `A Jupiter Lock escrow that vests ${terms}. ${standing}`,
    authorities: heldPowers({ cancel: holders(escrow.cancelMode), "change recipient": holders(escrow.redirectMode) }),
    token: mint,
    amount: amount(left),
    state: cancelledAt > 0n ? "cancelled" : left === 0n ? "claimed" : left === free ? "vested" : "vesting",
  };
}

/**
 * No instruction is decoded. What a claim or a cancellation moves depends on when it lands, so in another's
 * transaction it is unknown, and is put to the owner. The actions state what they do in a `Commitment`.
 */
export const lock: Protocol = {
  name: "Jupiter Lock",
  programs: [LOCK_PROGRAM],
  decodeAccount,
  describeAccount,
  positionEvent,
  positions: getPositions,
  errors: {
    [LOCK_PROGRAM]: {
      6000: { reason: "an amount or a time is too large for the escrow's arithmetic" },
      6001: { reason: "the time between releases is zero" },
      6002: { reason: "that is not the escrow's token account" },
      6003: { reason: "the setting for who may change the recipient is not one that exists" },
      6004: { reason: "the setting for who may cancel is not one that exists" },
      6005: { reason: "the escrow does not let the signer do that", remedy: "inspect_address shows who may." },
      6006: { reason: "the recipient's token account is wrong" },
      6007: { reason: "the creator's token account is wrong" },
      6008: { reason: "the metadata is not that escrow's" },
      6009: { reason: "the cliff is before the start" },
      6010: { reason: "the escrow has been cancelled", remedy: "What had vested was paid out then." },
      6012: { reason: "the mint is not of a token program" },
      6013: { reason: "the token's transfer fee cannot be worked out" },
      6014: { reason: "Jupiter Lock does not take a token with these extensions", remedy: "Vest another token." },
      6018: { reason: "the accounts of the token's transfer hook are missing" },
      6019: { reason: "the escrow still holds tokens for its recipient" },
      6020: { reason: "the proof does not show that the recipient is on the list" },
      6021: { reason: "the escrow has not been cancelled" },
      6022: { reason: "the amount is zero" },
    },
  },
};
