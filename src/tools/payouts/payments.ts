import { setImmediate as yieldTurn } from "node:timers/promises";
import type { TransactionInstruction } from "@solana/web3.js";
import pLimit from "p-limit";
import { getAccounts } from "../../chain/accounts.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { Amount, formatSol, min, SOL_DECIMALS, sum, toBaseUnits } from "../../core/amounts.ts";
import { chunk } from "../../core/chunk.ts";
import type { Wait } from "../../core/deadline.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { resolveAddress } from "../names/resolve-address.ts";
import { assertReachesRent, solTransfer } from "../system/sol-transfer.ts";
import { tokenAccountRent } from "../token/open-token-account.ts";
import { assertCanHold, destinationOf } from "../token/recipients.ts";
import { associatedAddress, getTokenAccounts } from "../token/token-accounts.ts";
import { assertTransferable, type Draw, drawFrom, tokenTransfer, transferFee } from "../token/token-transfer.ts";
import { formatTokens, type Token, tokenLabel, toTokenUnits, transferHookOf, withToken } from "../token/tokens.ts";
import { BadRows } from "./bad-rows.ts";
import type { Payout } from "./payout-list.ts";

/** One request's worth of accounts. */
const PAGE_ROWS = 50;
export const PAGES_AT_ONCE = 4;
/** Opening an account calls four programs, or six if it already holds lamports; a hook may call a few. */
const INNER_CALLS = { open: 4, openFunded: 6, hook: 3 };

/** A row that has been checked against the chain, with the instructions that pay it. */
export interface Payment<Row extends Payout = Payout> {
  row: Row;
  /** Who gains. */
  owner: string;
  units: bigint;
  /** The most that opening the recipient's account can cost. */
  rent: bigint;
  instructions: TransactionInstruction[];
  innerCalls: number;
}

export interface Payments<Row extends Payout> {
  payments: Payment<Row>[];
  label: string;
  warnings: string[];
}

export interface Paying extends Wait {
  chain: Chain;
  wallet: string;
  /** Told how many rows have been checked. */
  onChecked(rows: number): void;
}

type Addressed<Row> = { row: Row; address: string };

/** The unit has been checked against the token already. */
const bare = ({ amount }: Payout): Amount => new Amount(amount.text);

async function attempt<Item extends { row: Payout }, T>(
  items: Item[],
  bad: BadRows,
  work: (item: Item, index: number) => T | Promise<T>,
): Promise<T[]> {
  const results: T[] = [];
  for (const [index, item] of items.entries()) {
    try {
      results.push(await work(item, index));
    } catch (error) {
      bad.add(item.row.line, error);
    }
  }
  return results;
}

/** Resolves names and checks rows a page at a time, so that other calls get their turns during a long list. */
async function checkPages<Row extends Payout, T>(
  rows: Row[],
  paying: Paying,
  check: (page: Addressed<Row>[], bad: BadRows) => Promise<T[]>,
): Promise<T[]> {
  const [bad, limit] = [new BadRows(), pLimit(PAGES_AT_ONCE)];
  let done = 0;
  const pages = await limit
    .map(chunk(rows, PAGE_ROWS), async (page) => {
      await yieldTurn();
      paying.signal.throwIfAborted();
      const resolve = async ({ row }: { row: Row }): Promise<Addressed<Row>> => ({
        row,
        address: await resolveAddress(paying.chain, row.to),
      });
      const checked = await check(
        await attempt(
          page.map((row) => ({ row })),
          bad,
          resolve,
        ),
        bad,
      );
      done += page.length;
      paying.onChecked(done);
      return checked;
    })
    .finally(() => limit.clearQueue());
  bad.assertNone();
  return pages.flat();
}

