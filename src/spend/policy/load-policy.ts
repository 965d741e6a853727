import { join } from "node:path";
import { type ParseErrorCode, printParseErrorCode, visit } from "jsonc-parser";
import { AddressBook, quoteName } from "../../core/address-book.ts";
import { SOL_DECIMALS } from "../../core/amounts.ts";
import { mayBeName, nameKey } from "../../core/contact-name.ts";
import { PurserError } from "../../core/errors.ts";
import { asSpent, builtInTokens, findToken } from "../../core/known-tokens.ts";
import { holdsRealMoney, type Network } from "../../core/networks.ts";
import { readTextFile } from "../../core/text-file.ts";
import { cleanText } from "../../core/untrusted.ts";
import type { PolicyNotice } from "./notices.ts";
import { toQuantity, USD } from "./quantity.ts";
import { type PolicyFile, policySchema } from "./schema.ts";

export type Limit = PolicyFile["limits"][string];

/** By `SOL`, mint or `USD`. */
export type Limits = Map<string, Limit>;

export interface Policy extends Omit<PolicyFile, "limits" | "callers" | "maxFee" | "buy"> {
  /** With no file, real money asks about every operation and test networks about none. */
  mode: "file" | "ask-always" | "unlimited";
  limits: Limits;
  /** The tokens that may leave unasked: those with a limit, or any under a limit in dollars. */
  covered: "any" | string[];
  /** By caller's id. */
  callers: Map<string, Limits>;
  /** By `SOL` or mint, with the default filled in. */
  buy: "any" | string[];
  /** In lamports. */
  maxFee: bigint;
  /** The keys of the contacts that it names. */
  names: string[];
  notices: PolicyNotice[];
}

export const policyPath = (home: string): string => join(home, "policy.json");

function broken(place: string, problem: string): never {
  const remedy = "Nothing can be signed until the owner corrects the file.";
  throw new PurserError("POLICY_REFUSED", `policy.json, ${place}: ${problem.replace(/\.$/, "")}.`, remedy);
}

/** `JSON.parse` names no line on Node 20, and lets a repeated key silently replace a stricter one. */
function checkSyntax(text: string): void {
  const open: Set<string>[] = [];
  const at = (line: number, column: number): string => `line ${line + 1}, column ${column + 1}`;
  const visitor = {
    onObjectBegin: (): void => void open.push(new Set()),
    onObjectEnd: (): void => void open.pop(),
    onObjectProperty(name: string, _offset: number, _length: number, line: number, column: number): void {
      if (open.at(-1)?.has(name)) broken(at(line, column), `"${cleanText(name)}" is given twice`);
      open.at(-1)?.add(name);
    },
    onError(code: ParseErrorCode, _offset: number, _length: number, line: number, column: number): void {
      broken(
        at(line, column),
        `not valid JSON (${printParseErrorCode(code)}); look for a comment, a curly quote or a stray comma`,
      );
    },
  };
  visit(text, visitor, { disallowComments: true });
}

export function parsePolicyFile(text: string): PolicyFile {
  checkSyntax(text);
  const result = policySchema.safeParse(JSON.parse(text));
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  broken(cleanText(issue?.path.join(".") || "top level", 100), cleanText(issue?.message ?? "not a policy", 300));
}

/** The keys of the names in a policy that only contacts can explain. */
function contactKeys({ recipients = [], limits, callers = {}, buy }: PolicyFile): string[] {
  const limited = [limits, ...Object.values(callers).map((own) => own.limits)].flatMap((rows) => Object.keys(rows));
  const tokens = [...limited, ...(Array.isArray(buy) ? buy : [])].map((name) => name.trim());
  const unknown = tokens.filter((name) => name.toUpperCase() !== USD && !findToken("mainnet", name));
  return [...recipients.filter(mayBeName), ...unknown].map(nameKey);
}

let lastNamed: { text: string; names: string[] } | undefined;

/** The same for a policy's text. One that does not parse names nobody, and is refused where it is used. */
export function namesIn(text: string): string[] {
  try {
    if (lastNamed?.text !== text) lastNamed = { text, names: contactKeys(parsePolicyFile(text)) };
    return lastNamed.names;
  } catch {
    return [];
  }
}

/** What a policy's names are read against. */
interface Naming {
  network: Network;
  book: AddressBook;
}

/** A name that means nothing is never passed over: without its entry, a token could fall under a looser limit. */
function contactIn(book: AddressBook, name: string, place: string, problem: string): string {
  const found = book.find(name);
  if (found) return found.address;
  const [near] = book.near(name);
  broken(place, `${problem}, or a contact's name${near ? `, such as ${quoteName(near.name)}` : ""}`);
}

/** A file applies on every network, so a symbol that only another network has is passed over. */
function tokenOn({ network, book }: Naming, name: string, place: string): string | undefined {
  const found = findToken(network, name.trim());
  if (!found && !findToken("mainnet", name.trim()))
    return asSpent(contactIn(book, name, place, "not a built-in symbol; use the token's mint address"));
  return found && asSpent(found);
}

function limitsOn(naming: Naming, written: PolicyFile["limits"], section: string): Limits {
  const limits = new Map<string, Limit>();
  for (const [name, limit] of Object.entries(written)) {
    const place = `${section}.${cleanText(name)}`;
    const found = name.trim().toUpperCase() === USD ? USD : tokenOn(naming, name, place);
    if (!found) continue;
    if (limits.has(found)) broken(place, "another entry is for the same token (wrapped SOL counts as SOL)");
    limits.set(found, limit);
  }
  return limits;
}

/** Buying a stranger's token pays that stranger, so a list of recipients also narrows what may be bought. */
function buyOn(naming: Naming, { buy, recipients }: PolicyFile, limited: string[]): Policy["buy"] {
  if (buy === "any" || (!buy && !recipients)) return "any";
  const listed = buy?.flatMap((name) => tokenOn(naming, name, `buy.${cleanText(name)}`) ?? []);
  return [...new Set(listed ?? [...builtInTokens(naming.network).map(asSpent), ...limited])];
}

/** The file's text, or undefined if there is none. */
export function readPolicyText(home: string): string | undefined {
  try {
    return readTextFile(policyPath(home));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === "ENOENT" ? undefined : broken("the whole file", `cannot be read (${code})`);
  }
}

export function policyOf(text: string | undefined, network: Network, book: AddressBook = new AddressBook()): Policy {
  const naming = { network, book };
  const file = parsePolicyFile(text ?? "{}");
  const withoutFile = holdsRealMoney(network) ? "ask-always" : "unlimited";
  const maxFee = toQuantity(file.maxFee) / (toQuantity("1") / 10n ** BigInt(SOL_DECIMALS));
  const limits = limitsOn(naming, file.limits, "limits");
  const limited = [...limits.keys()].filter((token) => token !== USD);
  const callers = Object.entries(file.callers ?? {}).map(
    ([id, own]) => [id, limitsOn(naming, own.limits, `callers.${cleanText(id)}.limits`)] as const,
  );
  return {
    ...file,
    mode: text === undefined ? withoutFile : "file",
    limits,
    covered: limits.has(USD) ? "any" : limited,
    callers: new Map(callers),
    recipients: file.recipients?.map((written, index) =>
      mayBeName(written) ? contactIn(book, written, `recipients.${index}`, "Not a Solana address") : written,
    ),
    names: contactKeys(file),
    buy: buyOn(naming, file, limited),
    maxFee,
    notices: [],
  };
}
