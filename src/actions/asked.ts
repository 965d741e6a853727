import { isAddress } from "../core/address.ts";
import { Amount } from "../core/amounts.ts";
import { cleanText, quoteStranger } from "../core/untrusted.ts";

/** Only what says how much was to go where: a list, a memo or a plugin's own argument may be long or private. */
const TOLD = ["amount", "token", "from", "to", "owner", "validator", "stakeAccount", "newAuthority", "symbol", "file"];

function told(value: unknown): string | undefined {
  if (value instanceof Amount) return cleanText(value.text, 40) + (value.unit ? ` ${cleanText(value.unit, 12)}` : "");
  if (typeof value === "number") return String(value);
  if (typeof value !== "string") return undefined;
  return isAddress(value) || /^(SOL|\d{1,20}(\.\d{1,18})?)$/.test(value) ? value : quoteStranger(value, 40);
}

/** What the journal says of a call that was refused before it had a plan to sum up. */
export function describeAsked(tool: string, input: Record<string, unknown>): string {
  const parts = TOLD.flatMap((name) => {
    const value = told(input[name]);
    return value ? `${name} ${value}` : [];
  });
  return `A call of ${tool}${parts.length > 0 ? `: ${parts.join(", ")}` : ""}.`;
}