export async function solPayments<Row extends Payout>(rows: Row[], paying: Paying): Promise<Payments<Row>> {
  const { chain, wallet } = paying;
  const rentMinimum = await chain.rent(0);
  const payments = await checkPages(rows, paying, async (page, bad) => {
    const accounts = await getAccounts(
      chain,
      page.map(({ address }) => address),
    );
    return attempt(page, bad, ({ row, address }, index) => {
      const [recipient, units] = [{ address, account: accounts[index] ?? null }, toBaseUnits(bare(row), SOL_DECIMALS)];
      assertCanHold(recipient);
      assertReachesRent(recipient, units, rentMinimum);
      return {
        row,
        owner: address,
        units,
        rent: 0n,
        instructions: [solTransfer(wallet, address, units)],
        innerCalls: 0,
      };
    });
  });
  return { payments, label: SOL, warnings: [] };
}

/** Hands out `draws` row by row, so that no account is counted on twice. */
function drawer(draws: Draw[]): (units: bigint) => Draw[] {
  const sources = draws.map((draw) => ({ ...draw }));
  return (units) => {
    let wanted = units;
    return sources.flatMap((source) => {
      const taken = min(wanted, source.units);
      wanted -= taken;
      source.units -= taken;
      return taken > 0n ? { account: source.account, units: taken } : [];
    });
  };
}

function* tokenWarnings(token: Token, kept: bigint, rents: bigint[]): Generator<string> {
  const hook = transferHookOf(token);
  if (kept > 0n) yield `The token's issuer keeps ${formatTokens(kept, token)} in fees, out of what the recipients get.`;
  if (hook) yield `This token runs program ${hook} on each transfer.`;
  if (rents.length > 0)
    yield `Opening token accounts for ${rents.length} of the recipients costs ${formatSol(sum(rents))} SOL in rent.`;
}

export async function tokenPayments<Row extends Payout>(
  rows: Row[],
  mint: string,
  paying: Paying,
): Promise<Payments<Row>> {
  const { chain, wallet } = paying;
  const [token, held] = await withToken(chain, mint, getTokenAccounts(chain, wallet, { mint }));
  assertTransferable(token);
  const bad = new BadRows();
  const total = sum(
    await attempt(
      rows.map((row) => ({ row })),
      bad,
      ({ row }) => toTokenUnits(bare(row), token),
    ),
  );
  bad.assertNone();
  const draw = drawer(
    drawTotal(() => drawFrom(held, total, token), `${formatTokens(total, token)} ${tokenLabel(token)}`),
  );
  const [rentEach, hookCalls] = [await tokenAccountRent(chain, token), transferHookOf(token) ? INNER_CALLS.hook : 0];

  let kept = 0n;
  const payments = await checkPages(rows, paying, async (page, bad) => {
    const accounts = await getAccounts(
      chain,
      page.flatMap(({ address }) => [address, associatedAddress(address, mint, token.program)]),
    );
    return attempt(page, bad, async ({ row, address }, index) => {
      const [account = null, associated = null] = accounts.slice(index * 2, index * 2 + 2);
      const destination = destinationOf(token, { address, account }, associated);
      const units = toTokenUnits(bare(row), token);
      const draws = draw(units);
      kept += sum(draws.map((each) => transferFee(token, each.units)));
      const opening = associated ? INNER_CALLS.openFunded : INNER_CALLS.open;
      return {
        row,
        owner: destination.owner,
        units,
        rent: destination.existing ? 0n : rentEach,
        instructions: await tokenTransfer(chain, { wallet, token, draws, destination }),
        innerCalls: (destination.existing ? 0 : opening) + hookCalls * draws.length,
      };
    });
  });
  const rents = new Map(payments.filter(({ rent }) => rent > 0n).map(({ owner, rent }) => [owner, rent]));
  return { payments, label: tokenLabel(token), warnings: [...tokenWarnings(token, kept, [...rents.values()])] };
}

/** A list has no "all" to fall back on, so the usual remedy is replaced. */
function drawTotal(draw: () => Draw[], total: string): Draw[] {
  try {
    return draw();
  } catch (error) {
    if (!(error instanceof PurserError && error.code === "INSUFFICIENT_FUNDS")) throw error;
    throw new PurserError(error.code, `The list pays ${total}. ${error.message}`, "Add tokens, or shorten the list.");
  }
}
