// What a plugin is given, and what the library exports for writing actions. Names here are never removed.
export { Keypair, PublicKey, SystemProgram, TransactionInstruction } from "@solana/web3.js";
export { z } from "zod";
export { defineRead, defineWrite } from "../actions/define.ts";
export * as fields from "../actions/fields.ts";
export { getAccount, getAccounts } from "../chain/accounts.ts";
export { deriveAddress } from "../chain/derive-address.ts";
export { formatAmount, SOL_DECIMALS, toBaseUnits } from "../core/amounts.ts";
export { PurserError } from "../core/errors.ts";
export { resolveToken } from "../core/known-tokens.ts";
export { cleanText } from "../core/untrusted.ts";
export { getMarket as askCoinGecko, getOnchain as askCoinGeckoOnchain } from "../tools/coingecko/client.ts";
export { resolveAddress } from "../tools/names/resolve-address.ts";
export { openTokenAccount, tokenAccountRent } from "../tools/token/open-token-account.ts";
export { assertCanHold } from "../tools/token/recipients.ts";
export { associatedAddress, getTokenAccounts } from "../tools/token/token-accounts.ts";
export { readTokenParties } from "../tools/token/token-parties.ts";
export { assertTransferable, drawFrom, tokenTransfer, transferFee } from "../tools/token/token-transfer.ts";
export { formatTokens, getToken, toTokenUnits } from "../tools/token/tokens.ts";
