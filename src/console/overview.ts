import { html } from "hono/html";
import type { Context } from "../actions/context.ts";
import { getPortfolio } from "../actions/wallet/get-portfolio.ts";
import { withWait } from "../core/deadline.ts";
import { waitingRegion } from "./approvals.ts";
import type { ConsoleServices } from "./services.ts";
import { address, type Html, networkBadge, problem } from "./views/parts.ts";
import { balances, budget, type Portfolio } from "./views/wallet.ts";

/** A slow node must not keep the owner from what waits for them. */
const LONGEST_WAIT_MS = 8000;
const HOLDINGS_SHOWN = 20;

async function walletOf(context: Context): Promise<Html> {
  const wallet = await context.findWallet();
  if (!wallet)
    return html`<h1>Wallet</h1><p class="note">No key is set, so there are no balances. Set SOLANA_KEYPAIR_PATH or SOLANA_PRIVATE_KEY as the server has it.</p>`;
  const { network } = await context.chain.cluster();
  const [held, used] = await Promise.all([
    getPortfolio
      .run({ limit: HOLDINGS_SHOWN }, context)
      .then((portfolio) => balances(network, portfolio as Portfolio))
      .catch(problem),
    context.spending.limits().then(budget).catch(problem),
  ]);
  return html`<div class="row"><h1>Wallet</h1>${address(wallet)}${networkBadge(network)}</div>
    <div class="columns">
      <section class="card stack"><h2>Balances</h2>${held}</section>
      <section class="card stack"><div class="row"><h2>Used in the last 24 hours</h2><a href="limits">Edit limits</a></div>${used}</section>
    </div>`;
}

/** Each part fails by itself, and says why. */
export async function overview(services: ConsoleServices): Promise<Html> {
  const [wallet, waiting] = await Promise.all([
    withWait(LONGEST_WAIT_MS, undefined, (wait) => walletOf(services.context(wait))).catch(problem),
    waitingRegion(services.journal).catch(problem),
  ]);
  return html`${wallet}${waiting}`;
}
