import { timeLeft, type Wait, within, withWait } from "../../core/deadline.ts";

const MOST_PATIENCE_MS = 8000;

/** Reads that a result can do without. One that fails or dawdles is named in `unavailable`, and the rest goes on. */
export class OptionalReads {
  readonly unavailable: string[] = [];
  private readonly wait: Wait;

  constructor(wait: Wait) {
    this.wait = wait;
  }

  async take<T>(what: string, read: Promise<T>): Promise<T | undefined> {
    const patience = Math.min(MOST_PATIENCE_MS, timeLeft(this.wait) / 2);
    try {
      return await withWait(patience, this.wait.signal, (wait) => within(read, wait));
    } catch {
      this.unavailable.push(`The node did not give ${what}.`);
      return undefined;
    }
  }
}
