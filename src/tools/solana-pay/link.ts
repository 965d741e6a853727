import { isAddress } from "../../core/address.ts";
import { PurserError } from "../../core/errors.ts";
import { SOL } from "../../core/known-tokens.ts";
import { quoteStranger } from "../../core/untrusted.ts";

const PARAMETERS = ["amount", "spl-token", "reference", "label", "message", "memo"];

/** A Solana Pay transfer request. */
export interface PaymentRequest {
  recipient: string;
  /** Decimal text. Without it the payer chooses. */
  amount?: string;
  token: string;
  /** Random addresses that the payment carries, so that it can be found. */
  references: string[];
  label?: string;
  message?: string;
  memo?: string;
}

export function encodeLink({ recipient, amount, token, references, label, message, memo }: PaymentRequest): string {
  const fields = [
    ["amount", amount],
    ["spl-token", token === SOL ? undefined : token],
    ...references.map((reference) => ["reference", reference]),
    ...Object.entries({ label, message, memo }),
  ];
  const present = fields.filter((field): field is [string, string] => field[1] !== undefined);
  // Not every wallet reads "+" as a space.
  return `solana:${recipient}?${String(new URLSearchParams(present)).replaceAll("+", "%20")}`;
}

function refuse(cause: string): never {
  throw new PurserError(
    "INVALID_INPUT",
    `This link ${cause}.`,
    "Give the whole solana: link exactly as it was issued, with a plain & between its parameters.",
  );
}

export function parseRequest(written: string): PaymentRequest {
  const text = written.trim();
  if (!/^solana:/i.test(text) || !URL.canParse(text)) refuse("is not a Solana Pay link");
  const { pathname: recipient, searchParams, hash } = new URL(text);
  const only = (name: string): string | undefined => {
    const [value, another] = searchParams.getAll(name);
    return another === undefined ? value : refuse(`gives ${name} twice`);
  };
  if (/^https/i.test(recipient)) refuse("is a transaction request, which names no recipient or amount to check");
  // A mangled amount or token would otherwise read as a request for anything.
  const unknown = [...searchParams.keys()].find((name) => !PARAMETERS.includes(name));
  if (unknown !== undefined) refuse(`has a parameter ${quoteStranger(unknown, 30)} that Solana Pay does not have`);
  if (hash.includes("=")) refuse("has a # that cuts off its parameters");
  const [amount, mint, references] = [only("amount"), only("spl-token"), searchParams.getAll("reference")];
  if (!isAddress(recipient)) refuse("has no valid recipient");
  if (amount !== undefined && !/^\d+(\.\d+)?$/.test(amount)) refuse("has an amount that is not a plain decimal number");
  if (mint !== undefined && !isAddress(mint)) refuse("has an spl-token that is not a mint address");
  if (!references.every(isAddress)) refuse("has no valid reference");
  return {
    recipient,
    amount,
    token: mint ?? SOL,
    references,
    label: only("label"),
    message: only("message"),
    memo: only("memo"),
  };
}

/** A request whose payment can be looked for. */
export function parseLink(written: string): PaymentRequest {
  const request = parseRequest(written);
  return request.references.length > 0 ? request : refuse("has no valid reference to find its payment by");
}
