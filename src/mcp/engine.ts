import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Action, WriteAction } from "../actions/define.ts";
import { TOOLSETS } from "../actions/load-toolset.ts";
import type { Listing } from "../actions/schemas.ts";
import { ENABLE_TOOLSET } from "../actions/toolsets.ts";
import { approveToolset } from "../actions/wallet/enable-toolset.ts";
import { withWait } from "../core/deadline.ts";
import { log } from "../core/log.ts";
import type { Configuration } from "../core/settings.ts";
import { traced } from "../core/trace.ts";
import { Runtime } from "../runtime/runtime.ts";
import type { Caller } from "../spend/caller.ts";
import { callTool } from "./call-tool.ts";
import { Carrier } from "./carrier.ts";
import type { Extensions } from "./extensions.ts";
import { redactContacts } from "./guardrails/contacts.ts";
import type { Guardrail } from "./guardrails/guardrail.ts";
import { refuseSecrets } from "./guardrails/secrets.ts";
import { logRefusal } from "./log-refusal.ts";
import type { ToolList } from "./tool-list.ts";
import type { ToolCaller } from "./tool-server.ts";
import { ToolsetLoader } from "./toolset-loader.ts";
import { wordError } from "./word-error.ts";

/** The heavy half of a server: the tools' code and the runtime. */
export class Engine {
  readonly runtime: Runtime;
  private readonly added: Action[];
  private readonly tools: ToolList;
  private readonly guardrails: Guardrail[];
  private readonly running = new Set<Promise<unknown>>();
  private readonly loader: ToolsetLoader;
  private carrier?: Carrier;
  private closing?: Promise<void>;

  constructor(
    configuration: Configuration,
    { actions = [], guardrails = [], protocols, signer }: Extensions,
    tools: ToolList,
  ) {
    this.runtime = new Runtime(configuration, { signer, protocols });
    this.loader = new ToolsetLoader(this.runtime, tools);
    this.added = actions;
    this.tools = tools;
    // Secrets are refused first, so that no added guardrail ever sees one.
    this.guardrails = [
      refuseSecrets,
      ...guardrails,
      ...(configuration.settings.redactContacts ? [redactContacts] : []),
    ];
  }

  async call(name: string, given: Record<string, unknown>, caller: ToolCaller): Promise<CallToolResult> {
    const attributes = { "mcp.method.name": "tools/call", "gen_ai.tool.name": name };
    const work = async (): Promise<CallToolResult> => {
      const action = name === ENABLE_TOOLSET ? this.loader.actionFor(caller) : await this.actionNamed(name);
      return callTool(this.runtime, this.guardrails, action, given, caller);
    };
    const result = traced(`tools/call ${name}`, work, attributes, caller.traceparent);
    this.running.add(result);
    return result.finally(() => this.running.delete(result));
  }

  /** For a call of a tool that is off. */
  async logRefusal(name: string, given: Record<string, unknown>, caller: Caller, error: unknown): Promise<void> {
    return logRefusal(this.runtime, await this.actionNamed(name), given, caller, error);
  }

  /** Never throws: a journal or node that is down must not stop the reading tools. */
  async resume(): Promise<void> {
    await this.runtime.resume().catch((error) => log.warn({ error: wordError(error) }, "could not resume operations"));
  }

  /** Never throws: the next look, or the next call that needs the journal, reports an outage. */
  async followToolsets(waitMs: number): Promise<void> {
    if (!this.closing) await withWait(waitMs, undefined, (wait) => this.loader.follow(wait)).catch(() => {});
  }

  /** From now on, carries out the approved requests of the tools that are on. */
  carryOutApprovals(isOn: (tool: string) => boolean): void {
    if (this.closing) return;
    this.carrier ??= new Carrier(this.runtime, async (tool): Promise<WriteAction | undefined> => {
      if (!isOn(tool)) return undefined;
      const action = tool === ENABLE_TOOLSET ? approveToolset : await this.actionNamed(tool);
      return action.kind === "write" ? action : undefined;
    });
    this.carrier.start();
  }

  /** Calls under way finish first: closing their transport has cancelled them, and they still need the journal. */
  close(): Promise<void> {
    this.closing ??= Promise.allSettled([...this.running, this.carrier?.stop()]).then(() => this.runtime.close());
    return this.closing;
  }

  /** The name must be a listed tool's. */
  private async actionNamed(name: string): Promise<Action> {
    const isNamed = (action: Action): boolean => action.name === name;
    const { toolset } = this.tools.all.find(({ tool }) => tool.name === name) as Listing;
    return (this.added.find(isNamed) ?? (await TOOLSETS[toolset]?.())?.find(isNamed)) as Action;
  }
}
