import { knownSymbol, SOL } from "../core/known-tokens.ts";
import type { Network } from "../core/networks.ts";
import { visibleLine } from "../core/untrusted.ts";
import { readContacts } from "../spend/journal/contacts.ts";
import type { Journal } from "../spend/journal/journal.ts";
import type { Approval, Operation, Sheet } from "../spend/journal/records.ts";
import { formatQuantity, toQuantity } from "../spend/policy/quantity.ts";
import type { Reason } from "../spend/policy/reasons.ts";
import { wordReason } from "../spend/policy/word-reason.ts";
import { counted, type Money, moneyOf, type Pricing } from "./money.ts";
import { describeToken, impostors, type NamedToken, withNames } from "./tokens.ts";

const MOST_OWNERS = 3;

export interface Movement extends Money {
  way: "out" | "kept" | "in";
  label: string;
  percentOfHolding?: number;
}

export interface RequestedPayment extends Money {
  to: string;
  /** The owner's name for that address. */
  contact?: string;
  /** By this wallet, through Purser. */
  isPaidBefore: boolean;
}

export interface RentDeposit extends Money {
  /** What it opens, and who can have it back. */
  about: string;
}

/** All that the owner reads before deciding. The page, the terminal and the host's dialog only lay it out. */
export interface OwnerRequest {
  operationId: string;
  approvalId: string;
  expiresAt: number;
  network: Network;
  wallet: string;
  tool: string;
  /** Who asks. */
  caller: string;
  summary: string;
  movements: Movement[];
  /** Largest first. */
  payments: RequestedPayment[];
  deposits: RentDeposit[];
  /** A choice that is only stored has none, nor has a message. */
  fee?: Money;
  /** Those that are not built in. */
  tokens: NamedToken[];
  /** Whether it can be undone. */
  undoing: string;
  controlGivenUp: string[];
  warnings: string[];
  reasons: string[];
}

/** The sheet's SOL outflow is what the limits count. Rent and what stays the wallet's are shown apart from it. */
function movementsOf(pricing: Pricing, { outflows, receives, deposits = [], kept = "0" }: Sheet): Movement[] {
  const apart = deposits.reduce((total, { amount }) => total + toQuantity(amount), toQuantity(kept));
  const leaving = outflows.flatMap((line): Movement[] => {
    const rest = toQuantity(line.amount) - (line.token === SOL ? apart : 0n);
    const money = moneyOf(pricing, { ...line, amount: formatQuantity(rest) });
    const { percentOfHolding } = line;
    return rest > 0n ? [{ ...money, way: "out", label: "Leaves the wallet", percentOfHolding }] : [];
  });
  const setAside = kept === "0" ? [] : [moneyOf(pricing, { token: SOL, amount: kept })];
  return [
    ...leaving,
    ...setAside.map((money): Movement => ({ ...money, way: "kept", label: "Set aside, and still yours" })),
    ...receives.map((line): Movement => ({ ...moneyOf(pricing, line), way: "in", label: "Arrives, at least" })),
  ];
}

function aboutDeposit({ kind, accounts, owners }: NonNullable<Sheet["deposits"]>[number]): string {
  const [what, it] = [counted(accounts, "account"), accounts === 1 ? "it" : "them"];
  if (kind === "own") return `Rent for ${what} of yours. It comes back when you close ${it}.`;
  if (kind === "permanent")
    return `Rent for ${what} that no wallet controls, such as a token's own record. It does not come back.`;
  const more = owners.length > MOST_OWNERS ? ` and ${owners.length - MOST_OWNERS} more` : "";
  const whose = owners.length > 0 ? owners.slice(0, MOST_OWNERS).join(", ") + more : "the recipient";
  const plural = owners.length === 0 && accounts > 1 ? "s" : "";
  return `Rent for ${what} opened for ${whose}${plural}. They get it, not you, if they close ${it}.`;
}

/** Reasons that are about size alone. Any other may mean that it does something that the sheet cannot show. */
const ABOUT_SIZE: Reason["kind"][] = [
  "no-policy",
  "no-limit",
  "over-operation-limit",
  "over-daily-limit",
  "no-dollar-price",
  "over-fee",
  "possible-retry",
  "now-allowed",
  "changed-since-approval",
];

const UNDOING_ORDER =
  "You can cancel the order at any time, but not a run that has been made. The amounts are the most that all its runs can take, and you are not asked again.";

