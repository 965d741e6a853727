import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { asSpent } from "../../core/known-tokens.ts";
import { Commitment } from "../../spend/commitment.ts";
import { claimableAt, type Escrow, LOCK_PROGRAM, remainingIn } from "../../tools/lock/escrow.ts";
import { getEscrow } from "../../tools/lock/escrows.ts";
import { claim, close } from "../../tools/lock/instructions.ts";
import { nextRelease, showTime } from "../../tools/lock/schedule.ts";
import { transferFee } from "../../tools/token/token-transfer.ts";
import { formatTokens } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import {
  EXAMPLE_ESCROW,
  escrowField,
  phrase,
  readReceiving,
  receiving,
  unwrapIfNew,
  wrappedWarning,
} from "./escrow-plan.ts";

function nothingToClaim(escrow: Escrow, now: bigint): PurserError {
  const refusal = (problem: string, remedy: string): PurserError => new PurserError("INVALID_INPUT", problem, remedy);
  if (escrow.cancelledAt > 0n)
    return refusal(
      `The escrow was cancelled at ${showTime(escrow.cancelledAt)}.`,
      "What had vested was paid out then.",
    );
  if (remainingIn(escrow) === 0n) return refusal("All of it has been claimed.", "There is nothing to do.");
  return refusal(
    "Nothing has vested that is still unclaimed.",
    `The next release is at ${showTime(nextRelease(escrow, now))}.`,
  );
}

export const claimVested = defineWrite({
  name: "claim_vested",
  title: "Claim vested tokens",
  description:
    "Takes all that has vested to this wallet out of a Jupiter Lock escrow. inspect_address shows its schedule.",
  toolset: "vesting",
  input: { address: escrowField() },
  output: { address: z.string(), token: z.string(), amount: z.string(), remaining: z.string() },
  examples: [{ request: "Claim what has vested.", input: { address: EXAMPLE_ESCROW } }],
  async plan({ address }, context) {
    const { chain } = context;
    const [wallet, escrow] = await Promise.all([context.wallet(), getEscrow(chain, address)]);
    if (escrow.recipient !== wallet)
      throw new PurserError("FORBIDDEN", `The escrow vests to ${escrow.recipient}.`, "Only that wallet can claim it.");
    const own = await readReceiving(chain, wallet, escrow.mint, wallet);
    const { token } = own;
    const units = claimableAt(escrow, token.clock.unixSeconds);
    if (units === 0n) throw nothingToClaim(escrow, token.clock.unixSeconds);

    const [fee, remaining] = [transferFee(token, units), remainingIn(escrow) - units];
    const closes = remaining === 0n && escrow.creator === wallet ? [close(escrow, token)] : [];
    const step = {
      // The amount is named, so that what lands is what was shown, whatever vests meanwhile.
      instructions: [...own.open, claim(escrow, token, units), ...closes, ...unwrapIfNew(own.destination, token)],
      intent: receiving(token, units - fee, own.rent),
      commitment: new Commitment({ program: LOCK_PROGRAM, records: [address] }),
    };
    return {
      summary: `Claim ${phrase(units, token)} from escrow ${address}${closes.length > 0 ? ", and close it" : ""}.`,
      steps: [step],
      details: {
        address,
        token: asSpent(token.address),
        amount: formatTokens(units - fee, token),
        remaining: formatTokens(remaining, token),
      },
      warnings: [
        ...(fee > 0n ? [`The token's issuer keeps a fee of ${phrase(fee, token)}.`] : []),
        ...wrappedWarning(own),
      ],
    };
  },
});
