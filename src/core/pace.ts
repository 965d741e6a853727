const MINUTE_MS = 60_000;

/** A sliding budget of requests that can say in advance how long the next must wait. */
export class Pace {
  private most: number;
  private readonly windowMs: number;
  /** When each recent request went or will go, oldest first. */
  private turns: number[] = [];
  /** By the path that rests. The empty one stands for all. */
  private readonly restsUntil = new Map<string, number>();

  constructor(most: number, windowMs: number = MINUTE_MS) {
    this.most = most;
    this.windowMs = windowMs;
  }

  /** Milliseconds for which the service itself has asked to be left alone, as a whole or on this path. */
  restMs(path = ""): number {
    const until = Math.max(this.restsUntil.get("") ?? 0, this.restsUntil.get(path) ?? 0);
    return Math.max(0, until - performance.now());
  }

  rest(ms: number, path = ""): void {
    this.restsUntil.set(path, Math.max(this.restsUntil.get(path) ?? 0, performance.now() + ms));
  }

  /** For a service that turns out to allow more. */
  raiseTo(most: number): void {
    this.most = Math.max(this.most, most);
  }

  /** Milliseconds until a request may go. */
  delayMs(): number {
    const now = performance.now();
    this.turns = this.turns.filter((turn) => turn > now - this.windowMs);
    const blocking = this.turns.at(-this.most);
    return Math.max(this.restMs(), blocking === undefined ? 0 : blocking + this.windowMs - now);
  }

  /** Takes the service's own word for the budget, and for how much of it is left. */
  correct(most: number, remaining: number = most): void {
    this.most = most;
    const now = performance.now();
    const known = this.turns.filter((turn) => turn > now - this.windowMs).length;
    for (let used = known; used < most - Math.max(0, remaining); used++) this.turns.push(now);
    this.turns.sort((a, b) => a - b);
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
