import { struct, u8 } from "@solana/buffer-layout";
import { u64 } from "@solana/buffer-layout-utils";
import { ComputeBudgetProgram, PublicKey, TransactionInstruction } from "@solana/web3.js";
import { z } from "zod";
import { isAddress } from "../../core/address.ts";
import type { ServiceCall } from "../../core/services.ts";
import { askForSwap, type Quote, quoteOf, quoteReply, type SwapOrder } from "./quote.ts";

const MOST_INSTRUCTIONS = 16;
const MOST_ADDRESSES = 256;
const MOST_TABLES = 32;
const SET_PRICE = struct<{ instruction: number; microLamports: bigint }>([u8("instruction"), u64("microLamports")]);
const SET_PRICE_TAG = 3;

/** Jupiter's proposal. Only its quote has been checked. */
export interface Build extends Quote {
  route: TransactionInstruction;
  /** Every other instruction, whichever list it came in. */
  others: TransactionInstruction[];
  /** The mints that Jupiter says its hops give. */
  hopMints: string[];
  /** What Jupiter says that each lookup table holds. */
  tables: Record<string, string[]>;
  /** In micro-lamports a unit. It has been known to spike. */
  computePrice?: bigint;
}

export interface BuildOptions {
  taker: string;
  wrapAndUnwrapSol: boolean;
  maxAccounts?: number;
}

const address = z.string().refine(isAddress);
const key = address.transform((text) => new PublicKey(text));

const instruction = z
  .object({
    programId: key,
    accounts: z.array(z.object({ pubkey: key, isSigner: z.boolean(), isWritable: z.boolean() })).max(MOST_ADDRESSES),
    data: z.base64().max(2000),
  })
  .transform(
    ({ programId, accounts, data }) =>
      new TransactionInstruction({ programId, keys: accounts, data: Buffer.from(data, "base64") }),
  );
const instructions = z.array(instruction).max(MOST_INSTRUCTIONS).nullish();

const buildReply = quoteReply.extend({
  computeBudgetInstructions: instructions,
  setupInstructions: instructions,
  swapInstruction: instruction,
  cleanupInstruction: instruction.nullish(),
  otherInstructions: instructions,
  tipInstruction: instruction.nullish(),
  addressesByLookupTableAddress: z
    .record(address, z.array(z.string()).max(MOST_ADDRESSES))
    .refine((tables) => Object.keys(tables).length <= MOST_TABLES)
    .nullish(),
});

function computePriceIn({ programId, data }: TransactionInstruction): bigint[] {
  const isPrice = programId.equals(ComputeBudgetProgram.programId) && data.length === SET_PRICE.span;
  const decoded = isPrice ? SET_PRICE.decode(data) : undefined;
  return decoded?.instruction === SET_PRICE_TAG ? [decoded.microLamports] : [];
}

export async function getBuild(call: ServiceCall, order: SwapOrder, options: BuildOptions): Promise<Build> {
  const reply = await askForSwap(call, "build", order, { ...options }, buildReply);
  const { computeBudgetInstructions, setupInstructions, cleanupInstruction, otherInstructions, tipInstruction } = reply;
  const others = [computeBudgetInstructions, setupInstructions, cleanupInstruction, otherInstructions, tipInstruction];
  return {
    ...quoteOf(reply, order),
    route: reply.swapInstruction,
    others: others.flatMap((some) => some ?? []),
    hopMints: [...new Set(reply.routePlan?.flatMap(({ swapInfo }) => swapInfo.outputMint ?? []))],
    tables: reply.addressesByLookupTableAddress ?? {},
    computePrice: computeBudgetInstructions?.flatMap(computePriceIn).at(-1),
  };
}
