import type { Context } from "../actions/context.ts";
import type { ReadAction } from "../actions/define.ts";
import {
  ENABLED_TOOLS,
  type EnabledTools,
  enabledToolsPath,
  readEnabledTools,
  toolsIn,
} from "../actions/enabled-tools.ts";
import { runWrite } from "../actions/run-write.ts";
import type { Listing } from "../actions/schemas.ts";
import {
  approveToolset,
  enableToolset,
  type ToolState,
  type ToolsetContext,
} from "../actions/wallet/enable-toolset.ts";
import type { Wait } from "../core/deadline.ts";
import { messageOf, PurserError } from "../core/errors.ts";
import { log } from "../core/log.ts";
import { asFileText, saveFile } from "../core/save-file.ts";
import { cleanText } from "../core/untrusted.ts";
import type { Runtime } from "../runtime/runtime.ts";
import { listRecords, putRecord } from "../spend/journal/owner-records.ts";
import type { Outcome } from "../spend/outcome.ts";
import type { ToolList } from "./tool-list.ts";
import type { ToolCaller } from "./tool-server.ts";

/** Does the work of `enable_toolset`: keeps what it turns on, and takes up what the owner has approved. */
export class ToolsetLoader {
  private readonly runtime: Runtime;
  private readonly tools: ToolList;

  constructor(runtime: Runtime, tools: ToolList) {
    this.runtime = runtime;
    this.tools = tools;
  }

  /** The action, with what it needs of this server and caller. */
  actionFor(caller: ToolCaller): ReadAction {
    const contextOf = (context: Context): ToolsetContext => ({
      ...context,
      toolsets: {
        statesOf: (toolset) => this.statesOf(toolset, caller, context),
        enable: (names) => this.enable(names, context),
        askOwner: (request) => this.askOwner(request, caller, context),
      },
    });
    return { ...enableToolset, run: (input, context) => enableToolset.run(input, contextOf(context)) };
  }

  /** Turns on what the journal names: any process may have carried out an approval. */
  async follow(wait: Wait): Promise<void> {
    const { settings, journal } = this.runtime;
    if (settings.toolsets || (this.tools.isReadOnly && !settings.databaseUrl)) return;
    const records = await journal.during(wait).read((query) => listRecords(query, ENABLED_TOOLS));
    this.keep(records.flatMap(({ value }) => toolsIn(value)));
  }

  private async statesOf(toolset: string, caller: ToolCaller, wait: Wait): Promise<ToolState[]> {
    const listings = this.tools.all.filter((listing) => listing.toolset.toLowerCase() === toolset);
    if (listings.length === 0) {
      const remedy = `Use one of: ${[...new Set(this.tools.all.map((listing) => listing.toolset))].join(", ")}.`;
      throw new PurserError("NOT_FOUND", `There is no toolset "${cleanText(toolset, 30)}".`, remedy);
    }
    await this.follow(wait);
    return listings.map((listing) => this.stateOf(listing, caller));
  }

  private stateOf(listing: Listing, { scopeRefusal }: ToolCaller): ToolState {
    const { name } = listing.tool;
    if (listing.writes && scopeRefusal) return { name, state: "barred", ...scopeRefusal };
    if (this.tools.isOn(name)) return { name, state: "on" };
    const [cause, remedy] = this.tools.obstacleTo(listing) ?? [];
    return cause && remedy
      ? { name, state: "barred", cause, remedy }
      : { name, state: listing.writes ? "signs" : "reads" };
  }

  private async enable(tools: string[], wait: Wait): Promise<void> {
    const { settings, journal } = this.runtime;
    // Replicas share no home folder.
    if (tools.length > 0 && settings.databaseUrl && !this.tools.isReadOnly) {
      const value: EnabledTools = { version: 1, tools };
      await journal
        .during(wait)
        .write((query) => putRecord(query, { collection: ENABLED_TOOLS, key: tools.join(), value }));
    }
    this.keep(tools);
  }

  private async askOwner(given: Record<string, unknown>, caller: ToolCaller, context: Context): Promise<Outcome> {
    const { runtime } = this;
    const result = await runWrite(approveToolset, given, context, (request) =>
      runtime.spend({ ...request, given }, context, caller),
    );
    const outcome = result as unknown as Outcome;
    runtime.delivery.handOver([outcome]);
    return outcome;
  }

  private keep(names: string[]): void {
    const { home } = this.runtime.settings;
    const saved = readEnabledTools(home);
    const fresh = [...new Set(names)].filter((name) => !saved.includes(name) && !this.tools.unsaved.has(name));
    if (fresh.length === 0) return;
    const stored: EnabledTools = { version: 1, tools: [...saved, ...fresh] };
    try {
      saveFile(enabledToolsPath(home), asFileText(stored));
    } catch (error) {
      for (const name of fresh) this.tools.unsaved.add(name);
      log.warn({ error: messageOf(error) }, "could not keep the enabled tools for the next start");
    }
    this.tools.refresh();
  }
}
