import { DUST, SHARED_ENDS } from "../../chain/history/misleading.ts";
import { SOL } from "../../core/known-tokens.ts";
import { assetOf, type Entry } from "./entries.ts";
import type { TokenFacts } from "./token-facts.ts";

/** Two addresses look alike if they have one of these in common. */
const endsOf = (address: string): string[] =>
  Array.from(
    { length: SHARED_ENDS + 1 },
    (_, head) => `${address.slice(0, head)}…${address.slice(address.length - SHARED_ENDS + head)}`,
  );

/**
 * Marks what strangers planted in the history. `unlisted` tokens have no market. Nothing that the owner signed is
 * marked, nor any token that the owner has moved.
 */
export function addFlags(entries: Entry[], owner: string, facts: TokenFacts, unlisted: ReadonlySet<string>): void {
  const signed = entries.filter(({ transaction }) => transaction?.isSigned);
  const used = new Set(signed.map(({ token }) => token));
  const paid = signed.flatMap(({ kind, counterparty }) => (kind === "sent" && counterparty) || []);
  const familiar = new Set([owner, ...paid]);
  const familiarEnds = new Set([...familiar].flatMap(endsOf));
  for (const entry of entries) {
    const { token, units, counterparty, transaction } = entry;
    if (!transaction || transaction.isSigned || !["received", "sent", "mint"].includes(entry.kind)) continue;
    const isStrange = assetOf(token) !== SOL && !facts.symbol(token) && !used.has(token);
    const isSpam = isStrange && (facts.isLure(token) || unlisted.has(token));
    const isStranger = !!counterparty && !familiar.has(counterparty);
    const isDust = (units < 0n ? -units : units) <= (DUST[facts.symbol(token) ?? ""] ?? 0n);
    const isImitation = isStranger && (isDust || isSpam) && endsOf(counterparty).some((end) => familiarEnds.has(end));
    if (isImitation) entry.flag = "look-alike";
    else if (isSpam) entry.flag = "spam";
    else if (isDust && (isStranger || units === 0n)) entry.flag = "dust";
  }
}
