import { TransactionInstruction } from "@solana/web3.js";
import { JUPITER_PROGRAM } from "../../core/programs.ts";
import { BPS, minimumOf } from "./quote.ts";

/** What a swap instruction tells Jupiter's program to do. Its hops are not read: the program holds them to this. */
export interface Route {
  amount: bigint;
  expected: bigint;
  slippageBps: number;
  platformFeeBps: number;
  /** The share of any surplus that the program keeps. */
  positiveSlippageBps: number;
  user: string;
  source: string;
  destination: string;
  inputMint: string;
  outputMint: string;
}

interface Layout {
  /** Where the amounts begin in the data. */
  start: number;
  /** Account indexes. */
  accounts: [user: number, source: number, destination: number, inputMint: number, outputMint: number];
  /** An optional account that takes the output in the destination's place. */
  redirect?: number;
}

const SLIPPAGE_OFFSET = 16;
const TERMS_BYTES = 22;

/** By discriminator: `route_v2` and `shared_accounts_route_v2`. */
const LAYOUTS: Record<string, Layout> = {
  bb64facc31c4af14: { start: 8, accounts: [0, 1, 2, 3, 4], redirect: 7 },
  d19853937cfed8e9: { start: 9, accounts: [1, 2, 5, 6, 7] },
};

function layoutOf({ programId, data, keys }: TransactionInstruction): Layout | undefined {
  const layout = programId.toBase58() === JUPITER_PROGRAM ? LAYOUTS[data.toString("hex", 0, 8)] : undefined;
  if (!layout || data.length < layout.start + TERMS_BYTES) return undefined;
  return keys.length > Math.max(...layout.accounts, layout.redirect ?? 0) ? layout : undefined;
}

/** Undefined for anything but Jupiter's two exact-in instructions. */
export function decodeRoute(instruction: TransactionInstruction): Route | undefined {
  const layout = layoutOf(instruction);
  if (!layout) return undefined;
  const terms = instruction.data.subarray(layout.start);
  const at = (index: number): string => String(instruction.keys[index]?.pubkey);
  const [user, source, destination, inputMint, outputMint] = layout.accounts;
  const { redirect = destination } = layout;
  return {
    amount: terms.readBigUInt64LE(0),
    expected: terms.readBigUInt64LE(8),
    slippageBps: terms.readUInt16LE(SLIPPAGE_OFFSET),
    platformFeeBps: terms.readUInt16LE(18),
    positiveSlippageBps: terms.readUInt16LE(20),
    user: at(user),
    source: at(source),
    destination: at(redirect) === JUPITER_PROGRAM ? at(destination) : at(redirect),
    inputMint: at(inputMint),
    outputMint: at(outputMint),
  };
}

/** The widest slippage, up to `slippageBps`, whose minimum reaches `least`. Undefined if even the quote does not. */
export function slippageReaching(least: bigint, expected: bigint, slippageBps: number): number | undefined {
  if (minimumOf(expected, slippageBps) >= least) return slippageBps;
  return expected < least ? undefined : Number(((expected - least) * BPS) / expected);
}

/** The instruction holds no minimum, only a quote and a slippage, so this is how a minimum is raised. */
export function withSlippage(instruction: TransactionInstruction, slippageBps: number): TransactionInstruction {
  const layout = layoutOf(instruction);
  if (!layout) throw new Error("not a swap instruction");
  const data = Buffer.from(instruction.data);
  data.writeUInt16LE(slippageBps, layout.start + SLIPPAGE_OFFSET);
  return new TransactionInstruction({ ...instruction, data });
}
