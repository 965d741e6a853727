/** The programs that this suite runs, by name. `npm run fetch:programs` copies them from mainnet. */
export const PROGRAMS = {
  Squads: "SQDS4ep65T869zMMBKyuUq6aD6EgTu8psMjkvj52pCf",
  "Token Metadata": "metaqbxxUerdq28cj1RbAWkYQm3ybzjb6a8bt518x1s",
  Core: "CoREENxT6tW1HoK8ypY1SxRMZTcVPm7R94rH4PZNhX7d",
  Meteora: "cpamdpZCGKUy5JxQXB4dcpGPiikHawvSWAd6mEn1sGG",
  "Stake Pool": "SPoo1Ku8WFXoNDMHPsrGSTSG1Y47rzgn41SLUNakuHy",
  Lend: "jup3YeL8QhtSx1e253b2FDvsMNC87fDrgQZivbrndc9",
  "Lend Liquidity": "jupeiUmn818Jg1ekPURTpr4mFo29p46vygyykFJ3wZC",
  Lock: "LocpQgucEQHbqNABEYvBvwoxCPsSbG91A1QaQhQQqjn",
};
