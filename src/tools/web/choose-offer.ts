import { formatAmount, parseAmount, sum } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { findToken, knownSymbol } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import type { Offer } from "./offer.ts";

/** The built-in tokens that stand for a dollar. All have the same decimals. */
const STABLECOINS = ["USDC", "USDT", "PYUSD"];
const DECIMALS = 6;
const MOST_NAMED = 3;

export interface ChosenOffer extends Offer {
  mint: string;
  symbol: string;
  units: bigint;
  /** In whole tokens, and so in dollars. */
  price: string;
}

/** Dollars, as base units of a stablecoin. Digits past the last are dropped, which only lowers the bound. */
export function parseDollars(written: string): bigint {
  const { text, unit = "USD", isAll } = parseAmount(written.replace(/^\s*\$/, ""), { allowZero: true });
  if (isAll || !["USD", ...STABLECOINS].includes(unit))
    throw new PurserError("INVALID_INPUT", "This is not an amount of dollars.", 'Write it like "0.05".');
  const [whole = "", fraction = ""] = text.split(".");
  return BigInt(whole + fraction.padEnd(DECIMALS, "0").slice(0, DECIMALS));
}

function unsupported(problem: string): never {
  throw new PurserError("UNSUPPORTED", problem, "Tell the user; do not pay this seller another way.");
}

const some = (names: string[]): string =>
  [...new Set(names)]
    .slice(0, MOST_NAMED)
    .map((name) => quoteStranger(name, 50))
    .join(" or ");

/** The offers that the wallet may take, cheapest first. With none, it throws why. */
export function acceptableOffers(offers: Offer[], network: Network, mostUnits: bigint): ChosenOffer[] {
  if (offers.length === 0)
    unsupported("The server asks for payment, but makes no valid offer of x402 exact or MPP charge on Solana.");
  const here = offers.filter(({ isOwnNetwork }) => isOwnNetwork);
  if (here.length === 0) {
    const named = some(offers.map((offer) => offer.network));
    unsupported(`The seller takes payment on network ${named}, and this wallet is on ${network}.`);
  }
  const priced = here
    .flatMap((offer): ChosenOffer | [] => {
      const mint = findToken(network, offer.token) ?? "";
      const [symbol = "", units] = [knownSymbol(network, mint), sum(offer.shares.map((share) => share.units))];
      return STABLECOINS.includes(symbol)
        ? { ...offer, mint, symbol, units, price: formatAmount(units, DECIMALS) }
        : [];
    })
    .sort((a, b) => Number(a.units - b.units));
  const [cheapest] = priced;
  if (!cheapest) {
    const named = some(here.map(({ token }) => token));
    unsupported(`The seller takes ${named}, and only a built-in stablecoin can be held to a price in dollars.`);
  }
  if (cheapest.units <= mostUnits) return priced.filter(({ units }) => units <= mostUnits);
  const problem = `The seller asks ${cheapest.price} ${cheapest.symbol}, over the maxPrice of ${formatAmount(mostUnits, DECIMALS)}.`;
  throw new PurserError("PRICE_MOVED", problem, "Raise maxPrice only if the user agrees to that price.");
}
