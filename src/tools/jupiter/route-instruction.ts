import { blob, type Structure, struct, u8, u16 } from "@solana/buffer-layout";
import { u64 } from "@solana/buffer-layout-utils";
import { TransactionInstruction } from "@solana/web3.js";
import { JUPITER_PROGRAM } from "../../core/programs.ts";
import { BPS, minimumOf } from "../trade/pair.ts";

/** The arguments that come before the hops. */
interface Terms {
  amount: bigint;
  expected: bigint;
  slippageBps: number;
  platformFeeBps: number;
  /** The share of any surplus that the program keeps. */
  positiveSlippageBps: number;
}

/** What a swap instruction tells Jupiter's program to do. Its hops are not read: the program holds them to this. */
export interface Route extends Terms {
  user: string;
  source: string;
  destination: string;
  inputMint: string;
  outputMint: string;
}

interface Head {
  discriminator: Uint8Array;
  id?: number;
  terms: Terms;
}

interface Layout {
  head: Structure<Head>;
  /** The accounts that it begins with, in order. */
  accounts: string[];
}

const DISCRIMINATOR = blob(8, "discriminator");
const TERMS = struct<Terms>(
  [u64("amount"), u64("expected"), u16("slippageBps"), u16("platformFeeBps"), u16("positiveSlippageBps")],
  "terms",
);

const ROUTE_V2: Layout = {
  head: struct<Head>([DISCRIMINATOR, TERMS]),
  // `redirect` is optional, and takes the output in the destination's place.
  accounts: ["user", "source", "destination", "inputMint", "outputMint", "inputProgram", "outputProgram", "redirect"],
};

const SHARED_ACCOUNTS_ROUTE_V2: Layout = {
  head: struct<Head>([DISCRIMINATOR, u8("id"), TERMS]),
  accounts: [
    "authority",
    "user",
    "source",
    "sharedSource",
    "sharedDestination",
    "destination",
    "inputMint",
    "outputMint",
  ],
};

const BY_DISCRIMINATOR: Record<string, Layout> = {
  bb64facc31c4af14: ROUTE_V2,
  d19853937cfed8e9: SHARED_ACCOUNTS_ROUTE_V2,
};

function layoutOf({ programId, data, keys }: TransactionInstruction): Layout | undefined {
  if (programId.toBase58() !== JUPITER_PROGRAM) return undefined;
  const layout = BY_DISCRIMINATOR[data.toString("hex", 0, DISCRIMINATOR.span)];
  return layout && data.length >= layout.head.span && keys.length >= layout.accounts.length ? layout : undefined;
}

/** Undefined for anything but Jupiter's two exact-in instructions. */
export function decodeRoute(instruction: TransactionInstruction): Route | undefined {
  const layout = layoutOf(instruction);
  if (!layout) return undefined;
  // Anchor puts the program's own address in the place of an account that is left out.
  const account = (name: string): string =>
    instruction.keys[layout.accounts.indexOf(name)]?.pubkey.toBase58() ?? JUPITER_PROGRAM;
  return {
    ...layout.head.decode(instruction.data).terms,
    user: account("user"),
    source: account("source"),
    destination: account(account("redirect") === JUPITER_PROGRAM ? "destination" : "redirect"),
    inputMint: account("inputMint"),
    outputMint: account("outputMint"),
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
  const head = layout.head.decode(instruction.data);
  layout.head.encode({ ...head, terms: { ...head.terms, slippageBps } }, data);
  return new TransactionInstruction({ ...instruction, data });
}
