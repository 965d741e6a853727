import { z } from "zod";
import type { Allowance } from "../../chain/protocol.ts";
import type { Chain } from "../../chain/rpc/connection.ts";
import { formatSol } from "../../core/amounts.ts";
import { SOL } from "../../core/known-tokens.ts";
import { formatTokens, getTokens, plainToken } from "../../tools/token/tokens.ts";
import type { Context } from "../context.ts";
import { isChosen } from "../toolsets.ts";
import { OptionalReads } from "./optional-reads.ts";

/** Anyone can grant an allowance, so a stranger could fill the result with them. */
const MOST_LISTED = 10;

export const allowanceRow = z.object({
  multisig: z.string(),
  token: z.string(),
  amount: z.string(),
  period: z.string(),
  left: z.string(),
  renewsAt: z.string().optional(),
  recipients: z.array(z.string()).optional(),
});
type Row = z.infer<typeof allowanceRow>;

export async function allowanceRows(chain: Chain, allowances: Allowance[]): Promise<Row[]> {
  const mints = allowances.flatMap(({ token }) => (token === SOL ? [] : token));
  const tokens = mints.length > 0 ? await getTokens(chain, mints) : undefined;
  return allowances.map(({ grantor, token, amount, period, left, renewsAt, recipients }) => {
    const show = (units: bigint): string =>
      token === SOL ? formatSol(units) : formatTokens(units, tokens?.get(token) ?? plainToken(0));
    const only = recipients.length > 0 ? recipients : undefined;
    return { multisig: grantor, token, amount: show(amount), period, left: show(left), renewsAt, recipients: only };
  });
}

/** What the chain lets the wallet spend of others' funds. The search is slow, so it is made only where it can be used. */
export async function readAllowances(
  context: Context,
  wallet: string,
): Promise<{ allowances?: Row[]; notes: string[] }> {
  const { chain, settings } = context;
  if (!isChosen(settings, { toolset: "multisig", name: "spend_from_vault" })) return { notes: [] };
  const optional = new OptionalReads(context);
  const read = async (): Promise<{ rows: Row[]; count: number }> => {
    const all = (await Promise.all(chain.protocols.all.map((one) => one.allowances?.(chain, wallet) ?? []))).flat();
    return { rows: await allowanceRows(chain, all.slice(0, MOST_LISTED)), count: all.length };
  };
  const { rows, count = 0 } = (await optional.take("the wallet's allowances", read())) ?? {};
  const cut =
    count > MOST_LISTED ? [`${MOST_LISTED} of ${count} allowances are listed; get_multisig has a vault's own.`] : [];
  return { allowances: count > 0 ? rows : undefined, notes: [...optional.unavailable, ...cut] };
}
