import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import { transfersOf } from "../chain/history/describe-transaction.ts";
import { getLanded, type Landed, READS_AT_ONCE } from "../chain/history/landed.ts";
import { getMentions, type Mention } from "../chain/history/signatures.ts";
import { BASE_UNIT_WORDS } from "../chain/history/token-words.ts";
import { type Wait, within, withWait } from "../core/deadline.ts";
import { InFlight } from "../core/in-flight.ts";
import { holdsRealMoney } from "../core/networks.ts";
import { findOwnSignatures } from "./journal/payees.ts";
import { scopeKey } from "./journal/records.ts";
import { type Plan, recipientsOf } from "./plan.ts";
import type { SpendCall } from "./spend-call.ts";

const MOST_LISTED = 50;
const MOST_REMEMBERED = 2000;
/** On mainnet a listing is rationed, so a run of payments shares one. */
const LISTING_FRESH_MS = 5000;
const LONGEST_SCAN_MS = 10_000;
/** How long after its simulation a call waits for transactions that are being read. */
const GRACE_MS = 500;
const DRY_RUN_GRACE_MS = 3000;

/** What the wallet's recent transactions show, of those that Purser did not make. */
export interface OutsideFacts {
  /** Wallets that it has paid. */
  paid: string[];
  /** The owner of each token account that they name. */
  tokenAccounts: Map<string, string>;
}

interface Memory {
  listing?: { at: number; mentions: Mention[] };
  read: LRUCache<string, OutsideFacts>;
}

function factsOf(landed: Landed, wallet: string): OutsideFacts {
  const transfers = landed.transaction.signers.includes(wallet) ? transfersOf(landed, BASE_UNIT_WORDS) : [];
  const held = [...landed.holdings].filter(([account, { owner }]) => owner !== account);
  return {
    paid: transfers.flatMap(({ from, to }) => (from === wallet ? to : [])),
    tokenAccounts: new Map(held.map(([account, { owner }]) => [account, owner])),
  };
}

/**
 * Learns what other apps did with the wallet, in the round trips that a payment makes anyway: signatures are listed
 * while it is planned, and unseen transactions are read while it is simulated. What comes too late is done without.
 */
export class OutsideHistory {
  private readonly memories = new LRUCache<string, Memory>({ max: 10 });
  private readonly listings = new InFlight<string, Mention[]>();

  /** Call it as planning starts. The function returned ends the reading, and gives what is known by then. */
  scan(call: SpendCall, planning: Promise<Plan>): () => Promise<OutsideFacts> {
    const scope = scopeKey(call.identity);
    const memory: Memory = this.memories.get(scope) ?? { read: new LRUCache({ max: MOST_REMEMBERED }) };
    this.memories.set(scope, memory);
    const stop = new AbortController();
    let isListed = false;
    const scanning = withWait(LONGEST_SCAN_MS, AbortSignal.any([stop.signal, call.context.signal]), async (wait) => {
      const listing = this.list(call, memory, wait).finally(() => {
        isListed = true;
      });
      const [mentions, plan] = await Promise.all([listing, planning]);
      await readUnseen(call, plan, mentions, memory, wait);
    })
      .catch(() => {})
      .finally(() => stop.abort());

    return async () => {
      const graceMs = call.request.dryRun ? DRY_RUN_GRACE_MS : GRACE_MS;
      if (isListed || call.request.dryRun)
        await withWait(graceMs, undefined, (wait) => within(scanning, wait)).catch(() => {});
      stop.abort();
      const all = [...memory.read.values()];
      return {
        paid: all.flatMap(({ paid }) => paid),
        tokenAccounts: new Map(all.flatMap(({ tokenAccounts }) => [...tokenAccounts])),
      };
    };
  }

  private async list({ context, cluster, identity }: SpendCall, memory: Memory, wait: Wait): Promise<Mention[]> {
    const { listing } = memory;
    if (listing && holdsRealMoney(cluster.network) && performance.now() - listing.at < LISTING_FRESH_MS)
      return listing.mentions;
    const mentions = await this.listings.share(scopeKey(identity), wait, () =>
      getMentions(context.chain.during(wait), identity.wallet, MOST_LISTED),
    );
    memory.listing = { at: performance.now(), mentions };
    return mentions;
  }
}

/** Nothing is read for a plan that pays only those whom Purser has paid before. */
async function readUnseen(
  call: SpendCall,
  plan: Plan,
  mentions: Mention[],
  { read }: Memory,
  wait: Wait,
): Promise<void> {
  const { services, context, identity } = call;
  const recipients = recipientsOf(plan).filter((recipient) => recipient !== identity.wallet);
  const unread = mentions.filter(({ signature, err }) => !err && !read.has(signature));
  if (unread.length === 0 || (recipients.length === 0 && !plan.transaction)) return;
  const signatures = unread.map(({ signature }) => signature);
  const own = await services.journal.read((query) => findOwnSignatures(query, identity.cluster, signatures));
  const unseen = unread.filter(({ signature }) => !own.has(signature));
  if (unseen.length === 0) return;
  const paidBefore = await services.journal.findPaidBefore(identity, recipients);
  if (!plan.transaction && recipients.every((recipient) => paidBefore.has(recipient))) return;
  // Each is noted as it comes, since the call may go on before the last does.
  const chain = context.chain.during(wait);
  await pLimit(READS_AT_ONCE).map(unseen, async (mention) => {
    const landed = await getLanded(chain, mention).catch(() => undefined);
    if (landed) read.set(landed.signature, factsOf(landed, identity.wallet));
  });
}