function undoingOf({ grounds }: Approval, sheet: Sheet, movements: Movement[]): string {
  if (grounds?.some(({ kind }) => kind === "message-signature")) return "No. A signature cannot be taken back.";
  const ways = new Set(movements.map(({ way }) => way));
  if (sheet.payments.length > 0) return "No. Once it is sent, only whoever is paid can send it back.";
  if (sheet.authorityChanges.length > 0) return "Do not count on it: it changes who controls an account.";
  if (ways.has("out") && ways.has("in")) return "No. Trading back would be at the price of that moment.";
  const isPlain =
    sheet.deposits?.every(({ kind }) => kind !== "others") && grounds?.every(({ kind }) => ABOUT_SIZE.includes(kind));
  if (!isPlain) return "Do not count on it.";
  if (ways.has("out")) return "No. What leaves does not come back.";
  return ways.has("kept")
    ? "Yes. Nobody is paid, and only this wallet can take it out again, though that may take some days."
    : "No, but nobody is paid.";
}

/** A change of control has its own heading, and the owner of a new wallet has never seen a policy file. */
function reasonsOf({ reasons }: Approval, { authorityChanges }: Sheet, network: Network): string[] {
  const noPolicy = wordReason({ kind: "no-policy" }, network);
  return reasons
    .filter((reason) => !authorityChanges.includes(reason.slice(0, -1)))
    .map((reason) => (reason === noPolicy ? "You have set no limits yet, so everything waits for you." : reason));
}

const largestFirst = (a: Money, b: Money): number =>
  a.token.localeCompare(b.token) || Number(toQuantity(b.amount) - toQuantity(a.amount));

export const callerName = (caller: string | undefined): string =>
  caller === undefined ? "The assistant on this computer" : visibleLine(caller);

/** An operation's summary, with its tokens named as far as its request knows them. */
export const summaryOf = ({ network, approval, summary }: Operation): string =>
  withNames({ network, names: approval?.sheet?.tokens }, summary);

/** `operation` must be waiting or approved: only then does it have a sheet. */
export async function describeRequest(journal: Journal, operation: Operation): Promise<OwnerRequest> {
  const { id, network, wallet, tool } = operation;
  const approval = operation.approval as Approval;
  const sheet = approval.sheet as Sheet;
  const contacts = await journal.read(readContacts);
  const pricing = { network, names: sheet.tokens, prices: sheet.prices, contacts };
  const named = (text: string): string => withNames(pricing, text);
  const paidBefore = await journal.findPaidBefore(
    operation,
    sheet.payments.map(({ owner }) => owner),
  );
  const isChoice = approval.grounds?.some(({ kind }) => kind === "owners-choice");
  const isMessage = approval.grounds?.some(({ kind }) => kind === "message-signature");
  const movements = movementsOf(pricing, sheet);
  const moved = [...movements, ...sheet.payments].map(({ token }) => token);
  return {
    operationId: id,
    approvalId: approval.id,
    expiresAt: approval.expiresAt,
    network,
    wallet,
    tool,
    caller: callerName(operation.caller),
    summary: named(operation.summary),
    movements,
    payments: sheet.payments
      .map((line) => ({
        ...moneyOf(pricing, line),
        to: line.owner,
        contact: contacts.nameOf(line.owner),
        isPaidBefore: paidBefore.has(line.owner),
      }))
      .sort(largestFirst),
    deposits: (sheet.deposits ?? []).map((deposit) => ({
      ...moneyOf(pricing, { token: SOL, amount: deposit.amount }),
      about: aboutDeposit(deposit),
    })),
    fee: isChoice || isMessage ? undefined : moneyOf(pricing, { token: SOL, amount: sheet.fee }),
    tokens: [...new Set([...moved, ...Object.keys(sheet.tokens ?? {})])]
      .filter((token) => !knownSymbol(network, token))
      .map((mint) => describeToken(pricing, mint)),
    undoing: isChoice
      ? "Yes. Nothing is signed or paid; it only stores a choice."
      : operation.placesOrder
        ? UNDOING_ORDER
        : undoingOf(approval, sheet, movements),
    controlGivenUp: sheet.authorityChanges.map((change) => `${named(change)}.`),
    warnings: [...impostors(pricing), ...operation.warnings.map(named)],
    reasons: reasonsOf(approval, sheet, network).map(named),
  };
}

export const wordShare = (percent: number): string => `${percent === 0 ? "under 0.01" : percent}% of the holding`;

export const wordHistory = ({ isPaidBefore }: RequestedPayment): string =>
  isPaidBefore ? "paid before" : "not paid before";

/** How many payments there are, and how many of their recipients are new. */
export function wordPayments({ payments }: OwnerRequest): { count: string; history: string } {
  const fresh = payments.filter(({ isPaidBefore }) => !isPaidBefore).length;
  const history =
    fresh === 0
      ? "All have been paid before."
      : `${fresh === payments.length ? "None has" : `${fresh.toLocaleString("en")} of them ${fresh === 1 ? "has" : "have"} not`} been paid before.`;
  return { count: counted(payments.length, "payment"), history };
}
