import pLimit from "p-limit";
import type { Connection } from "../../chain/rpc/connection.ts";
import { ageOf, now } from "../../core/clock.ts";
import { cancelled, pause, within, withWait } from "../../core/deadline.ts";
import { PurserError } from "../../core/errors.ts";
import type { Settings } from "../../core/settings.ts";
import { traced } from "../../core/trace.ts";
import { Forgotten } from "../journal/errors.ts";
import type { Entry, Journal } from "../journal/journal.ts";
import { LEASE_MS } from "../journal/leases.ts";
import { Paused } from "../journal/pause.ts";
import type { PendingTransaction, TransactionRecord } from "../journal/records.ts";
import type { HandOver } from "../plan.ts";
import type { Prepared, PreparedStep } from "../prepare.ts";
import type { Sign, Signer } from "../signer.ts";
import { type FreshLifetime, getLifetime } from "./lifetime.ts";
import { askSigner, checkedSignatures, signingTime } from "./signing.ts";
import type { Tracker } from "./tracker.ts";

const SENDS_AT_ONCE = 8;
/** A blockhash lasts about 30 s; a long batch takes new ones as it goes. */
const BLOCKHASH_FRESH_MS = 5000;
const BLOCKHASH_WAIT_MS = 20_000;
const HAND_OVER_MS = 120_000;

export interface LandingServices {
  journal: Journal;
  connection: Connection;
  tracker: Tracker;
  signer: Signer;
  settings: Settings;
}

export function reservationLost(): PurserError {
  return new PurserError("JOURNAL_UNAVAILABLE", "The reservation ran out before signing finished.", "Repeat the call.");
}

/** Signs, records and sends the reserved transactions of one run. It goes on after its call has answered. */
export class Dispatch {
  /** What was handed to the journal, and so may be sent even if the journal's reply was lost. */
  readonly signed = new Map<number, PendingTransaction>();
  /** The positions of those that the journal has taken. */
  readonly recorded = new Set<number>();
  /** Never rejects. */
  readonly finished: Promise<void>;
  /** Why the run stopped early, if it did. */
  error?: unknown;
  /** What the plan's `handOver` resolved to. */
  reply?: Record<string, unknown>;
  private readonly services: LandingServices;
  private readonly cluster: string;
  private readonly signingMs: number;
  private readonly cancel: AbortSignal | undefined;
  /** Tells a signer that is at work that its signature is no longer wanted. */
  private readonly stopping = new AbortController();
  private lifetime: Promise<FreshLifetime>;

  constructor(services: LandingServices, reserved: Entry, prepared: Prepared, cancel: AbortSignal | undefined) {
    this.services = { ...services, journal: services.journal.during(undefined) };
    this.cluster = reserved.operation.cluster;
    this.signingMs = signingTime(services.settings.waitMs, reserved.transactions.length);
    this.cancel = cancel;
    cancel?.addEventListener("abort", () => this.stopping.abort());
    this.lifetime = Promise.resolve(prepared.lifetime);
    this.finished = this.run(reserved, prepared.steps);
  }

  /** Nothing more is recorded or sent after this returns. */
  stop(error: unknown): void {
    if (!this.error || error instanceof Forgotten) this.error = error;
    this.stopping.abort();
  }

  private async run({ operation, transactions }: Entry, steps: PreparedStep[]): Promise<void> {
    const { journal, tracker } = this.services;
    const heartbeat = setInterval(() => journal.renewLease(operation.id).catch(() => {}), LEASE_MS / 3).unref();
    await pLimit(SENDS_AT_ONCE).map(transactions, (record, index) =>
      this.dispatch(record, steps[index] as PreparedStep).catch((error: unknown) => this.stop(error)),
    );
    clearInterval(heartbeat);
    // If this fails too, the lease runs out and any process releases them.
    if (this.error)
      await journal.release(operation.id, new Set(transactions.map(({ position }) => position))).catch(() => {});
    tracker.wake();
  }

  private assertWanted(): void {
    if (this.cancel?.aborted) this.stop(cancelled());
    if (this.error) throw this.error;
  }

  private async dispatch(reserved: TransactionRecord, step: PreparedStep): Promise<void> {
    const { journal, tracker, signer } = this.services;
    const sign: Sign = (message) => askSigner(signer, message, this.signingMs, this.stopping.signal);
    for (let used: string | undefined; ; ) {
      this.assertWanted();
      const { fetchedAt: _, ...recent } = await this.lifetimeOtherThan(used);
      const lifetime = step.fixedLifetime ?? recent;
      const bytes = await traced("spend.sign", () => step.signWith(lifetime, sign));
      const { wallet, feePayer } = reserved;
      const signatures = checkedSignatures(bytes, step.handOver && feePayer !== wallet ? feePayer : undefined);
      const wire = Buffer.from(bytes).toString("base64");
      const record: PendingTransaction = {
        ...reserved,
        state: "pending",
        signature: signatures.get(step.handOver ? wallet : feePayer) as string,
        ownSignature: feePayer === wallet ? undefined : signatures.get(wallet),
        lifetime,
        signedAt: now(),
      };
      this.assertWanted();
      this.signed.set(record.position, record);
      const stored = await traced("spend.journal", () =>
        journal.recordSigned(this.cluster, record, step.handOver ? null : wire),
      );
      if (stored === "recorded") this.recorded.add(record.position);
      if (stored === "recorded" && step.handOver) return this.handOver(step.handOver, bytes);
      if (stored === "recorded") return traced("spend.send", () => tracker.send(wire)).then(() => tracker.wake());
      this.signed.delete(record.position);
      if (stored instanceof Paused) throw stored;
      if (stored === "released") throw reservationLost();
      if (step.fixedLifetime) {
        const problem = `This very transaction was already ${step.handOver ? "signed" : `sent, as ${record.signature}`}, and the chain takes it only once.`;
        throw new PurserError("INVALID_INPUT", problem, "Check it with get_operations, or have a new one built.");
      }
      // An equal payment has these very bytes, and the chain would take the two for one.
      used = lifetime.blockhash;
    }
  }

  /** A failure here proves nothing: the bytes may have left, so the transaction stays pending. */
  private async handOver(deliver: HandOver, bytes: Uint8Array): Promise<void> {
    this.services.tracker.wake();
    this.reply = await traced("spend.send", () =>
      withWait(HAND_OVER_MS, this.stopping.signal, (wait) =>
        within(Promise.resolve(deliver(bytes, { signal: wait.signal })), wait),
      ),
    );
  }

  private async lifetimeOtherThan(used: string | undefined): Promise<FreshLifetime> {
    const shared = this.lifetime;
    const current = await shared;
    if (current.blockhash !== used && ageOf(current.fetchedAt) < BLOCKHASH_FRESH_MS) return current;
    if (shared !== this.lifetime) return this.lifetimeOtherThan(used);
    this.lifetime = withWait(BLOCKHASH_WAIT_MS, this.cancel, async (wait) => {
      for (; ; await pause(200, wait)) {
        const next = await getLifetime(this.services.connection.chain(wait));
        if (next.blockhash !== used) return next;
      }
    });
    return this.lifetime;
  }
}
