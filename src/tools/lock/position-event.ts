import { tagOf } from "../../chain/anchor.ts";
import type { Instruction } from "../../chain/history/decode-transaction.ts";
import type { PositionEvent } from "../../chain/protocol.ts";

type Reader = (account: (index: number) => string) => PositionEvent;

const named = (escrow: string): string => `Jupiter Lock escrow ${escrow}`;

/** What vests to another is a payment to them. */
function created(actor: string, escrow: string, recipient: string): PositionEvent {
  if (recipient === actor)
    return { flow: "deposit", address: escrow, actor, verb: "lock", object: `tokens in ${named(escrow)}` };
  return {
    flow: "sent",
    address: recipient,
    actor,
    verb: "vest",
    object: `tokens to ${recipient} in ${named(escrow)}`,
  };
}

const claimed = (actor: string, escrow: string): PositionEvent => ({
  flow: "withdrawal",
  address: escrow,
  actor,
  verb: "claim",
  object: `what had vested in ${named(escrow)}`,
});

const READERS: Record<string, Reader> = {
  create_vesting_escrow: (at) => created(at(3), at(1), at(5)),
  create_vesting_escrow_v2: (at) => created(at(4), at(1), at(6)),
  claim: (at) => claimed(at(2), at(0)),
  claim_v2: (at) => claimed(at(3), at(0)),
  cancel_vesting_escrow: (at) => ({
    ...claimed(at(6), at(0)),
    verb: "cancel",
    past: "cancelled",
    object: named(at(0)),
    closes: at(5) === at(6) ? [at(2)] : [],
  }),
  close_vesting_escrow: (at) => ({
    ...claimed(at(5), at(0)),
    verb: "close",
    object: named(at(0)),
    closes: [at(0), at(1), at(3)],
  }),
};

export function positionEvent({ accounts, data }: Instruction): PositionEvent | undefined {
  const tag = data.subarray(0, 8);
  const [, reader] = Object.entries(READERS).find(([name]) => tag.equals(tagOf(`global:${name}`))) ?? [];
  // Each of them takes at least seven accounts.
  return accounts.length >= 7 ? reader?.((index) => accounts[index] ?? "") : undefined;
}
