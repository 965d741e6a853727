import { CpAmm, ONE_Q64 } from "@meteora-ag/cp-amm-sdk";
import { Connection } from "@solana/web3.js";
import { OFFLINE } from "../support/purser.ts";

/** The makers' client's own kind of big number. */
export const bn = (value) => new ONE_Q64.constructor(String(value));

/** Their Anchor client, which builds instructions and reads accounts with no node. */
export const { methods, coder, idl } = new CpAmm(new Connection(OFFLINE))._program;
