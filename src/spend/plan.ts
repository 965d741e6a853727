import type { AddressLookupTableAccount, Keypair, TransactionInstruction } from "@solana/web3.js";
import type { Units } from "../core/known-tokens.ts";
import type { ListSearch, PastPayment, Payment, PaymentSearch } from "../core/payments.ts";
import type { Commitment } from "./commitment.ts";
import type { OwnerRecord } from "./journal/owner-records.ts";
import type { OrderDraft } from "./orders/draft.ts";
import type { Valuation } from "./policy/valuation.ts";

export { spending, type Units } from "../core/known-tokens.ts";

/** What a transaction is meant to do. Simulation must show no more, or nothing is signed. */
export interface Intent {
  /** The most that may leave the wallet, net. `SOL` includes rent but not the network fee. */
  spends?: Units;
  /** The most SOL that may also leave as the bare rent of new or grown accounts that are not the wallet's. */
  othersRent?: bigint;
  /** The least that must arrive, net of everything but the network fee. An approval fixes these. */
  receives?: Units;
  /** The owners who may gain. `market` is for an exchange, which must also say what it `receives`: its pools may gain. */
  recipients?: string[] | "market";
  /** The existing accounts whose owner, delegate or authority may change. */
  authorities?: string[];
  /** The existing accounts over which it uses a power of the wallet's, as in freezing or unstaking. Other uses are asked about. */
  governs?: string[];
}

/** The least by which an intent lets a token's balance rise; negative for what it spends. */
export const intendedGain = ({ receives, spends }: Intent, token: string): bigint =>
  (receives?.[token] ?? 0n) - (spends?.[token] ?? 0n);

export interface ExposedToken {
  /** The mint. */
  address: string;
  program: string;
  decimals: number;
}

/** One unsigned transaction. The spend path adds the fee payer, compute budget and blockhash. */
export interface Step {
  instructions: TransactionInstruction[];
  intent: Intent;
  /** Throwaway keys for new accounts. */
  signers?: Keypair[];
  lookupTables?: AddressLookupTableAccount[];
  /** The SOL that it has paid out at its peak, where some then comes back. The priority fee leaves room for it. */
  upFront?: bigint;
  /**
   * Set where the step gives the wallet's signature to programs that cannot be decoded. They may write to the wallet's
   * associated accounts of these tokens, and to nothing else that it has power over.
   */
  exposes?: ExposedToken[];
  /** Set where the step uses the wallet's say over funds that are kept elsewhere. Only a built-in action can. */
  commitment?: Commitment;
  /**
   * Set where a stranger's description made its instructions, so that no intent can be stated. It is inspected as a
   * transaction built elsewhere is, and each program that it calls counts as unknown.
   */
  isUnverified?: boolean;
  /** A compute price that its author expects to land, in micro-lamports a unit. It is capped like any other. */
  suggestedPrice?: bigint;
  /** Puts the compute budget before the instructions, for a payee who reads the last one. Their indexes move by two. */
  budgetFirst?: boolean;
  /** Makes it a version 1 transaction, which has 4,096 bytes and no lookup tables. See `Planning.signsVersion1`. */
  version?: 1;
  /** In a plan of several steps: stable names for the parts that this one settles, such as row numbers. */
  items?: string[];
  /** What it pays, where simulation cannot tell: rows that it adds up, or an amount apart from its rent. */
  payments?: Payment[];
  /** The wallet that an item pays, where its name does not say. Kept for later operations to see. */
  paidTo?: Record<string, string>;
}

/**
 * Takes a transaction that the wallet has signed to whoever completes and sends it. It is called once, after the
 * transaction is recorded. Any fields that it resolves to join this call's result, and are not stored.
 */
export type HandOver = (
  transaction: Uint8Array,
  options: { signal: AbortSignal },
) => Promise<Record<string, unknown> | undefined>;

