import { isAddress } from "../../core/address.ts";
import { findToken, knownSymbol } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import { BadRows, invalid } from "./bad-rows.ts";
import { isForeignUnit, isKnownSymbol } from "./cells.ts";
import type { PayoutList } from "./payout-list.ts";

const asWritten = (unit: string): string => (isAddress(unit) ? unit : unit.replace(/^\$(?=\w)/, "").toUpperCase());

/**
 * Refuses rows that say they are in something other than the token being paid. A symbol that is not built in
 * cannot be checked, so it passes, with a warning, only beside a mint that has none and where all rows agree.
 */
export function checkListToken({ payouts, titleSymbols }: PayoutList, token: string, network: Network): string[] {
  const symbol = knownSymbol(network, token);
  const paying = `this call pays ${symbol ?? token}`;
  const remedy = "A list is in one token: name it in the token argument.";
  const bad = new BadRows();
  let unchecked: string | undefined;

  function check(unit: string): void {
    if (findToken(network, unit) === token) return;
    if (isForeignUnit(unit))
      invalid(`The amount is in ${unit}, and ${paying}.`, "Give whole tokens; nothing is converted.");
    if (isAddress(unit) || findToken(network, unit) || (isKnownSymbol(unit) && (symbol || network === "mainnet")))
      invalid(`The amount is in ${unit}, and ${paying}.`, remedy);
    unchecked ??= unit;
    if (symbol || unit !== unchecked) invalid(`The row names another token, and ${paying}.`, remedy);
  }

  for (const { line, units } of payouts) {
    try {
      for (const unit of units) check(asWritten(unit));
    } catch (error) {
      bad.add(line, error);
    }
  }
  bad.assertNone();
  const isTitledOtherwise = titleSymbols.length > 0 && !titleSymbols.includes(symbol ?? "");
  return [
    ...(unchecked ? [`The symbol in the list is not a built-in one, so it is taken to mean ${token}.`] : []),
    ...(isTitledOtherwise ? [`The list's title mentions ${titleSymbols[0]}, and ${paying}.`] : []),
  ];
}
