import { serveLoopback } from "../support/loopback.ts";

const events = (response, list) =>
  response
    .writeHead(200, { "content-type": "text/event-stream" })
    .end(list.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));

/** Google's generateContent, where each of a server's tools is a function named mcp_SERVER_TOOL. */
const GEMINI = {
  matches: (url) => url.includes(":streamGenerateContent"),
  offered: ({ tools = [] }) =>
    tools
      .flatMap(({ functionDeclarations = [] }) => functionDeclarations)
      .flatMap(({ name }) => /^mcp_purser_(.+)/.exec(name)?.[1] ?? []),
  results: ({ contents }) =>
    contents
      .flatMap(({ parts }) => parts)
      .flatMap(({ functionResponse }) => (functionResponse ? JSON.stringify(functionResponse.response) : [])),
  reply(response, call) {
    const part = call ? { functionCall: { name: `mcp_purser_${call.tool}`, args: call.input } } : { text: "Done." };
    events(response, [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }]);
  },
};

const NAMESPACE = "mcp__purser";

/** OpenAI's Responses, where a server is a namespace of functions. */
const RESPONSES = {
  matches: (url) => url.endsWith("/responses"),
  offered: ({ tools = [] }) =>
    tools.filter(({ name }) => name === NAMESPACE).flatMap(({ tools }) => tools.map(({ name }) => name)),
  results: ({ input }) =>
    input.filter(({ type }) => type === "function_call_output").map(({ output }) => JSON.stringify(output)),
  reply(response, call, turn) {
    const item = call
      ? {
          type: "function_call",
          call_id: `call_${turn}`,
          namespace: NAMESPACE,
          name: call.tool,
          arguments: JSON.stringify(call.input),
        }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
    const id = `response_${turn}`;
    events(response, [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id } },
    ]);
  },
};

/**
 * A model on loopback that makes these calls in order, and then says that it is done. `results` has what it was shown
 * of each, and `offered` the names of Purser's tools in each turn. A call's `before` runs first, with the last result.
 */
export async function startModel(calls) {
  const model = { results: [], offered: [] };
  model.url = await serveLoopback(async ({ url }, response, body) => {
    const api = [GEMINI, RESPONSES].find(({ matches }) => matches(url));
    if (!api) return response.writeHead(404).end();
    const request = JSON.parse(body);
    model.results = api.results(request).map((text) => text.replaceAll("\\n", " ").replace(/[\\"]/g, ""));
    const turn = model.results.length;
    model.offered[turn] = api.offered(request);
    await calls[turn]?.before?.(model.results.at(-1));
    api.reply(response, calls[turn], turn);
  });
  return model;
}
