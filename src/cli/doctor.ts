import type { Context } from "../actions/context.ts";
import { withWait } from "../core/deadline.ts";
import { PurserError } from "../core/errors.ts";
import { VERSION } from "../core/package.ts";
import type { Configuration, Environment } from "../core/settings.ts";
import { Runtime } from "../runtime/runtime.ts";
import type { Invocation } from "./command.ts";
import { Report, warn } from "./doctor/finding.ts";
import { checkHost, checkStart } from "./doctor/host.ts";
import { checkKey, withoutKey } from "./doctor/key.ts";
import { checkPolicy } from "./doctor/policy.ts";
import { checkServices } from "./doctor/services.ts";
import { checkSettings, checkTools } from "./doctor/settings.ts";
import { checkCluster, checkFunds, checkJournal } from "./doctor/spending.ts";
import { dotenvOf, type Entry, newEntry, shellOnlySettings } from "./install/entry.ts";
import { configPathOf, findHost, type Host, thisMachine } from "./install/hosts.ts";

const LONGEST_WAIT_MS = 15_000;

async function examine(report: Report, configuration: Configuration, hostEnv?: Environment): Promise<void> {
  const { waitMs, network: declared } = configuration.settings;
  // A bad key is one failure, and must not fail the checks after it.
  const address = await report.check("key", (add) => checkKey(configuration, add, hostEnv));
  const usable = address ? configuration : withoutKey(configuration);
  const purser = await report.check("tools", (add) => checkTools(usable, add));

  const runtime = (await purser?.runtime()) ?? new Runtime(usable);
  const inTime = <T>(work: (context: Context) => Promise<T>): Promise<T> =>
    withWait(Math.min(waitMs, LONGEST_WAIT_MS), undefined, (wait) => work(runtime.context(wait, {}, () => {})));
  const network = await report.check("cluster", (add) => inTime((context) => checkCluster(runtime, context, add)));
  if (network) await report.check("funds", (add) => inTime((context) => checkFunds(context, network, add)));
  report.add("policy", ...(await checkPolicy(runtime, network ?? declared ?? "unknown")));
  await report.check("journal", (add) => checkJournal(runtime, add));
  report.add("services", ...(await inTime((context) => checkServices(context, network))));
  // What could not be opened cannot be closed, and has been reported.
  await (purser ?? runtime).close().catch(() => {});
}

async function examineShell(report: Report, invocation: Invocation): Promise<void> {
  const { dotenv } = invocation;
  const configuration = await report.check("settings", (add) => checkSettings(thisMachine().env, dotenv, add));
  if (!configuration) return;
  const unseen = shellOnlySettings(dotenv).join(", ");
  if (unseen) report.add("settings", warn(`A host will not see this shell's ${unseen}.`, "Put settings in .env."));
  await examine(report, configuration);
  report.add("start", await checkStart(newEntry(invocation)));
}

interface Installation {
  host: Host;
  path: string;
}

/** Hosts that would start the very same server share one examination. */
async function examineHosts(report: Report, installations: Installation[]): Promise<void> {
  const entries = new Map<string, Entry>();
  for (const { host, path } of installations) {
    const entry = await report.check("host", (add) => checkHost(host, path, add));
    if (entry) entries.set(JSON.stringify(entry), entry);
  }
  for (const entry of entries.values()) {
    const { env = {}, args } = entry;
    const configuration = await report.check("settings", (add) => checkSettings(env, dotenvOf(args), add));
    if (!configuration) continue;
    await examine(report, configuration, env);
    report.add("start", await checkStart(entry));
  }
}

/** Checks these hosts, or this shell if there are none. Gives the exit code. */
export async function examineAll(invocation: Invocation, installations: Installation[]): Promise<number> {
  console.log(`Purser ${VERSION} on Node ${process.versions.node}, ${process.platform}-${process.arch}\n`);
  const report = new Report();
  await (installations.length > 0 ? examineHosts(report, installations) : examineShell(report, invocation));
  console.log(`\n${report.summary()}`);
  return report.failed ? 1 : 0;
}

export async function run(
  invocation: Invocation,
  hostName: string | undefined,
  options: { config?: string },
): Promise<number> {
  const host = hostName === undefined ? undefined : findHost(hostName);
  if (!host && options.config)
    throw new PurserError("INVALID_INPUT", "--config needs a host.", "Name one, as in: purser doctor cursor.");
  return examineAll(invocation, host ? [{ host, path: configPathOf(host, options.config) }] : []);
}
