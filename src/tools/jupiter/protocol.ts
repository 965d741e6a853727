import type { Protocol } from "../../chain/protocol.ts";
import { JUPITER_PROGRAM } from "../../core/programs.ts";

/** A route is not decoded: what it does depends on the venues that it calls. */
export const jupiter: Protocol = {
  name: "Jupiter",
  programs: [JUPITER_PROGRAM],
  isExchange: true,
  errors: {
    [JUPITER_PROGRAM]: {
      6001: { reason: "the price moved past the slippage limit" },
      6024: { reason: "there are not enough tokens", lacksFunds: true },
    },
  },
};
