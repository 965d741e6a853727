import { timeLeft, type Wait, withWait } from "../../core/deadline.ts";
import type { Network } from "../../core/networks.ts";
import { describeFailure } from "../failure.ts";
import type { Chain } from "../rpc/connection.ts";
import { type Explanation, explain, imitationsIn } from "./explain.ts";
import { getAllLanded, type Landed, timeOf, wordsFor } from "./landed.ts";
import { familiarAddresses, findBait } from "./misleading.ts";
import { type ActivityFilter, type Selection, searchActivity } from "./search-activity.ts";
import { getSignaturePage, type Mention } from "./signatures.ts";
import type { TokenWords } from "./token-words.ts";

/** A slow or rationed node still leaves time to word what it did give. */
const SHARE_FOR_READING = 0.8;

export interface ActivityRow
  extends Pick<Explanation, "signature" | "time" | "status" | "summary">,
    Partial<Pick<Explanation, "error" | "fee" | "memo" | "programs">> {
  /** The address's own balance changes, with the fee if it paid it. */
  net?: { token: string; amount: string }[];
  warning?: string;
}

export interface Activity {
  transactions: ActivityRow[];
  nextBefore?: string;
  searchedTo?: string;
  note?: string;
}

function unreadRow(chain: Chain, { signature, blockTime, err }: Mention): ActivityRow {
  return {
    signature,
    time: timeOf(blockTime),
    status: err ? "failed" : "confirmed",
    summary: "The node did not give this transaction's details. Repeat the call, or try explain_transaction.",
    error: err ? describeFailure(chain.protocols, err).reason : undefined,
  };
}

function rowOf(
  landed: Landed,
  address: string,
  page: { familiar: string[]; network: Network; words: TokenWords },
): ActivityRow {
  const { words } = page;
  // A token account's history is told as its owner's.
  const owner = landed.holdings.get(address)?.owner ?? address;
  const row = explain(landed, words, owner);
  const bait = findBait(landed, owner, page);
  const own = landed.changes.filter((change) => change.owner === owner);
  return {
    ...row,
    summary: (bait?.addresses ?? []).reduce(
      (text, planted) => text.replaceAll(planted, "(address withheld)"),
      row.summary,
    ),
    net: own.map(({ token, units }) => ({ token, amount: words.amount(units, token) })),
    warning: [bait?.warning ?? [], imitationsIn({ ...landed, changes: own }, words)].flat().join(" ") || undefined,
  };
}

type Search = ActivityFilter & { limit: number; before?: string };

async function select(chain: Chain, address: string, search: Search, wait: Wait): Promise<Selection> {
  const { limit, before, start, end, counterparty, token } = search;
  const briefly = <T>(work: (brief: Wait) => Promise<T>): Promise<T> =>
    withWait(timeLeft(wait) * SHARE_FOR_READING, wait.signal, work);
  if ([start, end, counterparty, token].some((value) => value !== undefined))
    return briefly((brief) => searchActivity(chain.during(brief), address, search, brief));
  const { mentions, hasMore, gap } = await getSignaturePage(chain, address, limit, before);
  const read = await briefly((brief) => getAllLanded(chain.during(brief), mentions));
  return {
    rows: mentions.map((mention, index) => ({ mention, landed: read[index] })),
    nextBefore: hasMore ? mentions.at(-1)?.signature : undefined,
    notes: gap ? [gap] : [],
  };
}

/** One page of an address's history, newest first. A transaction that cannot be read keeps its row. */
export async function getActivity(chain: Chain, address: string, search: Search, wait: Wait): Promise<Activity> {
  const { rows, notes, ...reach } = await select(chain, address, search, wait);
  const read = rows.flatMap(({ landed }) => landed ?? []);
  const [words, { network }] = await Promise.all([wordsFor(chain, read), chain.cluster()]);
  const page = { words, network, familiar: familiarAddresses(read, address, words) };
  return {
    transactions: rows.map(({ mention, landed }) =>
      landed ? rowOf(landed, address, page) : unreadRow(chain, mention),
    ),
    ...reach,
    note: notes.join(" ") || undefined,
  };
}
