import { isAddress } from "../../core/address.ts";
import { findToken, knownSymbol, SOL } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { BadRows, invalid } from "./bad-rows.ts";
import { isForeignUnit, isKnownSymbol } from "./cells.ts";
import type { Mention } from "./notes.ts";
import type { PayoutList } from "./payout-list.ts";

const ONE_TOKEN = "A list is in one token: which is it? Name it in token, by its mint if it is not built in.";

const asSymbol = (unit: string): string =>
  isAddress(unit)
    ? unit
    : unit
        .trim()
        .replace(/^\$(?=\w)/, "")
        .toUpperCase();

function settling({ line, blockEnd = line }: Mention): string {
  if (blockEnd > line) return `Pay that block in a call of its own, and add skipLines "${line}-${blockEnd}" here.`;
  return `If the line is wrong or names no token, add skipLines "${line}", with amountColumn as a number if need be.`;
}

/**
 * Refuses a list that says it is in something other than the token being paid. A symbol that is not built in is held
 * against the mint's own. Where the mint has none, it passes with a warning if the whole list agrees.
 */
export async function checkListToken(
  { payouts, mentions }: PayoutList,
  token: string,
  network: Network,
  readOwnSymbol?: () => Promise<string | undefined>,
): Promise<string[]> {
  const builtIn = knownSymbol(network, token);
  const isToken = (unit: string): boolean => findToken(network, asSymbol(unit)) === token;
  const needsSymbol = !builtIn && [...mentions, ...payouts].some(({ units }) => !units.every(isToken));
  const own = (needsSymbol && (await readOwnSymbol?.())) || undefined;
  const paying = `this call pays ${builtIn ?? token}${own ? `, whose symbol is ${quoteStranger(own, 16)}` : ""}`;
  let unchecked: string | undefined;

  function agrees(written: string): boolean {
    const unit = asSymbol(written);
    if (isToken(unit)) return true;
    if (isForeignUnit(unit) || isAddress(unit) || findToken(network, unit)) return false;
    // Anyone can give a mint a built-in token's symbol.
    if (builtIn || (isKnownSymbol(unit) && network === "mainnet")) return false;
    if (own) return asSymbol(own) === unit;
    unchecked ??= unit;
    return unit === unchecked;
  }

  /** Only what is written as a symbol is quoted back. */
  function mismatch(written: string): [problem: string, remedy: string] {
    const unit = asSymbol(written);
    if (isForeignUnit(unit))
      return [`The amount is in ${unit}, and ${paying}.`, "Give whole tokens; nothing is converted."];
    const isQuotable = isAddress(unit) || isKnownSymbol(unit) || /^\$?[A-Z][A-Z\d]{1,9}$/.test(written);
    return [`The amount is in ${isQuotable ? unit : "another token"}, and ${paying}.`, ONE_TOKEN];
  }

  for (const mention of mentions) {
    if (mention.units.some(agrees)) continue;
    const [problem, remedy] = mismatch(mention.units[0] ?? "");
    const where = mention.line > 0 ? `By line ${mention.line}` : "By a name in the JSON";
    invalid(`${where}, ${problem.replace("The", "the")}`, `${remedy} ${settling(mention)}`);
  }

  const bad = new BadRows();
  for (const { line, units } of payouts) {
    try {
      if (units.includes("") && token !== SOL)
        invalid(`The token is left empty, which can mean SOL, and ${paying}.`, "Fill it in, or use ignoreColumns.");
      const other = units.find((unit) => unit && !agrees(unit));
      if (other) invalid(...mismatch(other));
    } catch (error) {
      bad.add(line, error);
    }
  }
  bad.assertNone();
  return unchecked ? [`The symbol in the list is not a built-in one, so it is taken to mean ${token}.`] : [];
}
