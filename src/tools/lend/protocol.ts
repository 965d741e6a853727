import type { Protocol } from "../../chain/protocol.ts";

export const lend: Protocol = {
  name: "Jupiter Lend",
  programs: ["jup3YeL8QhtSx1e253b2FDvsMNC87fDrgQZivbrndc9", "jupeiUmn818Jg1ekPURTpr4mFo29p46vygyykFJ3wZC"],
};
