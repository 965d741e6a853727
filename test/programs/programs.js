/** The programs that this suite runs, by name. `npm run fetch:programs` copies them from mainnet. */
export const PROGRAMS = {
  Squads: "SQDS4ep65T869zMMBKyuUq6aD6EgTu8psMjkvj52pCf",
};
