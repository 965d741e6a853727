import { Transaction } from "@solana/web3.js";
import { PROGRAMS } from "../programs/programs.js";

export const REPLAYS = new URL("metaplex-replays.json", import.meta.url);

/** The Metaplex instructions of a transaction that the node is asked to simulate, as text. */
export function metaplexCalls(wire) {
  return Transaction.from(Buffer.from(wire, "base64"))
    .instructions.filter(({ programId }) => [PROGRAMS.Core, PROGRAMS["Token Metadata"]].includes(`${programId}`))
    .map(({ keys, data }) => `${keys.map(({ pubkey }) => pubkey).join(" ")} ${data.toString("base64")}`);
}
