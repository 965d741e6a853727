import { parseJsonWithBigInts, stringifyJsonWithBigInts } from "@solana/rpc-spec-types";
import type { HttpReply } from "../../core/http.ts";

export interface Asked {
  method: string;
  body: string;
}

/** One request that stands for several. */
export interface Joint<T> {
  body: string;
  members: T[];
  /** The reply that a member would have had alone. */
  replyTo(member: T, reply: HttpReply): HttpReply;
}

/**
 * Methods whose first parameter is a list of addresses, and how long it may be. A joint fee estimate is
 * that of the busiest account, so it is never too low for a member.
 */
const MOST_ADDRESSES: Record<string, number> = { getMultipleAccounts: 100, getRecentPrioritizationFees: 128 };

function split({ body }: Asked): { addresses: string[]; options: unknown[] } {
  const [addresses = [], ...options] = JSON.parse(body).params;
  return { addresses, options };
}

/** Anything but a list of accounts is passed on whole, for each member to word as the failure that it is. */
function pickAccounts(reply: HttpReply, positions: number[]): HttpReply {
  try {
    const { result } = parseJsonWithBigInts(reply.text) as { result: { value: unknown[] } };
    const value = positions.map((position) => result.value[position]);
    return { ...reply, text: stringifyJsonWithBigInts({ result: { ...result, value } }) };
  } catch {
    return reply;
  }
}

function joinLists<T extends Asked>(first: T, others: T[], most: number): Joint<T> {
  const { addresses, options } = split(first);
  const members = [first];
  let all = [...new Set(addresses)];
  for (const other of others) {
    const wanted = split(other);
    const longer = [...new Set([...all, ...wanted.addresses])];
    const isAlike = JSON.stringify(wanted.options) === JSON.stringify(options);
    // No addresses asks about the whole cluster, which is another question.
    if (!isAlike || longer.length > most || all.length === 0 || wanted.addresses.length === 0) continue;
    all = longer;
    members.push(other);
  }
  const positions = (member: T): number[] => split(member).addresses.map((address) => all.indexOf(address));
  return {
    body: JSON.stringify({ ...JSON.parse(first.body), params: [all, ...options] }),
    members,
    replyTo: (member, reply) =>
      first.method === "getMultipleAccounts" ? pickAccounts(reply, positions(member)) : reply,
  };
}

/** Joins to `first` the waiting requests that one reply can answer. None has gone yet, so none gets old data. */
export function join<T extends Asked>(first: T, waiting: T[]): Joint<T> {
  // Two equal airdrops are two airdrops.
  const others = waiting.filter(
    (other) => other !== first && other.method === first.method && first.method !== "requestAirdrop",
  );
  const most = MOST_ADDRESSES[first.method];
  if (most && others.length > 0) return joinLists(first, others, most);
  return {
    body: first.body,
    members: [first, ...others.filter(({ body }) => body === first.body)],
    replyTo: (_, reply) => reply,
  };
}
