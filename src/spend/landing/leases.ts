import { now } from "../../core/clock.ts";
import { LEASE_MS, type Lease } from "../journal/leases.ts";

/**
 * Tells which reservations have lost their process. A live one keeps renewing its lease, so a lease is dead once it
 * has been seen unchanged for its whole length. That needs no two clocks to agree.
 */
export class LeaseWatch {
  private seen?: Map<string, { leaseUntil: number | null; since: number }>;

  lapsed(leases: Lease[]): Lease[] {
    const [before, moment] = [this.seen, performance.now()];
    const seen = new Map(
      leases.map(({ id, leaseUntil }) => {
        const known = before?.get(id);
        return [id, known?.leaseUntil === leaseUntil ? known : { leaseUntil, since: moment }];
      }),
    );
    this.seen = seen;
    // A process may be too short-lived to watch, so what it finds at its first look is judged by the time written.
    return leases.filter(
      ({ id, leaseUntil }) =>
        leaseUntil !== null && (before ? moment - (seen.get(id)?.since ?? moment) > LEASE_MS : leaseUntil < now()),
    );
  }
}
