import type { Context } from "../../actions/context.ts";
import { getAccount } from "../../chain/accounts.ts";
import { formatSol } from "../../core/amounts.ts";
import { clockError } from "../../core/clock.ts";
import { PurserError } from "../../core/errors.ts";
import { holdsRealMoney, type Network } from "../../core/networks.ts";
import type { Runtime } from "../../runtime/runtime.ts";
import { loadNative } from "../../sandbox/native.ts";
import { readPause } from "../../spend/journal/pause.ts";
import { journalPath } from "../../spend/journal/sqlite-database.ts";
import { type Add, type Finding, findingOf, ok, warn } from "./finding.ts";

function assertSandboxRuns(): void {
  try {
    loadNative();
  } catch {
    const problem = `The sandbox has no LiteSVM binary for ${process.platform}-${process.arch}.`;
    throw new PurserError("UNSUPPORTED", problem, "Set SOLANA_NETWORK=devnet, or on macOS and Linux run npm ci again.");
  }
}

/** Endpoints go by their place in RPC_URL, because any part of a URL may be a credential. */
async function failingEndpoints({ connection }: Runtime, context: Context): Promise<Finding[]> {
  const findings = connection.eachNode(context).map((chain, index) =>
    chain.request("getSlot", []).then(
      () => [],
      (error) => findingOf(error, (text, fix) => warn(`Endpoint ${index + 1} of RPC_URL: ${text}`, fix)),
    ),
  );
  return (await Promise.all(findings)).flat();
}

export async function checkCluster(runtime: Runtime, context: Context, add: Add): Promise<Network> {
  if (runtime.settings.network === "sandbox") assertSandboxRuns();
  const cluster = await context.chain.cluster();
  await runtime.connection.assertCluster(cluster, context);
  const slot = await context.chain.rpc.getSlot().send();
  const guard = cluster.network === "unknown" ? " It is guarded like mainnet." : "";
  add(ok(`The network is ${cluster.network}, at slot ${slot}.${guard}`));
  await runtime.clock.sync(context);
  const seconds = Math.round(clockError() / 1000);
  const offBy = `This machine's clock is ${Math.abs(seconds)} s ${seconds > 0 ? "ahead of" : "behind"} the chain's.`;
  if (seconds !== 0) add(warn(`${offBy} Purser goes by the chain's.`, "Set the machine's clock."));
  if (runtime.settings.rpcUrls.length > 1) add(...(await failingEndpoints(runtime, context)));
  return cluster.network;
}

export async function checkFunds(context: Context, network: Network, add: Add): Promise<void> {
  const address = await context.findWallet();
  if (!address) return;
  const lamports = (await getAccount(context.chain, address))?.lamports;
  const fix = holdsRealMoney(network) ? `Send some SOL to ${address}.` : "Run purser call request_airdrop.";
  add(lamports ? ok(`The wallet holds ${formatSol(lamports)} SOL.`) : warn("The wallet has no SOL for fees.", fix));
}

export async function checkJournal({ journal, settings }: Runtime, add: Add): Promise<void> {
  const awaiting = await journal.awaiting();
  add(
    ok(
      `${settings.databaseUrl ? "The PostgreSQL journal" : journalPath(settings.home)} opens, and has lost nothing that this home folder wrote to it.`,
    ),
  );
  if (await journal.read(readPause)) add(warn("Signing is paused, so nothing can be sent.", "Run purser resume."));
  if (awaiting.length > 0) add(warn(`Operations that wait for you: ${awaiting.length}.`, "Run purser approve."));
}
