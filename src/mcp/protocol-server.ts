import {
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  type ReadResourceResult,
  ResourceNotFoundError,
  Server,
} from "@modelcontextprotocol/server";
import { VERSION } from "../core/package.ts";
import { type Caller, QuestionRaised } from "../spend/caller.ts";
import { callerOf, capabilitiesOf } from "./caller-of.ts";
import { askByRepeating } from "./elicitation.ts";
import { INSTRUCTIONS } from "./instructions.ts";
import { textOf } from "./render.ts";
import { RESOURCES, type ResourceEntry } from "./resources.ts";
import type { ToolServer } from "./tool-server.ts";
import { readView, showsViews, withView } from "./views.ts";

const resourcesOf = ({ listings }: ToolServer): ResourceEntry[] =>
  RESOURCES.filter((resource) => listings.some(({ tool }) => tool.name === resource.tool));

async function readResource(purser: ToolServer, uri: string, caller: Caller): Promise<ReadResourceResult> {
  const resource = resourcesOf(purser).find(({ listing }) => listing.uri === uri);
  if (!resource) throw new ResourceNotFoundError(uri);
  const result = await purser.call(resource.tool, {}, caller);
  if (result.isError) throw new ProtocolError(ProtocolErrorCode.InternalError, textOf(result));
  const fields = Object.entries(result.structuredContent ?? {}).filter(
    ([name]) => resource.fields?.includes(name) ?? true,
  );
  return { contents: [{ uri, mimeType: resource.listing.mimeType, text: JSON.stringify(Object.fromEntries(fields)) }] };
}

/** Made for every HTTP request, so it only registers handlers: all state is in `purser`. */
export function protocolServer(purser: ToolServer): Server {
  const server = new Server(
    { name: "purser", title: "Purser", version: VERSION },
    {
      capabilities: { tools: { listChanged: true }, prompts: {}, resources: { listChanged: true } },
      instructions: INSTRUCTIONS,
    },
  );
  const { settings } = purser;

  server.setRequestHandler("tools/list", (_request, context) => {
    const tools = purser.listings.map(({ tool }) => tool);
    return { tools: showsViews(capabilitiesOf(server, context)) ? tools.map(withView) : tools } as ListToolsResult;
  });
  server.setRequestHandler("tools/call", async ({ params }, context) => {
    try {
      return await purser.call(params.name, params.arguments ?? {}, callerOf(server, context, settings));
    } catch (error) {
      if (error instanceof QuestionRaised) return askByRepeating(error.question);
      throw error;
    }
  });

  server.setRequestHandler("prompts/list", async () => (await import("./prompts.ts")).listPrompts());
  server.setRequestHandler("prompts/get", async ({ params }) => (await import("./prompts.ts")).getPrompt(params));

  server.setRequestHandler("resources/list", () => ({ resources: resourcesOf(purser).map(({ listing }) => listing) }));
  server.setRequestHandler("resources/templates/list", () => ({ resourceTemplates: [] }));
  server.setRequestHandler(
    "resources/read",
    async ({ params }, context) =>
      (await readView(params.uri)) ?? readResource(purser, params.uri, callerOf(server, context, settings)),
  );
  return server;
}
