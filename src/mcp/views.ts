import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { ClientCapabilities, ReadResourceResult } from "@modelcontextprotocol/server";
import type { Listing } from "../actions/schemas.ts";
import { PACKAGE_ROOT } from "../core/package.ts";

type Tool = Listing["tool"];

// The names of MCP Apps. Its server package would add to every start for these two strings.
const EXTENSION = "io.modelcontextprotocol/ui";
const MIME_TYPE = "text/html;profile=mcp-app";

const VIEW_OF_TOOL = new Map([
  ["get_price_history", "prices"],
  ["get_pool_trades", "trades"],
  ["get_portfolio", "portfolio"],
]);
const VIEWS = [...VIEW_OF_TOOL.values(), "receipt"];
/** For the chart's other ranges. A host refuses a view's call of any tool that is not here. */
const CALLED_BY_VIEWS = ["get_price_history"];

const uriOf = (view: string): string => `ui://purser/${view}.html`;

export const viewOf = (tool: string, signs: boolean): string | undefined =>
  signs ? "receipt" : VIEW_OF_TOOL.get(tool);

export function showsViews(capabilities: ClientCapabilities | undefined): boolean {
  const mimeTypes = capabilities?.extensions?.[EXTENSION]?.mimeTypes;
  return Array.isArray(mimeTypes) && mimeTypes.includes(MIME_TYPE);
}

/** A tool as a host that shows views lists it. Without `visibility`, a view could call it. */
export function withView(tool: Tool): Tool & { _meta: object } {
  const view = viewOf(tool.name, tool.annotations.destructiveHint);
  const visibility = CALLED_BY_VIEWS.includes(tool.name) ? ["model", "app"] : ["model"];
  return { ...tool, _meta: { ui: { ...(view && { resourceUri: uriOf(view) }), visibility } } };
}

/** Undefined for a URI that is no view's. */
export async function readView(uri: string): Promise<ReadResourceResult | undefined> {
  const view = VIEWS.find((name) => uriOf(name) === uri);
  if (!view) return undefined;
  const text = await readFile(join(PACKAGE_ROOT, "dist", "views", `${view}.html`), "utf8");
  return { contents: [{ uri, mimeType: MIME_TYPE, text, _meta: { ui: { prefersBorder: true } } }] };
}