/** What a writing action returns in place of signing anything. */
export interface Plan<Details = Record<string, unknown>> {
  /** One sentence for the owner, with whole addresses: "Send 1 SOL to …". */
  summary: string;
  steps: Step[];
  /** In place of steps: the bytes of a transaction built elsewhere. The spend path words and judges it. */
  transaction?: Uint8Array;
  /** With a `transaction` that the action built itself: it is held to this, and `summary` alone describes it. */
  intent?: Intent;
  /** With `transaction`: only one token may leave, and at most this many whole ones. Fee and rent are apart. */
  mostOutflow?: string;
  /** With `transaction`, where its fee payer signs after us and sends it. With one step, where its payee sends it. */
  handOver?: HandOver;
  /** In place of steps: text to sign. The outcome's `signature` is that of its UTF-8 bytes. */
  message?: string;
  /** These steps are one stage. Once they have all confirmed, the plan is made again for the next. */
  continues?: boolean;
  /** In place of steps: a choice to store, which is always put to the owner. `spending.records` reads it back. */
  record?: OwnerRecord;
  /** With one step, which is then only simulated: a standing order that makes it later. Only a built-in action can. */
  order?: OrderDraft;
  /** The action's own result fields. The journal keeps them, so that a repeat gets the same. */
  details: Details;
  /** For the model and the owner to read. */
  warnings?: string[];
  /** Reasons to follow the policy's `overLimit` that effects cannot show. */
  concerns?: string[];
  /** Signs that the call may be a mistake. Like `concerns`, but raised even where nothing is limited. */
  doubts?: string[];
  /** Recipients whose address came from a name. */
  named?: string[];
  /** A swap's terms, for the policy to judge. An unknown price impact is null. */
  exchange?: { slippageBps: number; priceImpactPercent: number | null; valuation?: Valuation };
}

/** Those whom a plan means to pay. An exchange pays nobody. */
export const recipientsOf = ({ steps }: Plan): string[] =>
  steps.flatMap(({ intent: { recipients } }) => (Array.isArray(recipients) ? recipients : []));

export interface SettledItem {
  item: string;
  paidTo?: string;
}

/** Another operation of the same tool, on the same wallet and cluster. */
export interface Sibling {
  operationId: string;
  /** `unfinished`: some of it is confirmed, and the rest was never done. */
  state: "active" | "unfinished" | "finished";
  createdAt: number;
  updatedAt: number;
  /** Equal for operations that were asked for with the same arguments. */
  fingerprint: string;
  /** It was asked for with the same arguments as this one. */
  isEqual: boolean;
  /**
   * When a retry of it was last suspected: its outcome has reached no caller, or this call was turned away on its
   * account.
   */
  unclearAt?: number;
  details: Record<string, unknown>;
  /** The items that it has settled, or still may. */
  items(): Promise<SettledItem[]>;
}

/** What the spend path tells a planner about the operation. */
export interface Planning {
  /** Stays the same when a plan is rebuilt after approval, so it can seed the address of a new account. */
  operationId: string;
  fingerprint: string;
  /** Items that an earlier stage or an interrupted run of this operation has already settled. Leave them out. */
  done: ReadonlySet<string>;
  /** When the operation was first asked for. */
  createdAt: number;
  /** Whether the call has an `idempotencyKey`. */
  isKeyed: boolean;
  /** When the last equal operation began, if it was left partly done. */
  unfinishedSince?: number;
  /** The payments of every tool that have been made or still may be, oldest first. */
  payments(search: PaymentSearch): Promise<PastPayment[]>;
  /**
   * This tool's other operations that have done something or still may, and have changed since then. Oldest first.
   * If another begins before this plan is admitted, the plan is made again. `tool` names another tool to read.
   */
  siblings(since: number, tool?: string): Promise<Sibling[]>;
  /**
   * For payouts: of the `siblings`, those that paid `token` to any of the `recipients`, the one that it `names`, and those
   * that may have finished one of them. Only a new run that pays one of the recipients has the plan made again.
   * `recipients` is called only if the token has been paid at all.
   */
  relatedLists(search: ListSearch): Promise<Sibling[]>;
  /** Changes whenever the policy's limits do. */
  limitsDigest?: string;
  /** Whether the signer is known to sign version 1 transactions. */
  signsVersion1?: boolean;
  /** The least that the owner agreed to receive, once approved. */
  approvedReceives?: Units;
  /** The most that the owner agreed may leave, once approved. `SOL` includes rent. */
  approvedSpends?: Units;
}
