// A receipt never asks for a newer status. Purser would count the answer as heard by the model,
// whose repeat of the call could then be taken for a new payment.
import type { ViewData } from "../core/view-data.ts";
import { type Child, element } from "./dom.ts";
import { amount, dateAndTime } from "./format.ts";
import { link, startView } from "./host.ts";
import { facts, networkBadge, notice, table } from "./parts.ts";

interface Change {
  owner: string;
  token: string;
  amount: string;
}

interface Receipt {
  network: string;
  /** Absent where there was nothing to sign, as for a web page that is free. */
  status?: string;
  summary?: string;
  message?: string;
  operationId?: string;
  signature?: string;
  duplicate?: boolean;
  fee?: string;
  changes?: Change[];
  warnings?: string[];
  explorerUrl?: string;
  contacts?: { name: string; address: string }[];
}

/** Each differs in its word and its mark as well as its colour. */
interface Standing {
  title: string;
  meaning: string;
  tone: "good" | "bad" | "warn" | "info" | "plain";
  mark: string;
  /** Its figures are a simulation's. */
  isForecast?: boolean;
}

const STANDINGS: Record<string, Standing> = {
  confirmed: { title: "Confirmed", meaning: "The chain has confirmed it.", tone: "good", mark: "✓" },
  pending: {
    title: "Pending",
    meaning: "Not confirmed yet, and it may still go through. Do not pay again.",
    tone: "info",
    mark: "⋯",
    isForecast: true,
  },
  needs_approval: {
    title: "Needs approval",
    meaning: "It goes ahead only if the owner approves it, outside this card.",
    tone: "warn",
    mark: "!",
    isForecast: true,
  },
  active: { title: "Order placed", meaning: "It pays only when it is due.", tone: "info", mark: "i", isForecast: true },
  preview: {
    title: "Preview",
    meaning: "Only simulated. Nothing was signed.",
    tone: "plain",
    mark: "i",
    isForecast: true,
  },
  failed: {
    title: "Failed",
    meaning: "It reached the chain and failed there. The fee was paid.",
    tone: "bad",
    mark: "✕",
  },
  expired: { title: "Expired", meaning: "It ended without being confirmed in full.", tone: "bad", mark: "✕" },
  declined: { title: "Declined", meaning: "The owner said no.", tone: "bad", mark: "✕", isForecast: true },
};
const DONE: Standing = { title: "Done", meaning: "This call moved no funds.", tone: "good", mark: "✓" };
const NOTHING_SIGNED: Standing = { title: "Nothing to sign", meaning: "Nothing was paid.", tone: "plain", mark: "i" };
const NOT_DONE: Standing = { title: "Not done", meaning: "This call ended with an error.", tone: "bad", mark: "✕" };
const UNKNOWN: Standing = {
  title: "Outcome unknown",
  meaning: "It may have gone through. Ask for its status before trying again.",
  tone: "warn",
  mark: "?",
};

function banner({ title, meaning, tone, mark }: Standing, badge?: Child): HTMLElement {
  const sign = Object.assign(element("span", "mark", mark), { ariaHidden: "true" });
  const words = element("div", "", element("h1", "", title), element("p", "", meaning));
  return element("header", `banner ${tone}`, sign, words, badge);
}

const whole = (address: string): HTMLElement => element("p", "mono whole", address);

function changeTable(
  { changes = [], contacts, fee }: Receipt,
  { wallet, symbols }: Partial<ViewData>,
  heading: string,
): Child {
  function accountOf({ owner }: Change): HTMLElement {
    const name = owner === wallet ? "This wallet" : contacts?.find(({ address }) => address === owner)?.name;
    return element("div", "", name && element("b", "", name), owner !== wallet && whole(owner));
  }
  function changeOf(change: Change): HTMLElement {
    const symbol = symbols?.[change.token];
    const signed = amount(change.amount.replace(/^(?=\d)/, "+"));
    return element(
      "div",
      "",
      element("b", "unbroken", symbol ? `${signed} ${symbol}` : signed),
      !symbol && whole(change.token),
    );
  }
  const columns = [
    { heading: "Account", cell: accountOf },
    { heading, cell: changeOf, style: "number" },
  ];
  // The fee has a line of its own.
  const moved = changes.filter((row) => !(row.owner === wallet && row.token === "SOL" && row.amount === `-${fee}`));
  const ownFirst = moved.sort((a, b) => Number(b.owner === wallet) - Number(a.owner === wallet));
  return ownFirst.length > 0 && table(columns, ownFirst);
}

function details(pairs: Record<string, Child>): HTMLElement {
  const rows = Object.entries(pairs).flatMap(([name, value]) =>
    value ? [element("dt", "quiet", name), element("dd", "", value)] : [],
  );
  return element("dl", "details", ...rows);
}

/** A message is worded for the model, so it is folded away unless it says what went wrong. */
function explanation(message: string, { tone }: Standing): HTMLElement {
  const heading = tone === "warn" ? "Why, and how to approve" : "Details";
  const folded = element("details", "", element("summary", "", heading), element("p", "text", message));
  return Object.assign(folded, { open: tone === "bad" });
}

function standingOf({ status, fee, changes = [] }: Receipt): Standing {
  if (!status) return NOTHING_SIGNED;
  // A signed text or a saved contact is confirmed too, and never reaches the chain.
  if (status === "confirmed" && changes.length === 0 && !Number(fee)) return DONE;
  return STANDINGS[status] ?? UNKNOWN;
}

startView<Receipt>({
  show(receipt, data) {
    const { network, status, summary, message, operationId, signature, fee, warnings = [], explorerUrl } = receipt;
    const standing = standingOf(receipt);
    const isOpen = status === "pending" || status === "needs_approval" || status === "active";
    return [
      banner(standing, networkBadge(network)),
      summary && element("p", "summary", summary),
      receipt.duplicate && notice("This repeats an earlier call, and shows that call's outcome."),
      ...warnings.map(notice),
      changeTable(receipt, data, standing.isForecast ? "Would change by" : "Change"),
      details({
        [standing.isForecast ? "Expected fee" : "Fee"]: Number(fee) > 0 && `${fee} SOL`,
        Operation: status !== "preview" && operationId && element("span", "mono", operationId),
        Signature: signature && whole(signature),
      }),
      status !== "preview" && message && explanation(message, standing),
      element(
        "footer",
        "",
        facts(
          data.time && `As of ${dateAndTime(data.time)} UTC`,
          isOpen && "This card does not update: ask for the status",
          link("View in the explorer", explorerUrl),
        ),
      ),
    ];
  },
  showText: (text, isError) => [isError && banner(NOT_DONE), element("p", "text", text)],
  cancelled: [banner(UNKNOWN)],
});
