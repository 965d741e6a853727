import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { formatTokens, getTokens, tokenLabel } from "../token/tokens.ts";
import { tokenOfMint } from "./allowances.ts";
import { type Change, PERIODS } from "./layouts.ts";
import { permissionsOf } from "./multisigs.ts";

/** Words an amount of any of these tokens. */
export async function getPhraser(chain: Chain, tokens: string[]): Promise<(units: bigint, token: string) => string> {
  const known = await getTokens(
    chain,
    tokens.filter((token) => token !== SOL),
  );
  return (units, token) => {
    if (token === SOL) return `${formatSol(units)} SOL`;
    const mint = known.get(token);
    return mint ? `${formatTokens(units, mint)} ${tokenLabel(mint)}` : `${units} base units of ${token}`;
  };
}

/** Each change of a multisig's settings, in the infinitive. */
export async function wordChanges(chain: Chain, changes: Change[]): Promise<string[]> {
  const tokens = changes.flatMap((change) => ("mint" in change ? tokenOfMint(change.mint) : []));
  const phrase = await getPhraser(chain, tokens);
  const word = (change: Change): string => {
    switch (change.__kind) {
      case "addMember":
        return `add member ${change.address}, who may ${permissionsOf(change.mask).join(", ") || "do nothing"}`;
      case "removeMember":
        return `remove member ${change.address}`;
      case "setThreshold":
        return `set the threshold to ${change.threshold}`;
      case "setTimeLock":
        return `set the time lock to ${change.seconds} seconds`;
      case "setRentCollector":
        return `give the rent of closed proposals to ${change.address ?? "nobody"}`;
      case "removeSpendingLimit":
        return `remove spending limit ${change.address}`;
      case "addSpendingLimit": {
        const { spenders, amount, mint, period, recipients, vaultIndex } = change;
        const pace = period === 0 ? "in all" : `a ${PERIODS[period]}`;
        const payees = recipients.join(", ") || "anyone";
        return `let ${spenders.join(", ")} pay ${phrase(amount, tokenOfMint(mint))} ${pace} from vault ${vaultIndex} to ${payees}, with no vote`;
      }
    }
  };
  return changes.map(word);
}
