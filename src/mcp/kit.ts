// What a plugin is given, and what the library exports for writing actions. Names here are never removed.
export { Keypair, PublicKey, SystemProgram, TransactionInstruction } from "@solana/web3.js";
export { z } from "zod";
export { defineRead, defineWrite } from "../actions/define.ts";
export * as fields from "../actions/fields.ts";
export { formatAmount, SOL_DECIMALS, toBaseUnits } from "../core/amounts.ts";
export { PurserError } from "../core/errors.ts";
export { resolveToken } from "../core/known-tokens.ts";
export { cleanText } from "../core/untrusted.ts";
export { getMarket as askCoinGecko, getOnchain as askCoinGeckoOnchain } from "../tools/coingecko/client.ts";
export { resolveAddress } from "../tools/names/resolve-address.ts";
