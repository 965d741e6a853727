import {
  AccountState,
  getDefaultAccountState,
  getInterestBearingMintConfigState,
  getScaledUiAmountConfig,
  getTransferHook,
  type Mint,
} from "@solana/spl-token";
import { PublicKey } from "@solana/web3.js";
import { type Account, type Clock, getAccountsAndClock } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { type Amount, formatAmount, toBaseUnits } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { knownSymbol } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import { asMint, asTokenAccount } from "./token-accounts.ts";

const SECONDS_A_YEAR = 60 * 60 * 24 * 365.24;
const SCALE_DIGITS = 18;
const UNSCALED = 10n ** BigInt(SCALE_DIGITS);

/** A mint as it stands now. */
export interface Token {
  address: string;
  program: string;
  decimals: number;
  /** From the built-in list only, so it can be trusted. */
  symbol?: string;
  mint: Mint;
  clock: Clock;
  /** What wallets multiply base units by, times 10^18. Only scaled and interest-bearing mints differ. */
  scale: bigint;
}

function multiplier(mint: Mint, now: bigint): number {
  const scaled = getScaledUiAmountConfig(mint);
  if (scaled) return now >= scaled.newMultiplierEffectiveTimestamp ? scaled.newMultiplier : scaled.multiplier;
  const interest = getInterestBearingMintConfigState(mint);
  if (!interest) return 1;
  const [start, changed] = [Number(interest.initializationTimestamp), Number(interest.lastUpdateTimestamp)];
  const bpsSeconds = interest.preUpdateAverageRate * (changed - start) + interest.currentRate * (Number(now) - changed);
  return Math.exp(bpsSeconds / SECONDS_A_YEAR / 10_000);
}

/** Through the shortest decimal that names the double, so that a multiplier of 1.1 is exactly 1.1. */
export function scaleOf(factor: number): bigint {
  const [mantissa = "", exponent = ""] = Math.min(factor, Number.MAX_VALUE).toExponential().split("e");
  const digits = mantissa.replace(".", "");
  const shift = BigInt(SCALE_DIGITS + Number(exponent) - digits.length + 1);
  return (shift < 0n ? BigInt(digits) / 10n ** -shift : BigInt(digits) * 10n ** shift) || 1n;
}

export const scaleAt = (mint: Mint, unixSeconds: bigint): bigint => scaleOf(multiplier(mint, unixSeconds));

export function asToken(account: Account | null, clock: Clock, network: Network): Token | undefined {
  const mint = asMint(account);
  if (!account || !mint) return undefined;
  const { address, owner: program } = account;
  const scale = scaleAt(mint, clock.unixSeconds);
  return { address, program, decimals: mint.decimals, symbol: knownSymbol(network, address), mint, clock, scale };
}

interface MintRead {
  account: Account | null;
  clock: Clock;
}

const readDuring = new WeakMap<Chain, Map<string, Promise<MintRead>>>();

/** Each address is read once in a call, however many ask for it at the same time. */
function readMints(chain: Chain, mints: readonly string[]): Promise<MintRead[]> {
  const reads = readDuring.get(chain) ?? new Map<string, Promise<MintRead>>();
  readDuring.set(chain, reads);
  const unread = [...new Set(mints)].filter((mint) => !reads.has(mint));
  if (unread.length > 0) {
    const reply = getAccountsAndClock(chain, unread);
    for (const [index, mint] of unread.entries()) {
      reads.set(
        mint,
        reply.then(({ accounts, clock }) => ({ account: accounts[index] ?? null, clock })),
      );
    }
  }
  return Promise.all(mints.flatMap((mint) => reads.get(mint) ?? []));
}

/** Mints by address. An address that holds no mint is left out. */
export async function getTokens(chain: Chain, mints: readonly string[]): Promise<Map<string, Token>> {
  const [reads, { network }] = await Promise.all([readMints(chain, mints), chain.cluster()]);
  const tokens = reads.flatMap(({ account, clock }) => asToken(account, clock, network) ?? []);
  return new Map(tokens.map((token) => [token.address, token]));
}

export async function getToken(chain: Chain, mint: string): Promise<Token> {
  const token = (await getTokens(chain, [mint])).get(mint);
  if (token) return token;
  const account = (await readMints(chain, [mint]))[0]?.account;
  const { network, unseenNote } = await chain.cluster();
  if (!account)
    throw new PurserError(
      "NOT_FOUND",
      `There is no token ${mint} on ${network}.`,
      unseenNote ?? "Check the mint address and the network.",
    );
  const itsMint = asTokenAccount(account)?.mint;
  const remedy = itsMint ? `It is a token account; its mint is ${itsMint}.` : "Give the token's mint address.";
  throw new PurserError("INVALID_INPUT", `${mint} is not a token mint.`, remedy);
}

/** Base units times the token's multiplier. */
export const shownUnits = (units: bigint, { scale }: Pick<Token, "scale">): bigint => (units * scale) / UNSCALED;

/** Base units as wallets show them. */
export function formatTokens(units: bigint, token: Pick<Token, "scale" | "decimals">): string {
  return formatAmount(shownUnits(units, token), token.decimals);
}

/** The most base units that wallets show as no more than `amount`. Exact for any unscaled mint. */
export function toTokenUnits(amount: Amount, token: Token): bigint {
  const shown = toBaseUnits(amount, token.decimals, token.symbol);
  const reaching = (shown * UNSCALED + token.scale - 1n) / token.scale;
  return (reaching * token.scale) / UNSCALED === shown ? reaching : reaching - 1n;
}

/** For a mint that is not on the chain yet, or no longer. */
export function plainToken(decimals: number): Pick<Token, "scale" | "decimals"> {
  return { decimals, scale: UNSCALED };
}

/** The program that runs on each transfer, if there is one. */
export function transferHookOf({ mint }: Token): PublicKey | undefined {
  const program = getTransferHook(mint)?.programId;
  return program?.equals(PublicKey.default) ? undefined : program;
}

/** Whether the issuer has to thaw each new account before it can be used. */
export function opensFrozen(token: Token | undefined): boolean {
  return !!token && getDefaultAccountState(token.mint)?.state === AccountState.Frozen;
}

export function tokenLabel(token: Token): string {
  return token.symbol ?? `of ${token.address}`;
}

/** A node refuses to list accounts of a mint that does not exist; the mint's own error says it better. */
export async function withToken<T>(chain: Chain, mint: string, read: Promise<T>): Promise<[Token, T]> {
  read.catch(() => {});
  return [await getToken(chain, mint), await read];
}
