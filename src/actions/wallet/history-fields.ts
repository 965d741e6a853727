import { base58 } from "@scure/base";
import { Keypair } from "@solana/web3.js";
import { z } from "zod";
import * as fields from "../fields.ts";

function isNoSecretKey(text: string): boolean {
  const bytes = base58.decode(text);
  return !Keypair.fromSeed(bytes.subarray(0, 32)).publicKey.toBuffer().equals(bytes.subarray(32));
}

/** A secret key has the form of a signature, and one pasted by mistake must not be sent to a node. */
export const signatureToLookUp = (description: string): z.ZodType<string> =>
  fields.signature(description).refine(isNoSecretKey, "This is a secret key, not a signature. Treat it as exposed");

/** What both history tools say of any transaction. */
export const LISTED = {
  signature: z.string(),
  time: z.string().nullable(),
  status: z.enum(["confirmed", "failed"]),
  summary: z.string(),
  error: z.string().optional(),
  memo: z.string().optional(),
};
