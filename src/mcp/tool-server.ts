import type { CallToolResult } from "@modelcontextprotocol/server";
import type { Listing } from "../actions/schemas.ts";
import type { Settings } from "../core/settings.ts";
import type { Caller } from "../spend/caller.ts";

export interface ToolCaller extends Caller {
  /** Set where the caller's scope allows no writing tool. */
  scopeRefusal?: { cause: string; remedy: string };
}

/** What the protocol needs of a server. */
export interface ToolServer {
  settings: Settings;
  /** The tools that are on now. */
  readonly listings: Listing[];
  /** Runs a tool. It throws only for a name that does not exist, and `QuestionRaised`. */
  call(tool: string, given: Record<string, unknown>, caller?: ToolCaller): Promise<CallToolResult>;
}
