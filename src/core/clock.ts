// The machine's clock can be set to anything, at any moment. So spans are measured with `performance.now()`, and times
// that are stored, or compared with stored ones, come from `now()`.

/** Wider than a public cluster's usual drift, so that a sound machine keeps its own time. */
const TOLERANCE_MS = 30_000;

/** One moment, by the machine's clock and by the monotonic one. */
export interface Instant {
  wall: number;
  monotonic: number;
}

/** What an outside clock said, and when. */
export interface Reading extends Instant {
  time: number;
}

let reference: Reading | undefined;

export const instant = (): Instant => ({ wall: Date.now(), monotonic: performance.now() });

/**
 * For what goes stale. The monotonic clock stands still while the machine sleeps, and the other can be set back, so the
 * greater count is taken.
 */
export const ageOf = ({ wall, monotonic }: Instant): number =>
  Math.max(Date.now() - wall, performance.now() - monotonic);

/** Whether the machine's clock has been set since then, or the machine has slept. */
export const hasJumped = ({ wall, monotonic }: Instant): boolean =>
  Math.abs(Date.now() - wall - (performance.now() - monotonic)) > TOLERANCE_MS / 2;

/** Gives `now()` a clock to check the machine's against. It is one for the process, as the machine's is. */
export function setReference(reading: Reading | undefined): void {
  reference = reading;
}

export const isReference = (reading: Reading): boolean => reading === reference;

/** How far the machine's clock is ahead of the reference, in milliseconds; 0 within the tolerance. */
export function clockError(wall: number = Date.now()): number {
  const error = reference ? Math.round(wall - reference.time - (performance.now() - reference.monotonic)) : 0;
  return Math.abs(error) > TOLERANCE_MS ? error : 0;
}

/** Epoch milliseconds: the machine's, unless the reference shows them to be wrong. */
export function now(): number {
  const wall = Date.now();
  return wall - clockError(wall);
}
