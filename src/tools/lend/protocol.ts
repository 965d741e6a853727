import type { Account } from "../../chain/accounts.ts";
import { tagOf } from "../../chain/anchor.ts";
import type { AccountDescription } from "../../chain/decoded-account.ts";
import type { Instruction } from "../../chain/history/decode-transaction.ts";
import type { HeldTokens, Position, PositionEvent, ProgramError, Protocol } from "../../chain/protocol.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { asSpent } from "../../core/known-tokens.ts";
import { getHeldTokens } from "../token/holdings.ts";
import { asMarket, LEND_PROGRAM, LIQUIDITY_PROGRAM } from "./layouts.ts";
import { adminAddress, listMarkets } from "./markets.ts";
import { worthOf } from "./quotes.ts";

const DEPOSITS = ["deposit", "deposit_with_min_amount_out", "mint", "mint_with_max_assets"];
const WITHDRAWALS = ["withdraw", "withdraw_with_max_shares_burn", "redeem", "redeem_with_min_amount_out"];

function positionEvent({ program, accounts, data }: Instruction): PositionEvent | undefined {
  const isCalled = (name: string): boolean => tagOf(`global:${name}`).equals(data.subarray(0, 8));
  const [actor, , , , withdrawnFrom, lentIn] = accounts;
  if (program !== LEND_PROGRAM || !actor || !withdrawnFrom || !lentIn) return undefined;
  if (DEPOSITS.some(isCalled))
    return { flow: "deposit", address: lentIn, actor, verb: "lend", past: "lent", object: "through Jupiter Lend" };
  if (WITHDRAWALS.some(isCalled))
    return { flow: "withdrawal", address: withdrawnFrom, actor, verb: "withdraw", object: "from Jupiter Lend" };
  return undefined;
}

async function describeAccount(account: Account): Promise<AccountDescription | undefined> {
  const market = asMarket(account);
  if (!market) return undefined;
  const summary = `Jupiter Lend's market for ${market.mint}, whose receipt token is ${market.receiptMint}. What is sent to this address is not lent.`;
  return { kind: "lending-market", summary, token: market.mint };
}

async function positions(chain: Chain, _owner: string, held: HeldTokens): Promise<Position[]> {
  const [tokens, admin] = [await getHeldTokens(chain, held), adminAddress()];
  if (![...tokens.values()].some(({ mint }) => mint.mintAuthority?.toBase58() === admin)) return [];
  return (await listMarkets(chain)).flatMap((market) => {
    const { address, mint, receiptMint: receipt } = market;
    const shares = tokens.get(receipt)?.units;
    if (!shares) return [];
    return { kind: "loan", address, receipt, holdings: [{ token: asSpent(mint), units: worthOf(market, shares) }] };
  });
}

const TOO_SMALL: ProgramError = { reason: "the amount is too small for the market", remedy: "Give a larger amount." };
const TOO_LARGE: ProgramError = { reason: "the amount is too large for the market", remedy: "Give a smaller amount." };
const MOVED: ProgramError = {
  reason: "the market's price moved past the limit",
  remedy: "Repeat the call for the new terms.",
};
const PAUSED: ProgramError = { reason: "Jupiter has paused the market", remedy: "Try again once it has resumed." };
const LATER = "Withdraw less, or try again later.";

/**
 * No instruction is decoded: in another's transaction what comes back need have no minimum, so the owner is asked.
 * The actions always set one.
 */
export const lend: Protocol = {
  name: "Jupiter Lend",
  programs: [LEND_PROGRAM, LIQUIDITY_PROGRAM],
  describeAccount,
  positionEvent,
  errors: {
    [LEND_PROGRAM]: { 6000: TOO_SMALL, 6001: MOVED, 6002: MOVED },
    [LIQUIDITY_PROGRAM]: {
      6025: { reason: "the market is not open yet" },
      6027: PAUSED,
      6028: { reason: "the market limits how fast funds may leave, and has reached that limit", remedy: LATER },
      6030: TOO_SMALL,
      6031: TOO_LARGE,
      6032: TOO_SMALL,
      6033: { reason: "the market's vault did not get the amount, as with a token that takes a transfer fee" },
      6035: { reason: "too much of the market's funds is with borrowers", remedy: LATER },
      6036: TOO_LARGE,
      6042: PAUSED,
    },
  },
  positions,
};
