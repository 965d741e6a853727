import { createAgent, tool } from "langchain";

/** `purser` comes from `createServer()`, and `model` is any of LangChain's chat models. */
export async function ask(purser, model, prompt) {
  const tools = purser.listTools().map(({ name, description, inputSchema }) => {
    const run = async (input) => (await purser.call(name, input)).content[0].text;
    return tool(run, { name, description, schema: inputSchema });
  });
  const agent = createAgent({ model, tools, systemPrompt: purser.instructions });
  return (await agent.invoke({ messages: [{ role: "user", content: prompt }] })).messages.at(-1).text;
}
