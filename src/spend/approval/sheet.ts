import { netChanges } from "../../chain/balance-changes.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol, sum } from "../../core/amounts.ts";
import { timeLeft, type Wait, within, withWait } from "../../core/deadline.ts";
import { knownSymbol, SOL } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import type { ServiceCall } from "../../core/services.ts";
import { cleanText } from "../../core/untrusted.ts";
import { getTokenMetadata } from "../../tools/metaplex/token-metadata.ts";
import { getBalance } from "../../tools/token/get-balance.ts";
import { DEPOSIT_KINDS } from "../effects/deposits.ts";
import { showChanges, showUnits } from "../effects/display.ts";
import type { Sheet, TokenNames } from "../journal/records.ts";
import type { Units } from "../plan.ts";
import { getDollarPrices } from "../policy/dollar-prices.ts";
import { formatQuantity, toQuantity } from "../policy/quantity.ts";
import { wordAuthorityChange } from "../policy/word-reason.ts";
import type { Proposal } from "../proposal.ts";

/** Names and prices only add to a sheet, so it does not wait long for them. */
const EXTRAS_WAIT_MS = 4000;

/** What the creators of these tokens called them. A built-in token needs no name, and other addresses have none. */
export async function readTokenNames(chain: Chain, network: Network, addresses: string[]): Promise<TokenNames> {
  const mints = addresses.filter((token) => !knownSymbol(network, token));
  const found = mints.length > 0 ? [...(await getTokenMetadata(chain, mints))] : [];
  return Object.fromEntries(
    found.map(([mint, { name, symbol }]) => [mint, { name: cleanText(name, 32), symbol: cleanText(symbol, 12) }]),
  );
}

async function readPrices(call: ServiceCall, tokens: string[]): Promise<Sheet["prices"]> {
  const priceOf = await getDollarPrices(call, tokens);
  return Object.fromEntries(
    tokens.flatMap((token) => {
      const { usd } = priceOf(token);
      return usd ? [[token, formatQuantity(usd)]] : [];
    }),
  );
}

/** Rent is taken out of the payments, and added up by who can have it back. */
function paymentsAndDeposits({ steps, payments, display }: Proposal): Pick<Sheet, "payments" | "deposits"> {
  const deposits = steps.flatMap((step) => step.deposits);
  const rent = deposits.flatMap(({ owner, units }) => (owner ? { owner, token: SOL, units: -units } : []));
  const paid = netChanges([...payments, ...rent]).filter(({ units }) => units > 0n);
  const payees = new Set(paid.map(({ owner }) => owner));
  return {
    payments: showChanges(display, paid),
    deposits: DEPOSIT_KINDS.flatMap((kind) => {
      const these = deposits.filter((deposit) => deposit.kind === kind);
      const owners = [
        ...new Set(these.flatMap(({ owner }) => (kind === "others" && owner && !payees.has(owner) ? owner : []))),
      ];
      const amount = formatSol(sum(these.map(({ units }) => units)));
      return these.length > 0 ? { kind, amount, accounts: these.length, owners } : [];
    }),
  };
}

/** The facts that the owner is shown, gathered once, when the request is made. */
export async function sheetOf(sources: ServiceCall & { chain: Chain }, proposal: Proposal): Promise<Sheet> {
  const { chain, services, signal } = sources;
  const { display, network, wallet } = proposal;
  const lines = (units: Units): Sheet["receives"] =>
    Object.entries(units).map(([token, amount]) => ({ token, amount: showUnits(display, token, amount) }));
  const withHolding = async (line: Sheet["receives"][number]): Promise<Sheet["outflows"][number]> => {
    // A mint that this operation creates has no holding to read.
    const held = toQuantity((await getBalance(chain, wallet, line.token).catch(() => undefined))?.amount ?? "0");
    const taken = toQuantity(line.amount);
    return held > 0n && taken <= held ? { ...line, percentOfHolding: Number((taken * 10_000n) / held) / 100 } : line;
  };
  const briefly = <T>(read: (wait: Wait) => Promise<T>): Promise<T | undefined> =>
    withWait(Math.min(EXTRAS_WAIT_MS, timeLeft(sources) / 2), signal, (wait) => within(read(wait), wait)).catch(
      () => undefined,
    );
  const moved = [...new Set([SOL, ...Object.keys(proposal.outflows), ...Object.keys(proposal.receives)])];
  const touched = [...moved, ...Object.keys(display), ...proposal.authorityChanges.map(({ account }) => account)];
  const [outflows, tokens, prices] = await Promise.all([
    Promise.all(lines(proposal.outflows).map(withHolding)),
    briefly(() => readTokenNames(chain, network, touched)),
    network === "mainnet" ? briefly((wait) => readPrices({ services, ...wait }, moved)) : undefined,
  ]);
  const kept = sum(proposal.steps.map((step) => step.kept));
  return {
    outflows,
    receives: lines(proposal.receives),
    ...paymentsAndDeposits(proposal),
    kept: kept > 0n ? formatSol(kept) : undefined,
    authorityChanges: proposal.authorityChanges.map(wordAuthorityChange),
    fee: formatSol(proposal.fee),
    tokens,
    prices,
  };
}
