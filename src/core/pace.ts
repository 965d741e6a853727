const MINUTE_MS = 60_000;

/** A sliding budget of requests that can say in advance how long the next must wait. */
export class Pace {
  private readonly most: number;
  private readonly windowMs: number;
  /** When each recent request went or will go, oldest first. */
  private turns: number[] = [];
  private restsUntil = 0;

  constructor(most: number, windowMs: number = MINUTE_MS) {
    this.most = most;
    this.windowMs = windowMs;
  }

  /** Milliseconds for which the service itself has asked to be left alone. */
  restMs(): number {
    return Math.max(0, this.restsUntil - performance.now());
  }

  rest(ms: number): void {
    this.restsUntil = Math.max(this.restsUntil, performance.now() + ms);
  }

  /** Milliseconds until a request may go. */
  delayMs(): number {
    const now = performance.now();
    this.turns = this.turns.filter((turn) => turn > now - this.windowMs);
    const blocking = this.turns.at(-this.most);
    return Math.max(this.restMs(), blocking === undefined ? 0 : blocking + this.windowMs - now);
  }

  /** Takes the next turn. The function returned gives it back, for a request that never reached the service. */
  book(): () => void {
    const turn = performance.now() + this.delayMs();
    this.turns.push(turn);
    this.turns.sort((a, b) => a - b);
    return () => {
      const index = this.turns.indexOf(turn);
      if (index >= 0) this.turns.splice(index, 1);
    };
  }
}
