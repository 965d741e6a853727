const MINUTE_MS = 60_000;

/** A sliding one-minute budget of requests that can say in advance how long the next must wait. */
export class Pace {
  private readonly perMinute: number;
  /** When each recent request went or will go, oldest first. */
  private turns: number[] = [];
  private restsUntil = 0;

  constructor(perMinute: number) {
    this.perMinute = perMinute;
  }

  /** Milliseconds for which the service itself has asked to be left alone. */
  restMs(): number {
    return Math.max(0, this.restsUntil - Date.now());
  }

  rest(ms: number): void {
    this.restsUntil = Math.max(this.restsUntil, Date.now() + ms);
  }

  /** Milliseconds until a request may go. */
  delayMs(): number {
    const now = Date.now();
    this.turns = this.turns.filter((turn) => turn > now - MINUTE_MS);
    const blocking = this.turns.at(-this.perMinute);
    return Math.max(this.restMs(), blocking === undefined ? 0 : blocking + MINUTE_MS - now);
  }

  /** Takes the next turn. The function returned gives it back, for a request that never reached the service. */
  book(): () => void {
    const turn = Date.now() + this.delayMs();
    this.turns.push(turn);
    this.turns.sort((a, b) => a - b);
    return () => {
      const index = this.turns.indexOf(turn);
      if (index >= 0) this.turns.splice(index, 1);
    };
  }
}
