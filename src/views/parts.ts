import { type Child, element } from "./dom.ts";
import { shortAddress } from "./format.ts";

/** One line of facts, with dots between them. */
export const facts = (...items: Child[]): HTMLElement =>
  element("p", "facts quiet", ...items.map((item) => item && element("span", "", item)));

/** A stranger's name, kept from reordering the text around it. */
export const foreign = (text: string): HTMLElement => element("bdi", "", text);

export function address(whole: string): HTMLElement {
  return Object.assign(element("span", "mono unbroken", shortAddress(whole)), { title: whole });
}

export const networkBadge = (network: string): HTMLElement =>
  element("span", "badge", network === "mainnet" || network === "unknown" ? network : `${network} · test money`);

export const notice = (text: string | undefined): Child => text && element("p", "notice", text);

export const toneOf = (change: number): string => (change > 0 ? "rise" : change < 0 ? "fall" : "");

export function figures(pairs: Record<string, Child>): HTMLElement {
  const cells = Object.entries(pairs).map(
    ([name, value]) => value && element("div", "", element("dt", "quiet", name), element("dd", "figure", value)),
  );
  return element("dl", "figures", ...cells);
}

export interface Column<Row> {
  heading: string;
  cell(row: Row): Child;
  /** `number` aligns it to the right. `wide` shows it only in a wide frame. */
  style?: string;
}

export function table<Row>(columns: Column<Row>[], rows: Row[]): HTMLElement {
  const headings = columns.map(({ heading, style = "" }) => element("th", style, heading));
  const lineOf = (row: Row): HTMLElement =>
    element("tr", "", ...columns.map(({ cell, style = "" }) => element("td", style, cell(row))));
  return element(
    "table",
    "",
    element("thead", "", element("tr", "", ...headings)),
    element("tbody", "", ...rows.map(lineOf)),
  );
}

/** Buttons of which one is pressed. */
export function choices<Name extends string>(
  names: Name[],
  pressed: Name | undefined,
  choose: (name: Name) => void,
): HTMLElement {
  const buttons = names.map((name) => {
    const button = Object.assign(element("button", "", name), { ariaPressed: String(name === pressed) });
    button.addEventListener("click", () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
      choose(name);
    });
    return button;
  });
  return element("div", "choices", ...buttons);
}

/** One bar in parts. It repeats figures that stand beside it, so a screen reader skips it. */
export function shareBar(parts: { share: number; colour: string }[]): HTMLElement {
  const pieces = parts.map(({ share, colour }) => {
    const piece = element("span", colour);
    piece.style.flexGrow = String(share * 1000);
    return share > 0 && piece;
  });
  return Object.assign(element("div", "shares", ...pieces), { ariaHidden: "true" });
}
