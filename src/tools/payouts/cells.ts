import { isAddress, isName, parseAddressOrName } from "../../core/address.ts";
import { findToken } from "../../core/known-tokens.ts";

// What a cell looks like. These choose columns and rows; none of them reads a value that is paid.

export function isRecipient(cell: string): boolean {
  if (!/^(?:https?|solana):/i.test(cell)) return isAddress(cell) || isName(cell.toLowerCase());
  try {
    return !!parseAddressOrName(cell);
  } catch {
    return false;
  }
}

/** Also a damaged or foreign address: a row that has one is never passed over as a title or a note. */
export const resemblesRecipient = (cell: string): boolean => /[a-z\d]{26}|[^\s.]\.(?:sol|sns|eth)\b/i.test(cell);

/** Also an amount that will be refused, such as `$5`, `10k` or `1.5E+3`. A date is not one. */
export function resemblesAmount(cell: string): boolean {
  const shape =
    /^[-−+(]?\p{Sc}?\s?[-−]?[.,]?\d[\d.,\s'’_]*(?:e[-+]?\d+)?[-)]?\s?(?:[\p{Sc}%]|[a-z]{2,8}|(?<=\d)[kmb])?$/iu;
  return cell.length <= 60 && shape.test(cell) && !/^\d{1,4}\.\d{1,2}\.\d{1,4}$/.test(cell);
}

let currencies: Set<string> | undefined;

/** Money that is not a token, or a fraction or multiple of one. */
export function isForeignUnit(word: string): boolean {
  currencies ??= new Set(Intl.supportedValuesOf("currency"));
  return (
    (currencies.has(word) && word !== "ALL") ||
    /^(?:\p{Sc}|%|LAMPORTS?|RAW|BASE UNITS|ATOMS|WEI|SATOSHIS|THOUSANDS|MILLIONS|CENTS|DOLLARS|EUROS?)$/u.test(word)
  );
}

/** A cell that names a token or money, and is not somebody called Sol. */
export const isUnit = (cell: string): boolean => (cell !== "Sol" && isKnownSymbol(cell)) || isForeignUnit(cell);

/** On any network: a list that says USDC does not mean SOL on the sandbox either. */
export const isKnownSymbol = (word: string): boolean => !isAddress(word) && findToken("mainnet", word) !== undefined;

export const resemblesPayment = ({ cells }: { cells: string[] }): boolean =>
  cells.some(resemblesRecipient) && cells.some(resemblesAmount);

/** Lower case without accents, as the word lists are written. */
export const plainText = (text: string): string => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** East Asian keyboards type numbers at full width. */
export const withPlainDigits = (cell: string): string =>
  /^[０-９．，\d.,]+$/.test(cell) ? cell.normalize("NFKC") : cell;
