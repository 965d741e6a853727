import { chunk } from "../../core/chunk.ts";
import { timeLeft, type Wait } from "../../core/deadline.ts";
import { SOL } from "../../core/known-tokens.ts";
import type { Period } from "../../core/period.ts";
import type { Chain } from "../rpc/connection.ts";
import { getAllLanded, type Landed, READS_AT_ONCE, timeOf } from "./landed.ts";
import { getSignaturePage, type Mention, type SignaturePage } from "./signatures.ts";

/** One under the most that a node lists at once, since a page asks for one more. */
const PAGE = 999;
/** Bounds what one call asks of a node that is paid by the request. */
const MOST_READS = 1000;
const MOST_PAGES = 20;

export interface ActivityFilter extends Period {
  counterparty?: string;
  /** `SOL` or a mint. */
  token?: string;
}

/** Transactions for a page of history. One that could not be read has no `landed`. */
export interface Selection {
  rows: { mention: Mention; landed?: Landed }[];
  nextBefore?: string;
  /** The time of the oldest transaction looked at, where a search stopped before its start. */
  searchedTo?: string;
  notes: string[];
}

/** A counterparty gains what the address loses, or loses what it gains. The network fee is no movement. */
function matches(landed: Landed, address: string, { counterparty, token }: ActivityFilter): boolean {
  const movedBy = (account: string): Landed["changes"] => {
    const owner = landed.holdings.get(account)?.owner ?? account;
    const fee = owner === landed.transaction.keys[0] ? landed.fee : 0n;
    return landed.changes
      .filter((change) => change.owner === owner && change.token === (token ?? change.token))
      .map((change) => ({ ...change, units: change.units + (change.token === SOL ? fee : 0n) }))
      .filter(({ units }) => units !== 0n);
  };
  const own = movedBy(address);
  if (!counterparty) return !token || own.length > 0;
  const events = landed.transaction.instructions.map((instruction) => landed.protocols.positionEvent(instruction));
  if (own.length > 0 && events.some((event) => event?.actor === address && event.address === counterparty)) return true;
  return movedBy(counterparty).some((its) => own.some((one) => one.token === its.token && one.units * its.units < 0n));
}

/** Walks back through an address's history until it has `limit` matches, passes the period's start, or must stop. */
export async function searchActivity(
  chain: Chain,
  address: string,
  { limit, before, ...filter }: ActivityFilter & { limit: number; before?: string },
  wait: Wait,
): Promise<Selection> {
  const { start = Number.NEGATIVE_INFINITY, end = Number.POSITIVE_INFINITY } = filter;
  // A transaction with no time is taken to be in the period.
  const timeIn = ({ blockTime }: Mention): number => Date.parse(timeOf(blockTime) ?? "");
  const rows: Selection["rows"] = [];
  let [reads, pages] = [0, 0];
  let [last, gap]: [Mention | undefined, string | undefined] = [undefined, undefined];
  const isSpent = (): boolean => wait.signal.aborted || timeLeft(wait) <= 0;

  function stop(isWhole: boolean): Selection {
    const notes = gap ? [gap] : [];
    if (isWhole) return { rows, notes };
    const searchedTo = timeOf(last?.blockTime) ?? undefined;
    const reach = last ? `went back to ${searchedTo ?? "nextBefore"}` : "read nothing in time";
    const next = last ? "Pass nextBefore as before to go on." : "Repeat the call.";
    notes.push(`The search ${reach}, so older transactions may match too. ${next}`);
    return { rows, nextBefore: last?.signature ?? before, searchedTo, notes };
  }

  for (;;) {
    const listing = getSignaturePage(chain, address, PAGE, last?.signature ?? before);
    // What has been found is worth more than a later page's error.
    const page: SignaturePage | undefined = await (last ? listing.catch(() => undefined) : listing);
    if (!page) return stop(false);
    gap = page.gap;
    last = page.mentions.findLast((mention) => timeIn(mention) >= end) ?? last;
    const unseen: Mention[] = page.mentions.slice(last ? page.mentions.indexOf(last) + 1 : 0);
    const within = unseen.filter((mention) => !(timeIn(mention) < start));
    const isLastPage = !page.hasMore || within.length < unseen.length;
    for (const mentions of chunk(within, filter.counterparty || filter.token ? READS_AT_ONCE : limit)) {
      if (rows.length === limit || reads >= MOST_READS || isSpent()) return stop(false);
      reads += mentions.length;
      const read = await getAllLanded(chain, mentions);
      for (const [index, mention] of mentions.entries()) {
        const landed = read[index];
        if (rows.length === limit || (!landed && isSpent())) return stop(false);
        if (!landed || matches(landed, address, filter)) rows.push({ mention, landed });
        last = mention;
      }
    }
    if (isLastPage || ++pages === MOST_PAGES || rows.length === limit || isSpent()) return stop(isLastPage);
  }
}
