import { Keypair, Transaction } from "@solana/web3.js";
import { PROGRAMS } from "../programs/programs.js";

export const REPLAYS = new URL("squads-replays.json", import.meta.url);

/** The wallet of every replay. */
export const replayWallet = () => Keypair.fromSeed(new Uint8Array(32).fill(7));

/** The Squads instructions of a transaction that the node is asked to simulate, as text. */
export function squadsCalls(wire) {
  return Transaction.from(Buffer.from(wire, "base64"))
    .instructions.filter(({ programId }) => `${programId}` === PROGRAMS.Squads)
    .map(({ keys, data }) => `${keys.map(({ pubkey }) => pubkey).join(" ")} ${data.toString("base64")}`);
}
