import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol } from "../../core/amounts.ts";
import { knownSymbol } from "../../core/known-tokens.ts";
import { getBalance } from "../../tools/token/get-balance.ts";
import { showChanges, showUnits } from "../effects/display.ts";
import type { Sheet, Terms } from "../journal/records.ts";
import type { Units } from "../plan.ts";
import { toQuantity } from "../policy/quantity.ts";
import { wordAuthorityChange } from "../policy/word-reason.ts";
import type { Proposal } from "../proposal.ts";

const asText = (units: Units): Record<string, string> =>
  Object.fromEntries(Object.entries(units).map(([key, value]) => [key, String(value)]));

export const asUnits = (text: Record<string, string>): Units =>
  Object.fromEntries(Object.entries(text).map(([key, value]) => [key, BigInt(value)]));

export function termsOf(proposal: Proposal): Terms {
  return {
    outflows: asText(proposal.outflows),
    receives: asText(proposal.receives),
    payments: Object.fromEntries(
      proposal.payments.map(({ owner, token, units }) => [`${owner} ${token}`, String(units)]),
    ),
    authorityChanges: proposal.authorityChanges.map((change) => JSON.stringify(change)),
    fee: String(proposal.fee),
  };
}

const atMost = (these: Record<string, string>, those: Record<string, string>): boolean =>
  Object.entries(these).every(([key, units]) => BigInt(units) <= BigInt(those[key] ?? 0));

/** Whether a rebuilt operation is in no way worse for the owner than the one approved. */
export function isWithin(now: Terms, approved: Terms): boolean {
  return (
    atMost(now.outflows, approved.outflows) &&
    atMost(now.payments, approved.payments) &&
    atMost(approved.receives, now.receives) &&
    BigInt(now.fee) <= BigInt(approved.fee) &&
    now.authorityChanges.every((change) => approved.authorityChanges.includes(change))
  );
}

export async function sheetOf(chain: Chain, proposal: Proposal): Promise<Sheet> {
  const { display, network, wallet } = proposal;
  const lines = (units: Units): Sheet["receives"] =>
    Object.entries(units).map(([token, amount]) => ({
      token,
      symbol: knownSymbol(network, token),
      amount: showUnits(display, token, amount),
    }));
  const outflows = lines(proposal.outflows).map(async (line) => {
    // A mint that this operation creates has no holding to read.
    const held = toQuantity((await getBalance(chain, wallet, line.token).catch(() => undefined))?.amount ?? "0");
    const taken = toQuantity(line.amount);
    return held > 0n && taken <= held ? { ...line, percentOfHolding: Number((taken * 10_000n) / held) / 100 } : line;
  });
  return {
    outflows: await Promise.all(outflows),
    receives: lines(proposal.receives),
    payments: showChanges(display, proposal.payments),
    authorityChanges: proposal.authorityChanges.map(wordAuthorityChange),
    fee: formatSol(proposal.fee),
  };
}
