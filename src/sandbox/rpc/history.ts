import { z } from "zod";
import { parseExactJson } from "../../core/exact-json.ts";
import type { Bank } from "../bank.ts";
import { RpcFailure } from "../failure.ts";
import { statusOf } from "../meta.ts";
import { type PlainTransaction, parseTransaction, type StoredMeta } from "../parsed/transaction.ts";
import { encodeInstructionData } from "../report.ts";
import { configOf, decodeTransaction, lookupsOf, signatureOf, type Transaction } from "../wire.ts";
import { address, config, count, type Method, method, signature, withContext } from "./method.ts";

const MAX_SIGNATURES = 1000;
/** There is one node and no fork, so whatever has landed is final. */
const confirmationStatus = "finalized";

const transactionOptions = config({
  encoding: z.enum(["json", "jsonParsed", "base64"]).nullish(),
  maxSupportedTransactionVersion: count.nullish(),
});
const pageOptions = config({
  before: signature.nullish(),
  until: signature.nullish(),
  limit: count.pipe(z.number().min(1).max(MAX_SIGNATURES)).nullish(),
});

function toJson(transaction: Transaction): PlainTransaction {
  const { message } = transaction;
  const { header } = message;
  const addressTableLookups = lookupsOf(message).map(({ lookupTableAddress, ...indexes }) => ({
    accountKey: lookupTableAddress,
    ...indexes,
  }));
  return {
    signatures: Array.from({ length: header.numSignerAccounts }, (_, index) => signatureOf(transaction, index)),
    message: {
      header: {
        numRequiredSignatures: header.numSignerAccounts,
        numReadonlySignedAccounts: header.numReadonlySignerAccounts,
        numReadonlyUnsignedAccounts: header.numReadonlyNonSignerAccounts,
      },
      accountKeys: message.staticAccounts,
      recentBlockhash: message.lifetimeToken,
      instructions: message.instructions.map(({ programAddressIndex, accountIndices, data }) => ({
        programIdIndex: programAddressIndex,
        accounts: [...(accountIndices ?? [])],
        data: encodeInstructionData(data),
        stackHeight: 1,
      })),
      addressTableLookups: message.version === 0 ? addressTableLookups : undefined,
      transactionConfig: message.version === 1 ? configOf(message) : undefined,
    },
  };
}

function getTransaction(bank: Bank, wanted: string, options: z.output<typeof transactionOptions>): object | null {
  const landed = bank.store.history.find(wanted);
  if (!landed) return null;
  const transaction = decodeTransaction(Buffer.from(landed.wire, "base64"));
  const { version } = transaction.message;
  const knowsVersions = typeof options.maxSupportedTransactionVersion === "number";
  if (version !== "legacy" && version > (options.maxSupportedTransactionVersion ?? -1)) {
    const problem = `Transaction version (${version}) is not supported without maxSupportedTransactionVersion: ${version}`;
    throw new RpcFailure(-32015, problem);
  }
  const meta = parseExactJson(landed.meta) as StoredMeta;
  return {
    slot: landed.slot,
    blockTime: landed.blockTime,
    meta,
    transaction: options.encoding === "base64" ? [landed.wire, "base64"] : toJson(transaction),
    ...(options.encoding === "jsonParsed" && parseTransaction(transaction.message, toJson(transaction), meta)),
    version: knowsVersions ? version : undefined,
  };
}

function signatureStatus(bank: Bank, wanted: string): object | null {
  const landed = bank.store.history.summary(wanted);
  if (!landed) return null;
  const err: unknown = JSON.parse(landed.err);
  return { slot: landed.slot, confirmations: null, err, status: statusOf(err), confirmationStatus };
}

function signaturesFor({ store }: Bank, key: string, { before, until, limit }: z.output<typeof pageOptions>): object[] {
  const end = before ? (store.history.find(before)?.position ?? 0) : Number.MAX_SAFE_INTEGER;
  const start = until ? (store.history.find(until)?.position ?? 0) : 0;
  const page = store.history.mentioning(key, start, end, limit ?? MAX_SIGNATURES);
  return page.map((landed) => ({ ...landed, err: JSON.parse(landed.err), confirmationStatus }));
}

export const historyMethods = (): Record<string, Method> => ({
  getTransaction: method([signature, transactionOptions], getTransaction),
  getSignaturesForAddress: method([address, pageOptions], signaturesFor),
  getSignatureStatuses: method([z.array(signature).max(256)], (bank, signatures) => {
    const statuses = signatures.map((wanted) => signatureStatus(bank, wanted));
    return withContext(bank, statuses);
  }),
});
