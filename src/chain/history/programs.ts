import {
  ASSOCIATED_TOKEN_PROGRAM,
  COMPUTE_BUDGET_PROGRAM,
  JUPITER_PROGRAM,
  LOOKUP_TABLE_PROGRAM,
  MEMO_PROGRAMS,
  STAKE_PROGRAM,
  SYSTEM_PROGRAM,
  TOKEN_2022_PROGRAM,
  TOKEN_PROGRAM,
  UPGRADEABLE_LOADER,
  VOTE_PROGRAM,
} from "../../core/programs.ts";
import { cleanText } from "../../core/untrusted.ts";
import { METAPLEX_PROGRAM } from "../../tools/metaplex/token-metadata.ts";
import { NAME_PROGRAM } from "../../tools/names/sns.ts";
import type { PlainTransaction } from "./decode-transaction.ts";

const LONGEST_MEMO = 200;

const EXCHANGES: Record<string, string> = {
  [JUPITER_PROGRAM]: "Jupiter",
  "675kPX9MHTjS2zt1qfr1NYHuzeLXfQM9H24wFSUt1Mp8": "Raydium AMM",
  CAMMCzo5YL8w4VFF8KVHrK22GGUsp5VTaW7grrKgrWqK: "Raydium CLMM",
  CPMMoo8L3F4NbTegBCKVNunggL7H1ZpdTHKxQB5qKP1C: "Raydium CPMM",
  whirLbMiicVdio4qvUfM5KAg6Ct8VwpYzGff3uctyCc: "Orca Whirlpools",
  "9W959DqEETiGZocYWCQPaJ6sBmUzgfxXfqGeTEdp3aQP": "Orca Swap",
  LBUZKhRxPF3XUpBCjp4YzTKgLccjZhTSDM9YuVaPwxo: "Meteora DLMM",
  Eo7WjKq67rjJQSZxS6z3YkapzY3eMj6Xy8X5EQVn5UaB: "Meteora DAMM",
  cpamdpZCGKUy5JxQXB4dcpGPiikHawvSWAd6mEn1sGG: "Meteora DAMM v2",
  "6EF8rrecthR5Dkzon8Nwu78hRvfCKubJ14M5uBEwF6P": "Pump.fun",
  pAMMBay6oceH9fJKBRHGP5D4bD4sWpmSwMn52FMfXEA: "PumpSwap",
  PhoeNiXZ8ByJGLkxNfZRnkUfjvmuYqLR89jjFHGqdXY: "Phoenix",
  SoLFiHG9TfgtdUXUjWAxi3LtvYuFyDLVhBWxdMZxyCe: "SolFi",
  SSwapUtytfBdBn1b9NUGG6foMVPtcWgpRU32HToDUZr: "Saros",
};

const NAMES: Record<string, string> = {
  ...EXCHANGES,
  ...Object.fromEntries(MEMO_PROGRAMS.map((program) => [program, "Memo"])),
  [SYSTEM_PROGRAM]: "System",
  [TOKEN_PROGRAM]: "Token",
  [TOKEN_2022_PROGRAM]: "Token-2022",
  [ASSOCIATED_TOKEN_PROGRAM]: "Associated Token Account",
  [COMPUTE_BUDGET_PROGRAM]: "Compute Budget",
  [LOOKUP_TABLE_PROGRAM]: "Address Lookup Table",
  [STAKE_PROGRAM]: "Stake",
  [VOTE_PROGRAM]: "Vote",
  [METAPLEX_PROGRAM]: "Metaplex Token Metadata",
  [UPGRADEABLE_LOADER]: "Upgradeable Loader",
  CoREENxT6tW1HoK8ypY1SxRMZTcVPm7R94rH4PZNhX7d: "Metaplex Core",
  BGUMAp9Gq7iTEuizy4pqaxsTyUCBK68MDfK752saRPUY: "Metaplex Bubblegum",
  [NAME_PROGRAM]: "Name Service",
  SPoo1Ku8WFXoNDMHPsrGSTSG1Y47rzgn41SLUNakuHy: "Stake Pool",
  MarBmsSgKXdrN1egZf5sqe1TMai9K1rChYNDJgjq7aD: "Marinade",
  SQDS4ep65T869zMMBKyuUq6aD6EgTu8psMjkvj52pCf: "Squads",
  KLend2g3cP87fffoy8q1mQqGKjrxjC8boSyAYavgmjD: "Kamino Lend",
  M2mx93ekt1fmXSVkTrUL9xVFHkmME8HTUi5Cyc5aF7K: "Magic Eden",
  L2TExMFKdjpN9kozasaurPirfHy9P8sbXoAN1qA3S95: "Lighthouse",
};

/** From the built-in list only: a name that a program gives itself proves nothing. */
export const programName = (program: string): string | undefined => NAMES[program];

export const isExchange = (program: string): boolean => program in EXCHANGES;

/** Every program that ran, outer ones first, by name or else by address. Setting the fee is not worth a mention. */
export function programsOf({ instructions, inner }: PlainTransaction): string[] {
  const programs = [...instructions, ...inner].map(({ program }) => program);
  const worthNaming = programs.filter((program) => program !== COMPUTE_BUDGET_PROGRAM);
  return [...new Set(worthNaming.map((program) => programName(program) ?? program))];
}

/** As its writer sent it: clean it before showing it. */
export function memosOf({ instructions, inner }: PlainTransaction): string[] {
  const memos = [...instructions, ...inner].filter(({ program }) => MEMO_PROGRAMS.includes(program));
  return memos.map(({ data }) => data.toString()).filter(Boolean);
}

/** Its memos as one cleaned line, if it has any. Still a stranger's text. */
export function shownMemo(transaction: PlainTransaction): string | undefined {
  return cleanText(memosOf(transaction).join("; "), LONGEST_MEMO) || undefined;
}
