import { z } from "zod";
import { max } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { asSpent } from "../../core/known-tokens.ts";
import { Commitment } from "../../spend/commitment.ts";
import type { Plan } from "../../spend/plan.ts";
import { allowedBy, claimableAt, type Escrow, LOCK_PROGRAM, remainingIn, unvestedAt } from "../../tools/lock/escrow.ts";
import { getEscrow } from "../../tools/lock/escrows.ts";
import { cancel, close } from "../../tools/lock/instructions.ts";
import { transferFee } from "../../tools/token/token-transfer.ts";
import { formatTokens } from "../../tools/token/tokens.ts";
import { defineWrite } from "../define.ts";
import {
  EXAMPLE_ESCROW,
  escrowField,
  phrase,
  type Receiving,
  readReceiving,
  receiving,
  unwrapIfNew,
  wrappedWarning,
} from "./escrow-plan.ts";

/** More vests while a request waits ten minutes for the owner, and while its transaction is on the way. */
const LANDS_WITHIN_SECONDS = 900n;

type Part = Omit<Plan, "details">;

function assertMayCancel(escrow: Escrow, wallet: string): void {
  if (remainingIn(escrow) === 0n) {
    if (escrow.creator === wallet) return;
    throw new PurserError("INVALID_INPUT", "The escrow has already ended.", "There is nothing to do.");
  }
  const allowed = allowedBy(escrow.cancelMode, escrow);
  if (allowed.includes(wallet)) return;
  const problem =
    allowed.length > 0 ? `Only ${allowed.join(" or ")} can cancel this escrow.` : "This escrow cannot be cancelled.";
  throw new PurserError("FORBIDDEN", problem, "Its recipient can claim the tokens as they vest.");
}

function closeEnded(escrow: Escrow, own: Receiving): Part {
  const { token, destination, open, rent } = own;
  const step = {
    instructions: [...open, close(escrow, token), ...unwrapIfNew(destination, token)],
    intent: receiving(token, 0n, rent),
    commitment: new Commitment({ program: LOCK_PROGRAM, records: [escrow.address] }),
  };
  return { summary: `Close escrow ${escrow.address}, which has ended, and take back its rent.`, steps: [step] };
}

/** What has vested was counted as paid when it was locked, so its delivery is no new payment. */
function takeBack(escrow: Escrow, own: Receiving, other: Receiving | undefined, least: bigint): Part {
  const { token, destination } = own;
  const { address, recipient } = escrow;
  const now = token.clock.unixSeconds;
  const opens = other?.open ?? [];
  const ending = [cancel(escrow, token, destination.owner), close(escrow, token), ...unwrapIfNew(destination, token)];
  const step = {
    instructions: [...own.open, ...opens, ...ending],
    intent: receiving(token, least, own.rent + (other?.rent ?? 0n)),
    commitment: new Commitment({
      program: LOCK_PROGRAM,
      records: [address, recipient],
      // Anyone can make an escrow that names the wallet as its creator, and so have it pay their rent.
      payees: opens.length > 0 ? [recipient] : [],
    }),
    payments: [],
  };
  const [back, vested] = [unvestedAt(escrow, now), claimableAt(escrow, now)].map((units) => phrase(units, token));
  return {
    summary: `Cancel escrow ${address}: ${back} comes back, and ${recipient} gets the ${vested} that has vested.`,
    steps: [step],
  };
}

/** A recipient who cancels gives the rest to the creator, which is a payment. */
function giveUp(escrow: Escrow, own: Receiving, other: Receiving): Part {
  const { token, destination } = own;
  const { address, creator } = escrow;
  const [units, vested] = [unvestedAt(escrow, token.clock.unixSeconds), claimableAt(escrow, token.clock.unixSeconds)];
  const step = {
    instructions: [
      ...own.open,
      ...other.open,
      cancel(escrow, token, destination.owner),
      ...unwrapIfNew(destination, token),
    ],
    intent: { ...receiving(token, vested - transferFee(token, vested), own.rent + other.rent), recipients: [creator] },
    commitment: new Commitment({ program: LOCK_PROGRAM, records: [address], outflows: { [token.address]: units } }),
    payments: units > 0n ? [{ to: creator, token: token.address, amount: formatTokens(units, token) }] : [],
  };
  const summary = `Cancel escrow ${address}: give up ${phrase(units, token)} to ${creator}, and take the ${phrase(vested, token)} that has vested.`;
  return { summary, steps: [step] };
}

export const cancelVesting = defineWrite({
  name: "cancel_vesting",
  title: "Cancel vesting",
  description:
    "Ends a cancellable Jupiter Lock escrow: its recipient gets what has vested, and its creator the rest. On one of this wallet's making that has ended, it takes back the rent.",
  toolset: "vesting",
  input: { address: escrowField() },
  output: { address: z.string(), token: z.string() },
  examples: [{ request: "She has left: stop her vesting.", input: { address: EXAMPLE_ESCROW } }],
  async plan({ address }, context) {
    const { chain } = context;
    const [wallet, escrow] = await Promise.all([context.wallet(), getEscrow(chain, address)]);
    assertMayCancel(escrow, wallet);
    const isOver = remainingIn(escrow) === 0n;
    const counterparty = [escrow.creator, escrow.recipient].find((party) => party !== wallet && !isOver);
    const [own, other] = await Promise.all([
      readReceiving(chain, wallet, escrow.mint, wallet),
      counterparty ? readReceiving(chain, wallet, escrow.mint, counterparty) : undefined,
    ]);
    const { token } = own;
    const now = token.clock.unixSeconds;
    // Counted from the first call, so that it is the same once the owner has approved it.
    const latest = max(now + 60n, BigInt(Math.floor(context.createdAt / 1000)) + LANDS_WITHIN_SECONDS);
    const least = unvestedAt(escrow, latest) - transferFee(token, unvestedAt(escrow, latest));
    const part = isOver
      ? closeEnded(escrow, own)
      : other && escrow.creator !== wallet
        ? giveUp(escrow, own, other)
        : takeBack(escrow, own, other, least);
    return {
      ...part,
      details: { address, token: asSpent(token.address) },
      warnings: isOver ? [] : wrappedWarning(own),
    };
  },
});
