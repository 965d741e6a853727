import { z } from "zod";
import { attempt, missing } from "../../core/attempt.ts";
import { PurserError } from "../../core/errors.ts";
import { TOKEN_2022_PROGRAM } from "../../core/programs.ts";
import { cleanText } from "../../core/untrusted.ts";
import { type Finding, LEVELS, worstFirst } from "../../tools/finding.ts";
import { holderRisks, metadataRisks, tokenRisks } from "../../tools/token/token-risks.ts";
import { formatTokens } from "../../tools/token/tokens.ts";
import type { Context } from "../context.ts";
import { defineRead, type Parsed } from "../define.ts";
import { EXAMPLE } from "../examples.ts";
import * as fields from "../fields.ts";
import { type MintReading, type MintReadings, readMintEverywhere } from "./chain-check.ts";
import { checkIndexedHolders, checkLiquidity, checkWithRugCheck, countHolders, type Evidence } from "./market-check.ts";
import { figure, mainnetMint } from "./shared.ts";

/** Absent when no chain could be read: null would claim that an authority was given up. */
const MINT_FACTS = {
  name: z.string().optional(),
  symbol: z.string().optional(),
  uri: z.string().optional(),
  program: z.enum(["token", "token-2022"]).optional(),
  decimals: z.number().optional(),
  supply: z.string().optional(),
  mintAuthority: z.string().nullable().optional(),
  freezeAuthority: z.string().nullable().optional(),
};

const NO_VERDICT = "These checks find known risks only. A token with no findings can still lose all its value.";

function mintFacts({ token, metadata }: MintReading): Parsed<typeof MINT_FACTS> {
  return {
    name: metadata && cleanText(metadata.name, 40),
    symbol: metadata && cleanText(metadata.symbol, 20),
    uri: cleanText(metadata?.uri ?? "", 300) || undefined,
    program: token.program === TOKEN_2022_PROGRAM ? "token-2022" : "token",
    decimals: token.decimals,
    supply: formatTokens(token.mint.supply, token),
    mintAuthority: token.mint.mintAuthority?.toBase58() ?? null,
    freezeAuthority: token.mint.freezeAuthority?.toBase58() ?? null,
  };
}

async function checkMint(context: Context, { chain, token, metadata, network }: MintReading): Promise<Evidence> {
  const findings = [...tokenRisks(token), ...metadataRisks(metadata)];
  const { value: holders, failure } = await attempt(context, () => holderRisks(chain, token));
  if (!failure) return { findings: [...findings, ...holders], unavailable: [] };
  const indexed = network === "mainnet" ? await checkIndexedHolders(context, token.address) : undefined;
  const refusal = missing("Largest holders", failure);
  return {
    findings: [...findings, ...(indexed?.findings ?? [])],
    unavailable: [refusal, ...(indexed?.unavailable ?? [])],
  };
}

/** What to say of mainnet's account when it could not be read. */
function unreadMainnet(failure: PurserError, instead: MintReading | undefined): Evidence {
  const message = instead
    ? `Mainnet could not be read. The chain findings are of this address on ${instead.network}, and say nothing of mainnet.`
    : "The mint could not be read, so its authorities and transfer rules are unknown.";
  const finding: Finding = { level: "warning", message, source: "chain" };
  return { findings: [finding], unavailable: [missing("Mainnet chain", failure)] };
}

const isNoMint = (failure: PurserError | undefined): boolean =>
  failure?.code === "NOT_FOUND" || failure?.code === "INVALID_INPUT";

function whichChain({ mainnet, own }: MintReadings): string {
  if (!own?.value) return "";
  const { network } = own.value;
  if (mainnet.value) return ` This is mainnet's token. The one at the same address on ${network} may differ.`;
  return isNoMint(mainnet.failure) ? ` This token is on ${network} and not on mainnet, so it has no market.` : "";
}

export const checkToken = defineRead({
  name: "check_token",
  title: "Token risk check",
  description:
    "Is it a scam or rug? Risks of a token before buying: mint and freeze authority, transfer fees, holders, RugCheck, liquidity, age. Never proves safety.",
  toolset: "market",
  network: "mainnet",
  input: { token: fields.token() },
  output: {
    network: z.string(),
    token: z.string(),
    chainRead: z.string().nullable(),
    ...MINT_FACTS,
    liquidityUsd: figure.optional(),
    deepestPool: z.string().optional(),
    /** Of the deepest pool. */
    lockedLiquidityPercent: z.number().optional(),
    holders: z.number().optional(),
    oldestPoolAt: z.string().nullable().optional(),
    findings: z.array(z.object({ level: z.enum(LEVELS), message: z.string(), source: z.string() })),
    unavailable: z.array(z.string()),
    note: z.string(),
  },
  untrusted: ["name", "symbol", "uri"],
  examples: [{ request: "Is this token a rug?", input: { token: EXAMPLE.mint } }],
  async run(input, context) {
    const mint = mainnetMint(input.token);
    const readings = await readMintEverywhere(context, mint);
    const { failure } = readings.mainnet;
    const reading = readings.mainnet.value ?? readings.own?.value;
    const hasMarket = !isNoMint(failure);
    if (!reading && !hasMarket) throw readings.own?.failure?.code === "INVALID_INPUT" ? readings.own.failure : failure;

    const [onChain, rugCheck, pools, holders] = await Promise.all([
      reading && checkMint(context, reading),
      hasMarket ? checkWithRugCheck(context, mint) : undefined,
      hasMarket ? checkLiquidity(context, mint) : undefined,
      hasMarket ? countHolders(context, mint) : undefined,
    ]);
    const evidence = [hasMarket && failure ? unreadMainnet(failure, reading) : undefined, onChain, rugCheck, pools];
    const unavailable = evidence.flatMap((part) => part?.unavailable ?? []);
    if (!reading && !rugCheck?.findings.length && !pools?.findings.length)
      throw new PurserError("UPSTREAM_UNAVAILABLE", "No source could check this token.", unavailable.join(" "));
    return {
      network: reading?.network ?? "mainnet",
      token: mint,
      chainRead: reading?.network ?? null,
      ...(reading && mintFacts(reading)),
      ...pools?.liquidity,
      holders,
      findings: worstFirst(evidence.flatMap((part) => part?.findings ?? [])),
      unavailable,
      note: NO_VERDICT + whichChain(readings),
    };
  },
});
