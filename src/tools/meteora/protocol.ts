import type { Protocol } from "../../chain/protocol.ts";

export const meteora: Protocol = {
  name: "Meteora DAMM v2",
  programs: ["cpamdpZCGKUy5JxQXB4dcpGPiikHawvSWAd6mEn1sGG"],
  isExchange: true,
};
