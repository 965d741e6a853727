import { Hono } from "hono";
import { html } from "hono/html";
import type { Context } from "../actions/context.ts";
import { getPortfolio } from "../actions/wallet/get-portfolio.ts";
import { withWait } from "../core/deadline.ts";
import type { Books } from "../owner/current.ts";
import { wordPolicy } from "../owner/policy-words.ts";
import { isOpenRequest } from "../spend/journal/records.ts";
import { markShortfallSeen, unseenShortfalls } from "../spend/journal/shortfalls.ts";
import { reportLimits } from "../spend/limits-report.ts";
import { parsePolicyFile } from "../spend/policy/load-policy.ts";
import { policyOn, readPolicy } from "../spend/policy/store.ts";
import { waitingRegion } from "./approvals.ts";
import type { ConsoleServices } from "./services.ts";
import type { TokenNamer } from "./token-names.ts";
import { journalList } from "./views/journal.ts";
import { address, type Html, live, networkBadge, problem } from "./views/parts.ts";
import { shortfallNotice } from "./views/shortfalls.ts";
import { balances, budget, type Portfolio } from "./views/wallet.ts";

/** A slow node must not keep the owner from what waits for them. */
const LONGEST_WAIT_MS = 8000;
const HOLDINGS_SHOWN = 20;
const RECENT_OPERATIONS = 3;

const NO_KEY = html`<p class="note">No key is set, so there are no balances. The console needs the same settings as the server.</p>`;

/** The policy is only read: `spending.limits` would make this machine's policy.json bind the replicas. */
async function budgetOf(books: Books, context: Context, portfolio: Promise<Portfolio>): Promise<Html> {
  const [{ network, genesisHash: cluster }, stored] = await Promise.all([context.chain.cluster(), readPolicy(books)]);
  const payer = { network, cluster, wallet: await context.wallet() };
  const report = await reportLimits(books, context, payer, policyOn(stored, network));
  const words = wordPolicy(stored.text === undefined ? undefined : parsePolicyFile(stored.text), network);
  return budget(report, words, await portfolio.catch(() => undefined));
}

async function holdingsOf(books: Books, context: Context): Promise<Html> {
  const wallet = await context.findWallet();
  if (!wallet) return NO_KEY;
  const { network } = await context.chain.cluster();
  const portfolio = getPortfolio.run({ limit: HOLDINGS_SHOWN }, context) as Promise<Portfolio>;
  const [held, used] = await Promise.all([
    portfolio.then((found) => balances(network, found)).catch(problem),
    budgetOf(books, context, portfolio).catch(problem),
  ]);
  return html`<p class="row">${address(wallet)}${networkBadge(network)}</p>
    <div class="columns">
      <section class="card stack">${held}</section>
      <section class="card stack"><div class="row"><h2>Used in the last 24 hours</h2><a href="limits">Edit limits</a></div>${used}</section>
    </div>`;
}

/** Each part fails by itself, and says why. */
export function walletRoutes(services: ConsoleServices, namer: TokenNamer): Hono {
  const { journal } = services;

  async function holdings(): Promise<Html> {
    const content = await withWait(LONGEST_WAIT_MS, undefined, (wait) =>
      holdingsOf(services, services.context(wait)),
    ).catch(problem);
    return live("holdings", "holdings", content, { isCostly: true });
  }

  async function recent(): Promise<Html> {
    // Open requests have their own lists on this page.
    const { found } = await journal.search({ limit: 3 * RECENT_OPERATIONS });
    const latest = found.filter(({ operation }) => !isOpenRequest(operation)).slice(0, RECENT_OPERATIONS);
    const list = latest.length > 0 && journalList(latest, {}, await namer.namingOf(latest));
    const heading = html`<div class="row"><h2>Latest</h2><a href="journal">Whole journal</a></div>`;
    return live("recent", "recent", html`${heading}${list}`, { isCostly: true });
  }

  async function shortfalls(): Promise<Html> {
    const notices = (await journal.read(unseenShortfalls)).map(async (shortfall) => {
      const found = await journal.find(shortfall.operationId);
      return found && shortfallNotice(shortfall, found.operation, (await namer.namingOf([found]))(found));
    });
    return live("shortfalls", "shortfalls", html`${await Promise.all(notices)}`, { isCostly: true });
  }

  return new Hono()
    .get("/wallet", async (c) => {
      const parts = [shortfalls(), holdings(), waitingRegion(journal), recent()].map((part) => part.catch(problem));
      return c.render(html`<h1>Wallet</h1>${await Promise.all(parts)}`, { title: "Wallet" });
    })
    .get("/holdings", async (c) => c.html(await holdings()))
    .get("/recent", async (c) => c.html(await recent()))
    .get("/shortfalls", async (c) => c.html(await shortfalls()))
    .post("/shortfalls", async (c) => {
      const { operation, position } = await c.req.parseBody();
      await journal.write((query) => markShortfallSeen(query, String(operation), Number(position) || 0));
      return c.redirect("wallet", 303);
    });
}
