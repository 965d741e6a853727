import { Transaction } from "@solana/web3.js";
import { PROGRAMS } from "../programs/programs.js";

export const REPLAYS = new URL("meteora-replays.json", import.meta.url);

/** The Meteora instructions of a transaction that the node is asked to simulate, as text. */
export function meteoraCalls(wire) {
  return Transaction.from(Buffer.from(wire, "base64"))
    .instructions.filter(({ programId }) => `${programId}` === PROGRAMS.Meteora)
    .map(({ keys, data }) => `${keys.map(({ pubkey }) => pubkey).join(" ")} ${data.toString("base64")}`);
}
