import type { Signature } from "@solana/keys";
import { knownSymbol } from "../../core/known-tokens.ts";
import { rpcAddress } from "../accounts.ts";
import type { Chain } from "../rpc/connection.ts";

/** Each costs a request, and public nodes allow about 40 of a kind in ten seconds. */
const MOST_TOKEN_ACCOUNTS = 12;
/** Pages among this many newest transactions are cut here, not by the node. */
const RECENT = 250;

export interface Mention {
  signature: string;
  slot: bigint;
  blockTime: bigint | null;
  err: unknown;
  confirmationStatus?: string | null;
  /** The place in the block, from nodes that give it. */
  transactionIndex?: number | bigint;
}

export interface SignaturePage {
  mentions: Mention[];
  hasMore: boolean;
  /** Says which transfers may be missing, if any may. */
  gap?: string;
}

/** Transactions that name the address, newest first. */
export async function getMentions(chain: Chain, address: string, limit: number, before?: string): Promise<Mention[]> {
  const options = { limit, ...(before && { before: before as Signature }) };
  return [...(await chain.rpc.getSignaturesForAddress(rpcAddress(address), options).send())];
}

/** Built-in tokens first, then accounts that hold something; the same ones on every page. */
async function accountsToFollow(chain: Chain, owner: string): Promise<string[]> {
  const [accounts, { network }] = await Promise.all([chain.protocols.tokens.accountsOf(chain, owner), chain.cluster()]);
  const rank = ({ mint, amount }: (typeof accounts)[number]): number =>
    knownSymbol(network, mint) ? 0 : amount > 0n ? 1 : 2;
  return accounts.sort((a, b) => rank(a) - rank(b) || (a.address < b.address ? -1 : 1)).map(({ address }) => address);
}

/** Tokens sent to an existing account do not name its owner, so the owner's token accounts are asked about too. */
async function getMerged(
  chain: Chain,
  address: string,
  accounts: Promise<string[]>,
  limit: number,
  before?: string,
): Promise<Mention[]> {
  const listOf = (account: string): Promise<Mention[]> => getMentions(chain, account, limit, before);
  const [own, others] = await Promise.all([listOf(address), accounts.then((list) => Promise.all(list.map(listOf)))]);
  const unique = new Map([own, ...others].flat().map((mention) => [mention.signature, mention]));
  const place = ({ transactionIndex }: Mention): number => Number(transactionIndex ?? 0);
  return [...unique.values()].sort((a, b) => Number(b.slot - a.slot) || place(b) - place(a)).slice(0, limit);
}

function gapOf(accounts: readonly string[] | undefined): string | undefined {
  if (!accounts) return "The node did not list token accounts, so incoming tokens may be missing.";
  if (accounts.length <= MOST_TOKEN_ACCOUNTS) return undefined;
  return `Incoming tokens were looked for in ${MOST_TOKEN_ACCOUNTS} of ${accounts.length} token accounts. For another, give that token account as the address.`;
}

export async function getSignaturePage(
  chain: Chain,
  address: string,
  limit: number,
  before?: string,
): Promise<SignaturePage> {
  const listed = accountsToFollow(chain, address).catch(() => undefined);
  const followed = listed.then((accounts) => accounts?.slice(0, MOST_TOKEN_ACCOUNTS) ?? []);
  // Not every node takes a cursor from another account's list, or says how two lists interleave within a block.
  const recent = await getMerged(chain, address, followed, before ? RECENT : limit + 1);
  const start = recent.findIndex(({ signature }) => signature === before) + 1;
  const isRecent = !before || (start > 0 && (recent.length < RECENT || start + limit < RECENT));
  const rest = isRecent ? recent.slice(start) : await getMerged(chain, address, followed, limit + 1, before);
  return { mentions: rest.slice(0, limit), hasMore: rest.length > limit, gap: gapOf(await listed) };
}
