import { ageOf, clockError, hasJumped, instant, isReference, type Reading, setReference } from "../core/clock.ts";
import { type Wait, withWait } from "../core/deadline.ts";
import { getAccountsAndClock } from "./accounts.ts";
import type { Connection } from "./rpc/connection.ts";

const WATCH_MS = 5000;
/** While the two clocks disagree, in case it was a lagging node that was wrong. */
const REREAD_MS = 60_000;

/** Makes a cluster's clock the reference for `now()`. It is read once, and again when the machine's has jumped. */
export class ChainClock {
  private readonly connection: Connection;
  private readonly stopping = new AbortController();
  private reading?: Reading;
  private watching?: NodeJS.Timeout;

  constructor(connection: Connection) {
    this.connection = connection;
  }

  /** Call it before deciding anything by `now()`. It throws only if the chain has never given its time. */
  async sync(wait: Wait): Promise<void> {
    const chain = this.connection.chain(wait);
    const { network } = await chain.cluster();
    // A local chain runs on this machine's clock, or is set by hand.
    if (network === "sandbox" || network === "localnet") return setReference(undefined);
    if (this.isStale()) {
      try {
        const { clock } = await getAccountsAndClock(chain, []);
        this.reading = { ...instant(), time: Number(clock.unixSeconds) * 1000 };
        this.watching ??= setInterval(() => this.catchUp(), WATCH_MS).unref();
      } catch (error) {
        if (!this.reading) throw error;
      }
    }
    setReference(this.reading);
  }

  stop(): void {
    clearInterval(this.watching);
    this.stopping.abort();
  }

  private isStale(): boolean {
    const { reading } = this;
    return !reading || hasJumped(reading) || (clockError() !== 0 && ageOf(reading) > REREAD_MS);
  }

  /** After the machine has slept, the reading is behind, and the approval page may be used before any call is made. */
  private catchUp(): void {
    if (this.reading && isReference(this.reading) && hasJumped(this.reading))
      withWait(WATCH_MS, this.stopping.signal, (wait) => this.sync(wait)).catch(() => {});
  }
}
