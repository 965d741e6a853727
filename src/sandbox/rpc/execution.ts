import { z } from "zod";
import { USDC } from "../../core/known-tokens.ts";
import { walletAccount } from "../account.ts";
import type { Bank } from "../bank.ts";
import { isBlockhashValid, latestBlockhash } from "../clock.ts";
import { INVALID_PARAMS, RpcFailure } from "../failure.ts";
import { airdrop, airdropUsdc } from "../faucet.ts";
import type { UnsignedTransaction } from "../machine.ts";
import { balancesOf } from "../meta.ts";
import type { TransactionError } from "../report.ts";
import { decodeTransaction, signatureOf, transactionOf } from "../wire.ts";
import { decodeBytes, encodeAccount } from "./accounts.ts";
import { address, config, type Method, method, u64, withContext } from "./method.ts";

const MAX_AIRDROP = 10n ** 18n;
/** Clients match on these texts. */
const ERROR_TEXTS: Record<string, string> = {
  AccountNotFound: "Attempt to debit an account but found no record of a prior credit.",
  AlreadyProcessed: "This transaction has already been processed",
  BlockhashNotFound: "Blockhash not found",
  InsufficientFundsForFee: "Insufficient funds for fee",
};

/** The longest base58 text of 4,096 bytes. */
const encoded = z.string().max(5594, "transaction too large (max: 4096 bytes)");
const encoding = z.enum(["base58", "base64"]).nullish();
const flag = z.boolean().nullish();
const simulateOptions = config({
  encoding,
  sigVerify: flag,
  replaceRecentBlockhash: flag,
  innerInstructions: flag,
  accounts: z.object({ addresses: z.array(address), encoding: z.literal("base64").nullish() }).nullish(),
});
/** `mint` is the sandbox's own addition to the method. */
const airdropOptions = config({ mint: z.literal(USDC, "the faucet has no token but USDC").nullish() });

function describe(err: TransactionError): string {
  if (typeof err === "string") return ERROR_TEXTS[err] ?? err;
  if (!Array.isArray(err.InstructionError)) return JSON.stringify(err);
  const [index, cause] = err.InstructionError as [number, string | { Custom: number }];
  const text = typeof cause === "string" ? cause : `custom program error: 0x${cause.Custom.toString(16)}`;
  return `Error processing Instruction ${index}: ${text}`;
}

function simulationOf(bank: Bank, unsigned: UnsignedTransaction): object {
  const { report, keys } = unsigned;
  return {
    ...report,
    fee: report.fee || null,
    ...balancesOf(unsigned, bank.store),
    loadedAddresses: keys.loaded,
    accounts: null,
    innerInstructions: null,
    replacementBlockhash: null,
  };
}

/** Agave's shape for an instruction that it has no parser for. */
function partlyDecodedInnerInstructions({ report, keys }: UnsignedTransaction): object[] {
  return report.innerInstructions.map(({ index, instructions }) => ({
    index,
    instructions: instructions.map(({ programIdIndex, accounts, ...rest }) => ({
      programId: keys.all[programIdIndex],
      accounts: accounts.map((account) => keys.all[account]),
      ...rest,
    })),
  }));
}

function accountsAfter(bank: Bank, { keys, report, written }: UnsignedTransaction, addresses: string[]): unknown[] {
  if (addresses.length > keys.all.length) {
    throw new RpcFailure(INVALID_PARAMS, `Too many accounts provided; max ${keys.all.length}`);
  }
  if (report.err) return addresses.map(() => null);
  return addresses.map((key) =>
    encodeAccount(bank, written.has(key) ? (written.get(key) ?? null) : bank.account(key), {}),
  );
}

function requireSigned({ report }: UnsignedTransaction): void {
  if (report.err === "SignatureFailure") throw new RpcFailure(-32003, "Transaction signature verification failure");
}

function simulate(bank: Bank, text: string, options: z.output<typeof simulateOptions>): object {
  const { sigVerify, replaceRecentBlockhash, accounts, innerInstructions } = options;
  if (sigVerify && replaceRecentBlockhash) {
    throw new RpcFailure(INVALID_PARAMS, "sigVerify may not be used with replaceRecentBlockhash");
  }
  const transaction = decodeTransaction(decodeBytes(text, options.encoding));
  const unsigned = bank.attempt(transaction, {
    verifySignatures: Boolean(sigVerify),
    checkAge: !replaceRecentBlockhash,
  });
  requireSigned(unsigned);
  return withContext(bank, {
    ...simulationOf(bank, unsigned),
    accounts: accounts ? accountsAfter(bank, unsigned, accounts.addresses) : null,
    innerInstructions: innerInstructions ? partlyDecodedInnerInstructions(unsigned) : null,
    replacementBlockhash: replaceRecentBlockhash ? latestBlockhash(bank.now) : null,
  });
}

/** One run serves as the preflight and as the execution: nothing can come between them. */
function submit(bank: Bank, unsigned: UnsignedTransaction, preflight: boolean): string {
  const { err } = unsigned.report;
  if (preflight && err) {
    requireSigned(unsigned);
    throw new RpcFailure(-32002, `Transaction simulation failed: ${describe(err)}`, simulationOf(bank, unsigned));
  }
  bank.commit(unsigned);
  return signatureOf(unsigned.transaction);
}

/** The runtime's own figure, from a unsigned whose payer can afford any fee. */
function feeForMessage(bank: Bank, text: string): bigint | null {
  const transaction = transactionOf(decodeBytes(text, "base64"));
  if (!isBlockhashValid(bank.now, transaction.message.lifetimeToken)) return null;
  const payer = walletAccount(MAX_AIRDROP);
  return bank.attempt(transaction, { verifySignatures: false, checkAge: false, payer }).report.fee || null;
}

export const executionMethods = (): Record<string, Method> => ({
  getFeeForMessage: method([encoded], (bank, text) => withContext(bank, feeForMessage(bank, text))),
  simulateTransaction: method([encoded, simulateOptions], simulate),
  sendTransaction: {
    writes: true,
    ...method([encoded, config({ encoding, skipPreflight: flag })], (bank, text, options) => {
      const transaction = decodeTransaction(decodeBytes(text, options.encoding));
      const unsigned = bank.attempt(transaction, { verifySignatures: true, checkAge: true });
      return submit(bank, unsigned, !options.skipPreflight);
    }),
  },
  requestAirdrop: {
    writes: true,
    ...method([address, u64.max(MAX_AIRDROP), airdropOptions], (bank, recipient, units, { mint }) => {
      const { transaction, faucet } = (mint ? airdropUsdc : airdrop)(recipient, units);
      return submit(bank, bank.attempt(transaction, { verifySignatures: false, checkAge: false, payer: faucet }), true);
    }),
  },
});
