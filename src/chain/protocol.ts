import type { Account, Clock } from "./accounts.ts";
import type { AccountDescription, DecodedAccount } from "./decoded-account.ts";
import type { Clause, DecodedInstruction, Scene } from "./decoded-instruction.ts";
import type { Instruction } from "./history/decode-transaction.ts";
import type { Chain } from "./rpc/connection.ts";

/** What one of a program's own error codes means. */
export interface ProgramError {
  /** A clause in lower case: "the stake is below the minimum delegation". */
  reason: string;
  /** More funds would mend it. */
  lacksFunds?: boolean;
  /** What to do about it, as a whole sentence. */
  remedy?: string;
}

/** Something that an owner has in a protocol. */
export interface Position {
  /** `stake`, `pool`, `loan`… */
  kind: string;
  address: string;
  /** `token` is as in an `Asset`. */
  holdings: { token: string; units: bigint }[];
  /** A lock-up holds it for now. */
  isLocked?: boolean;
  /** Why it is not the owner's money, if it is not. It is then listed, but left out of totals. */
  notCounted?: string;
  /** The mint of the token that stands for it. A total counts that token or the position, never both. */
  receipt?: string;
}

/** An owner's token accounts. They are read once, however many protocols ask. */
export type HeldTokens = () => Promise<readonly { address: string; mint: string; amount: bigint }[]>;

/** A right to pay from funds that are kept elsewhere, which the chain itself enforces. */
export interface Allowance {
  address: string;
  /** The multisig that gave it. */
  grantor: string;
  vault: string;
  token: string;
  /** Base units each `period`. */
  amount: bigint;
  period: string;
  left: bigint;
  /** ISO 8601. Absent if it never does. */
  renewsAt?: string;
  /** Empty where anyone may be paid. */
  recipients: string[];
}

/** What an instruction shows of whose an account is. A transaction's balances do not say. */
export interface OwnerEvent {
  account: string;
  /** The owner before it ran, where the instruction shows one. */
  from?: string;
  /** The owner afterwards. */
  to?: string;
  /** The other account of a split or a merge, which has the same owner. */
  twin?: string;
}

/** Funds going into a position or coming out of one, in words. Balances give the amounts. */
export interface PositionEvent extends Pick<Clause, "actor" | "verb" | "past" | "object"> {
  /** `sent` where the position is another's. `address` is then that payee. */
  flow: "deposit" | "withdrawal" | "sent";
  /** The pool, market or escrow, which a statement gives as the counterparty. */
  address: string;
  /** The program's own accounts that it closes, whose rent goes to the actor. */
  closes?: string[];
}

/** All that Purser knows of some programs. Whatever a protocol leaves out or answers with undefined is unknown. */
export interface Protocol {
  name: string;
  programs: readonly string[];
  /** For a program that does not go by the protocol's name. */
  programNames?: Record<string, string>;
  /** Its programs trade one token for another, so history calls what they do a swap. */
  isExchange?: boolean;
  /** Decode an instruction only if the accounts, as `decodeAccount` reads them, or its `kind` show all that it does. */
  decodeInstruction?(instruction: Instruction, scene: Scene): DecodedInstruction | undefined;
  /** Who controls an account of one of its programs, and what it holds. The spend path's accounting rests on this. */
  decodeAccount?(account: Account): DecodedAccount | undefined;
  /** The same account in words, for `inspect_address`. */
  describeAccount?(account: Account, chain: Chain, clock: Clock): Promise<AccountDescription | undefined>;
  /** For statements, which follow stake accounts through history. */
  ownerEvent?(instruction: Instruction): OwnerEvent | undefined;
  /** For history and statements. It vouches for nothing, so it can name an instruction that is left unknown. */
  positionEvent?(instruction: Instruction): PositionEvent | undefined;
  /** By program, then by code. */
  errors?: Record<string, Record<number, ProgramError>>;
  positions?(chain: Chain, owner: string, held: HeldTokens): Promise<Position[]>;
  /** In words, what the holder of this token controls. Only a built-in protocol has it. */
  controlledBy?(mint: string, mintAuthority: string | undefined): string | undefined;
  /** For `get_wallet`. Only a built-in protocol has it. */
  allowances?(chain: Chain, spender: string): Promise<Allowance[]>;
}
