import { existsSync } from "node:fs";
import { join } from "node:path";
import { ProtocolError, ProtocolErrorCode, type Server } from "@modelcontextprotocol/server";
import type { Listing } from "../actions/schemas.ts";
import { readSwitches, type Switches } from "../actions/tool-switches.ts";
import { selectTools } from "../actions/toolsets.ts";
import { PurserError } from "../core/errors.ts";
import { hasKey } from "../core/key-settings.ts";
import { wordNearMiss } from "../core/near-miss.ts";
import { type Configuration, hasWallet, type Settings } from "../core/settings.ts";
import { cleanText } from "../core/untrusted.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { builtInListings } from "./built-in.ts";
import type { Engine } from "./engine.ts";
import type { Extensions } from "./extensions.ts";
import { protocolServer } from "./protocol-server.ts";
import type { ToolServer } from "./tool-server.ts";
import { errorResult, wordError } from "./word-error.ts";

/** Long enough for a host to have its list of tools first. */
const RESUME_DELAY_MS = 500;

export interface Purser extends ToolServer {
  /** Whether there is a key, a signer or the sandbox's own wallet. */
  hasWallet: boolean;
  /** Every tool, on or off. */
  allListings: Listing[];
  runtime(): Promise<Runtime>;
  /** A protocol server for one connection or request. All of them share one runtime. */
  mcpServer(): Server;
  close(): Promise<void>;
}

function whyOff({ tool, toolset, writes }: Listing, { settings, hasWallet }: Purser): PurserError {
  const off = (cause: string, remedy: string): PurserError =>
    new PurserError(
      "UNSUPPORTED",
      `${tool.name} is off: ${cause}.`,
      writes ? `${remedy} Nothing was sent by this call.` : remedy,
    );
  if (writes && settings.nearMiss) return off(...wordNearMiss(settings.nearMiss));
  if (writes && settings.readOnly) return off("the server is read-only", "The owner can unset PURSER_READ_ONLY.");
  if (writes && !hasWallet)
    return off(
      "there is no key",
      "The owner can run purser wallet new, or set SOLANA_KEYPAIR_PATH or SOLANA_PRIVATE_KEY.",
    );
  const orConsole = settings.toolsets ? "" : ", or switch it on in purser console";
  return off("it was not chosen", `The owner can add ${toolset} to PURSER_TOOLSETS${orConsole}.`);
}

/** PURSER_TOOLSETS wins over what the console saved. */
const switchesOf = ({ toolsets, home }: Settings): Switches => (toolsets ? {} : readSwitches(home));

/** The switches are read for every call, so that turning a tool off needs no restart. */
function isOn(tool: string, { listings, settings }: Purser): boolean {
  return listings.some((listing) => listing.tool.name === tool) && switchesOf(settings)[tool] !== false;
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
  const switches = switchesOf(settings);
  const extensions = await gather(settings, given);
  // A bad key should stop the start, not the first payment. A hosted signer's outage should not.
  if (!extensions.signer && hasKey(key) && !key.hosted) await (await import("../keys/load-signer.ts")).loadSigner(key);

  const stopTracing = settings.tracing && (await import("./telemetry.ts")).exportSpans(settings.tracing);

  let loading: Promise<Engine> | undefined;
  const engine = (): Promise<Engine> =>
    (loading ??= import("./engine.ts").then(({ Engine }) => new Engine(configuration, extensions)));
  const canSign = hasWallet(configuration) || !!extensions.signer;
  const choice = { ...settings, readOnly: settings.readOnly || !canSign };
  const listings = selectTools(builtInListings, extensions.listings, choice, switches);
  // With no journal there is nothing to follow, and the engine stays unloaded. Another process may make one later.
  const resuming = setInterval(async () => {
    if (!isServer || (!settings.databaseUrl && !existsSync(join(settings.home, "journal.db")))) return;
    clearInterval(resuming);
    const loaded = await engine();
    await loaded.resume();
    if (!choice.readOnly) loaded.carryOutApprovals((tool) => isOn(tool, purser));
  }, RESUME_DELAY_MS).unref();

  const purser: Purser = {
    settings,
    hasWallet: canSign,
    listings,
    allListings: [...builtInListings, ...extensions.listings],
    async call(name, input, caller = {}) {
      const listing = purser.allListings.find(({ tool }) => tool.name === name);
      if (!listing) {
        const error = new PurserError("NOT_FOUND", `There is no tool "${cleanText(name, 30)}".`, "List the tools.");
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, wordError(error));
      }
      try {
        if (!isOn(name, purser)) throw whyOff(listing, purser);
      } catch (error) {
        if (listing.writes && canSign) await (await engine()).logRefusal(name, input, caller, error);
        return errorResult(error);
      }
      return (await engine()).call(name, input, caller);
    },
    runtime: async () => (await engine()).runtime,
    mcpServer: () => protocolServer(purser),
    async close() {
      clearInterval(resuming);
      await (await loading)?.close();
      await stopTracing?.();
    },
  };
  return purser;
}
