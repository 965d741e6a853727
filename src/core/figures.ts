// Market figures are estimates, so they are numbers, cut to the digits that are worth their tokens.

type Rounded<T> = T extends number ? number : null;

function rounding(round: (value: number) => number): <T extends number | null | undefined>(value: T) => Rounded<T> {
  // Adding zero turns -0 into 0.
  return (value) => (typeof value === "number" ? round(value) + 0 : null) as Rounded<typeof value>;
}

/** Six significant digits, however small the price. */
export const roundPrice = rounding((value) => Number(value.toPrecision(6)));

/** To the cent; a smaller sum keeps two digits, so that it does not read as nothing. */
export const roundUsd = rounding((value) => Number(Math.abs(value) < 0.01 ? value.toPrecision(2) : value.toFixed(2)));

export const roundPercent = rounding((value) => Number(value.toFixed(2)));

export function total(values: readonly (number | null)[]): number {
  return values.reduce<number>((sum, value) => sum + (value ?? 0), 0);
}

/** The items with the most of something first. An unknown amount comes last. */
export function mostFirst<T>(items: readonly T[], amount: (item: T) => number | null): T[] {
  return items.toSorted((a, b) => (amount(b) ?? -Number.MAX_VALUE) - (amount(a) ?? -Number.MAX_VALUE));
}
