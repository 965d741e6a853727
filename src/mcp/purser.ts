import { existsSync } from "node:fs";
import { join } from "node:path";
import { setInterval as every } from "node:timers/promises";
import { ProtocolError, ProtocolErrorCode, type Server } from "@modelcontextprotocol/server";
import type { Listing } from "../actions/schemas.ts";
import { PurserError } from "../core/errors.ts";
import { hasKey } from "../core/key-settings.ts";
import { type Configuration, hasWallet, type Settings } from "../core/settings.ts";
import { cleanText } from "../core/untrusted.ts";
import type { Runtime } from "../runtime/runtime.ts";
import type { Engine } from "./engine.ts";
import type { Extensions } from "./extensions.ts";
import type { Lookout } from "./lookout.ts";
import { protocolServer } from "./protocol-server.ts";
import { ToolList } from "./tool-list.ts";
import type { ToolServer } from "./tool-server.ts";
import { errorResult, wordError } from "./word-error.ts";

/** Long enough for a host to have its list of tools first. */
const RESUME_DELAY_MS = 500;
/** How often a server looks for a change that another process made to its list of tools. */
const WATCH_MS = 1000;

export interface Purser extends ToolServer {
  /** Whether there is a key, a signer or the sandbox's own wallet. */
  hasWallet: boolean;
  /** Every tool, on or off. */
  allListings: Listing[];
  tools: ToolList;
  runtime(): Promise<Runtime>;
  /** A protocol server for one connection. All of them share one runtime. */
  mcpServer(): Server;
  close(): Promise<void>;
}

function offError(listing: Listing, tools: ToolList): PurserError {
  const [cause, remedy] = tools.whyOff(listing);
  const next = listing.writes ? `${remedy} Nothing was sent by this call.` : remedy;
  return new PurserError("UNSUPPORTED", `${listing.tool.name} is off: ${cause}.`, next);
}

/** Tells the server's client of each change, until it closes. Resources come and go with their tools. */
export function announceChanges(server: Server, { tools }: Purser): Server {
  server.onclose = tools.onChange(() => {
    // A client that has gone needs no notice.
    Promise.all([server.sendToolListChanged(), server.sendResourceListChanged()]).catch(() => {});
  });
  return server;
}

/** Plugins and their checks are loaded only when there is something to add. */
async function gather({ plugins }: Settings, given: Extensions): Promise<Extensions & { listings: Listing[] }> {
  if (plugins.length === 0 && Object.keys(given).length === 0) return { listings: [] };
  return (await import("./plugins.ts")).gatherExtensions(plugins, given);
}

/**
 * Checks the settings and lists the tools. Their code, the runtime and the Solana packages load on the first call.
 * A server, unlike a command that soon ends, also carries out what the owner approves.
 */
export async function openPurser(
  configuration: Configuration,
  given: Extensions = {},
  { isServer = false }: { isServer?: boolean } = {},
): Promise<Purser> {
  const { settings, key } = configuration;
  const extensions = await gather(settings, given);
  const canSign = hasWallet(configuration) || !!extensions.signer;
  const tools = new ToolList(settings, extensions.listings, canSign);
  // A bad key should stop the start, not the first payment. A hosted signer's outage should not.
  if (!extensions.signer && hasKey(key) && !key.hosted) await (await import("../keys/load-signer.ts")).loadSigner(key);

  const stopTracing = settings.tracing && (await import("./telemetry.ts")).exportSpans(settings.tracing);

  let loading: Promise<Engine> | undefined;
  const engine = (): Promise<Engine> =>
    (loading ??= import("./engine.ts").then(({ Engine }) => new Engine(configuration, extensions, tools)));
  let resumed: Engine | undefined;
  const hasJournal = (): boolean => !!settings.databaseUrl || existsSync(join(settings.home, "journal.db"));
  const stopping = new AbortController();
  /** Replicas tell each other of their policies, so they always have work. */
  const awaitWork = async (): Promise<void> => {
    let lookout: Lookout | undefined;
    try {
      for await (const _ of every(RESUME_DELAY_MS, undefined, { signal: stopping.signal, ref: false })) {
        if (!hasJournal()) continue;
        if (loading || settings.databaseUrl) return;
        lookout ??= new (await import("./lookout.ts")).Lookout(settings);
        if (await lookout.seesWork()) return;
      }
    } finally {
      await lookout?.close();
    }
  };
  const resume = async (): Promise<void> => {
    if (stopping.signal.aborted) return;
    const loaded = await engine();
    await loaded.resume();
    resumed = loaded;
    if (!tools.isReadOnly) loaded.carryOutApprovals((tool) => tools.isOn(tool));
  };
  const waiting = isServer ? awaitWork().catch(() => {}) : undefined;
  void waiting?.then(resume);
  const watching = setInterval(() => {
    tools.tryRefresh();
    resumed?.followToolsets(WATCH_MS);
  }, WATCH_MS).unref();
  if (!isServer || settings.toolsets) clearInterval(watching);

  const purser: Purser = {
    settings,
    hasWallet: canSign,
    get listings() {
      return tools.listings();
    },
    allListings: tools.all,
    tools,
    async call(name, input, caller = {}) {
      const listing = purser.allListings.find(({ tool }) => tool.name === name);
      if (!listing) {
        const error = new PurserError("NOT_FOUND", `There is no tool "${cleanText(name, 30)}".`, "List the tools.");
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, wordError(error));
      }
      try {
        if (!tools.isOn(name)) {
          // Another process may have turned it on a moment ago.
          if (isServer && !settings.toolsets && hasJournal()) await (await engine()).followToolsets(WATCH_MS);
          if (!tools.isOn(name)) throw offError(listing, tools);
        }
      } catch (error) {
        if (listing.writes && canSign) await (await engine()).logRefusal(name, input, caller, error);
        return errorResult(error);
      }
      return (await engine()).call(name, input, caller);
    },
    runtime: async () => (await engine()).runtime,
    mcpServer: () => announceChanges(protocolServer(purser), purser),
    async close() {
      stopping.abort();
      clearInterval(watching);
      await waiting;
      await (await loading)?.close();
      await stopTracing?.();
    },
  };
  return purser;
}
