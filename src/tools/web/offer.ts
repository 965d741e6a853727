import { z } from "zod";
import type { Cluster } from "../../chain/rpc/connection.ts";
import { isAddress } from "../../core/address.ts";
import { parseJson } from "./fetch-public.ts";

/** One transfer that a seller asks for, in base units. */
export interface Share {
  to: string;
  units: bigint;
  memo?: string;
  /** The fee payer is to open the recipient's token account. */
  opensAccount?: boolean;
}

/** One way in which a seller's 402 says that it can be paid. */
export interface Offer {
  protocol: "x402" | "mpp";
  /** As the seller wrote it. */
  network: string;
  isOwnNetwork: boolean;
  /** A mint or a symbol. */
  token: string;
  shares: Share[];
  /** Absent where the wallet pays the fee. */
  feePayer?: string;
  /** The headers that carry a signed transaction, given in base64. */
  credential(transaction: string): Record<string, string>;
}

export const offeredAddress = z.string().refine(isAddress);
export const offeredUnits = z
  .string()
  .regex(/^[1-9]\d{0,19}$/)
  .transform(BigInt);
export const offeredMemo = z.string().refine((text) => Buffer.byteLength(text) <= 256);

/** The cluster's name in CAIP-2. */
export const chainId = ({ genesisHash }: Cluster): string => `solana:${genesisHash.slice(0, 32)}`;

/** Takes either alphabet of base64. */
export const decodeJson = (base64: string): unknown => parseJson(Buffer.from(base64, "base64").toString());
export const jsonBytes = (value: unknown): Buffer => Buffer.from(JSON.stringify(value));
