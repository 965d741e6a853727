import { min, sum } from "../../core/amounts.ts";
import { assetOf, type Entry, isInternal } from "./entries.ts";

interface Lot {
  units: bigint;
  /** In millionths of a dollar; undefined when it is not known. */
  cost: bigint | undefined;
}

/** One token's lots, and what came of those that have left. Dollars are in millionths. */
export class Holding {
  realised = 0n;
  /** Units that left with no known cost, and so count towards no gain. */
  goneWithoutCost = 0n;
  /** Units with a cost that left when no price was known. */
  goneWithoutPrice = 0n;
  private readonly lots: Lot[] = [];
  private oldest = 0;

  get units(): bigint {
    return sum(this.lots.map(({ units }) => units));
  }

  get unitsWithoutCost(): bigint {
    return sum(this.lots.map(({ units, cost }) => (cost === undefined ? units : 0n)));
  }

  get cost(): bigint {
    return sum(this.lots.map(({ cost }) => cost ?? 0n));
  }

  acquire(units: bigint, cost: bigint | undefined): void {
    if (units > 0n) this.lots.push({ units, cost });
  }

  /** Takes the oldest lots first. What a division leaves over stays with the rest, so no part of a dollar is lost. */
  dispose(units: bigint, proceeds: bigint | undefined, counts: boolean): void {
    let [left, unshared] = [units, proceeds ?? 0n];
    for (let lot = this.lots[this.oldest]; left > 0n; lot = this.lots[this.oldest]) {
      // Books that do not balance can spend more than they hold.
      lot ??= { units: left, cost: undefined };
      const taken = min(left, lot.units);
      const share = (unshared * taken) / left;
      const cost = lot.cost === undefined ? undefined : (lot.cost * taken) / lot.units;
      [left, unshared] = [left - taken, unshared - share];
      lot.units -= taken;
      if (lot.cost !== undefined) lot.cost -= cost ?? 0n;
      if (lot.units === 0n && this.oldest < this.lots.length) this.oldest++;
      if (!counts) continue;
      if (cost === undefined) this.goneWithoutCost += taken;
      else if (proceeds === undefined) this.goneWithoutPrice += taken;
      else this.realised += share - cost;
    }
  }
}

/** By mint, or `SOL` for all its forms. Gains count from `since`; the opening balances have no known cost. */
export function holdingsAfter(
  opening: ReadonlyMap<string, bigint>,
  entries: readonly Entry[],
  since: number,
): Map<string, Holding> {
  const holdings = new Map<string, Holding>();
  function holdingOf(token: string): Holding {
    const holding = holdings.get(assetOf(token)) ?? new Holding();
    holdings.set(assetOf(token), holding);
    return holding;
  }
  for (const [token, units] of opening) holdingOf(token).acquire(units, undefined);
  for (const { kind, token, units, usd, time = since } of entries.filter((entry) => !isInternal(entry))) {
    const value = kind === "unexplained" ? undefined : usd;
    if (units > 0n) holdingOf(token).acquire(units, value);
    else holdingOf(token).dispose(-units, kind === "burn" ? 0n : value && -value, time >= since);
  }
  return holdings;
}
