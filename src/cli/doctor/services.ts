import type { Context } from "../../actions/context.ts";
import { readMintEverywhere } from "../../actions/market/chain-check.ts";
import { PurserError } from "../../core/errors.ts";
import { WRAPPED_SOL } from "../../core/known-tokens.ts";
import type { Network } from "../../core/networks.ts";
import { tierOf } from "../../tools/coingecko/client.ts";
import { getCoinGeckoPrices } from "../../tools/coingecko/prices.ts";
import { getBoosts } from "../../tools/dexscreener/boosts.ts";
import { getJupiterPrices } from "../../tools/jupiter/prices.ts";
import { getRugCheckFindings } from "../../tools/rugcheck/report.ts";
import { type Finding, fail, findingOf, ok, warn } from "./finding.ts";

/** An outage is the service's and passes. A refused key is the owner's to mend. */
async function probe(name: string, hasKey: boolean, request: Promise<unknown>): Promise<Finding> {
  try {
    await request;
  } catch (error) {
    const code = error instanceof PurserError ? error.code : undefined;
    const as = hasKey && code === "INVALID_SETTING" ? fail : warn;
    if (code !== "NOT_FOUND")
      return findingOf(error, (text, fix) => as(text.includes(name) ? text : `${name}: ${text}`, fix));
  }
  return ok(`${name} answers${hasKey ? ", and takes the key" : ""}.`);
}

async function readMainnet(context: Context): Promise<void> {
  const { failure } = (await readMintEverywhere(context, WRAPPED_SOL)).mainnet;
  if (failure) throw failure;
}

/** One request to each service, made by the code that the tools use. */
export function checkServices(context: Context, network: Network | undefined): Promise<Finding[]> {
  const hasGeckoKey = tierOf(context.settings) !== "keyless";
  return Promise.all([
    probe(hasGeckoKey ? "CoinGecko" : "GeckoTerminal", hasGeckoKey, getCoinGeckoPrices(context, [WRAPPED_SOL])),
    probe("Jupiter", !!context.settings.apiKeys.jupiter, getJupiterPrices(context, [WRAPPED_SOL])),
    probe("RugCheck", false, getRugCheckFindings(context, WRAPPED_SOL)),
    probe("DexScreener", false, getBoosts(context, "top")),
    ...(network && network !== "mainnet"
      ? [probe("The mainnet node for check_token", false, readMainnet(context))]
      : []),
  ]);
}
