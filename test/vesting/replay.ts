import { Transaction } from "@solana/web3.js";
import { PROGRAMS } from "../programs/programs.js";

export const REPLAYS = new URL("lock-replays.json", import.meta.url);

/** The Lock instructions of a transaction that the node is asked to simulate. */
export const lockCalls = (wire) =>
  Transaction.from(Buffer.from(wire, "base64")).instructions.filter(
    ({ programId }) => `${programId}` === PROGRAMS.Lock,
  );

export const asText = ({ keys, data }) => `${keys.map(({ pubkey }) => pubkey).join(" ")} ${data.toString("base64")}`;
