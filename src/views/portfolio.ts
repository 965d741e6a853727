import { type Child, element } from "./dom.ts";
import { amount, count, dateAndTime, dollars, shortAddress } from "./format.ts";
import { startView } from "./host.ts";
import { address, type Column, facts, foreign, networkBadge, notice, shareBar, table } from "./parts.ts";

interface Valued {
  valueUsd?: number | null;
  note?: string;
}
type Holding = Valued & { token: string; amount: string; symbol?: string; name?: string };
type Position = Valued & { protocol: string; kind: string; address: string; holdings: Holding[] };

interface Portfolio {
  network: string;
  owner: string;
  totalValueUsd?: number | null;
  totalHoldings: number;
  unpricedHoldings?: number;
  holdings: Holding[];
  positions: Position[];
  reclaimableRent: string;
  emptyAccounts: number;
  unavailable: string[];
}

const COLOURS = ["first", "second", "third", "fourth", "fifth"];

/** The largest rows get a colour each. One with a note may not be in the total, so it gets none. */
function coloursOf(rows: Valued[]): Map<Valued, string> {
  const counted = rows.filter(({ valueUsd, note }) => valueUsd && !note);
  const largest = counted.sort((a, b) => (b.valueUsd ?? 0) - (a.valueUsd ?? 0));
  return new Map(largest.slice(0, COLOURS.length).map((row, index) => [row, COLOURS[index] ?? ""]));
}

function allocation(colours: Map<Valued, string>, totalUsd: number): HTMLElement {
  const parts = [...colours].map(([{ valueUsd }, colour]) => ({ share: (valueUsd ?? 0) / totalUsd, colour }));
  const rest = parts.reduce((left, { share }) => left - share, 1);
  return shareBar([...parts, { share: rest > 0.001 ? rest : 0, colour: "rest" }]);
}

startView<Portfolio>({
  show(portfolio, { symbols = {}, time }) {
    const { network, owner, totalValueUsd, totalHoldings, unpricedHoldings, holdings, positions } = portfolio;
    const colours = coloursOf([...holdings, ...positions]);
    const label = (row: Valued, name: Child, ...below: Child[]): HTMLElement =>
      element(
        "div",
        "label",
        !!totalValueUsd && element("span", `dot ${colours.get(row) ?? "rest"}`),
        element("div", "", element("b", "", name), facts(...below), row.note && element("p", "caution", row.note)),
      );
    const shareOf = (row: Valued): string =>
      totalValueUsd && row.valueUsd && !row.note ? `${((row.valueUsd / totalValueUsd) * 100).toFixed(1)}%` : "";
    const worth: Column<Valued>[] =
      totalValueUsd === undefined
        ? []
        : [
            { heading: "Share", cell: shareOf, style: "number wide quiet slim" },
            { heading: "Value", cell: ({ valueUsd }) => dollars(valueUsd), style: "number wide value" },
          ];
    // A narrow frame has no room for the value's own column.
    const withValue = ({ valueUsd }: Valued, ...amounts: Child[]): HTMLElement =>
      element("div", "", ...amounts, worth.length > 0 && element("p", "narrow quiet", dollars(valueUsd)));
    // Anyone can give a token any name, so one that is not built in shows its mint too.
    const nameOf = (row: Holding): HTMLElement =>
      symbols[row.token]
        ? label(row, symbols[row.token])
        : label(row, foreign(row.symbol ?? "Unnamed"), row.name && foreign(row.name), address(row.token));
    const heldIn = (position: Position): HTMLElement[] =>
      position.holdings.map((held) =>
        element("p", "", `${amount(held.amount)} ${symbols[held.token] ?? shortAddress(held.token)}`),
      );

    const tokenColumns: Column<Holding>[] = [
      { heading: "Token", cell: nameOf },
      { heading: "Amount", cell: (row) => withValue(row, element("p", "", amount(row.amount))), style: "number" },
      ...worth,
    ];
    const positionColumns: Column<Position>[] = [
      { heading: "Position", cell: (row) => label(row, row.protocol, row.kind, address(row.address)) },
      { heading: "Holds", cell: (row) => withValue(row, ...heldIn(row)), style: "number" },
      ...worth,
    ];
    const headline = typeof totalValueUsd === "number" ? dollars(totalValueUsd) : count(totalHoldings, "token");
    return [
      element(
        "header",
        "",
        element("div", "", element("h1", "", "Portfolio of ", address(owner)), element("p", "headline", headline)),
        networkBadge(network),
      ),
      !!totalValueUsd && allocation(colours, totalValueUsd),
      ...portfolio.unavailable.map((what) => notice(`Unavailable: ${what}`)),
      table(tokenColumns, holdings),
      positions.length > 0 && table(positionColumns, positions),
      element(
        "footer",
        "",
        facts(
          holdings.length < totalHoldings && `The largest ${holdings.length} of ${totalHoldings} tokens`,
          !!unpricedHoldings && `${count(unpricedHoldings, "token")} not in the total`,
          portfolio.emptyAccounts > 0 &&
            `${portfolio.reclaimableRent} SOL of rent in ${count(portfolio.emptyAccounts, "empty account")}`,
          time && `${dateAndTime(time)} UTC`,
        ),
      ),
    ];
  },
});
