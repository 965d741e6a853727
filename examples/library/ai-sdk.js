import { dynamicTool, generateText, jsonSchema, stepCountIs } from "ai";

/** `purser` comes from `createServer()`, and `model` from any provider of the Vercel AI SDK. */
export async function ask(purser, model, prompt) {
  const tools = purser.listTools().map(({ name, description, inputSchema }) => {
    const execute = async (input) => (await purser.call(name, input)).content[0].text;
    return [name, dynamicTool({ description, inputSchema: jsonSchema(inputSchema), execute })];
  });
  const system = purser.instructions;
  return (await generateText({ model, system, prompt, tools: Object.fromEntries(tools), stopWhen: stepCountIs(10) }))
    .text;
}
