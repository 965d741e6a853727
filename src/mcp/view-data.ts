import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Action } from "../actions/define.ts";
import { now } from "../core/clock.ts";
import { builtInTokens, knownSymbol } from "../core/known-tokens.ts";
import type { Network } from "../core/networks.ts";
import { redactValues } from "../core/secrets.ts";
import { type ForView, VIEW_DATA, type ViewData } from "../core/view-data.ts";
import type { Change } from "../spend/outcome.ts";
import type { Guardrail } from "./guardrails/guardrail.ts";
import { viewOf } from "./views.ts";

/** What a tool's view needs beside the result. `fields` are the handler's, before the output schema. */
export function viewMeta(
  action: Action,
  fields: Record<string, unknown>,
  result: Record<string, unknown>,
  guardrails: Guardrail[],
): CallToolResult["_meta"] {
  const signs = action.kind === "write";
  if (!viewOf(action.name, signs)) return undefined;
  const { network, wallet, forView } = fields as typeof fields & ForView & { network: Network; wallet?: string };
  const data: ViewData = {
    time: new Date(now()).toISOString(),
    symbols: Object.fromEntries(builtInTokens(network).map((token) => [token, knownSymbol(network, token) ?? token])),
    // An output guardrail sees only the result, so nothing goes round it.
    wallet:
      signs && (result.changes as Change[] | undefined)?.some(({ owner }) => owner === wallet) ? wallet : undefined,
    more: signs || guardrails.some(({ output }) => output) ? undefined : forView?.(),
  };
  return { [VIEW_DATA]: redactValues({ ...data }) };
}
