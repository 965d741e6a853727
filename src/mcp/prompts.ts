import {
  type GetPromptRequestParams,
  type GetPromptResult,
  type ListPromptsResult,
  ProtocolError,
  ProtocolErrorCode,
} from "@modelcontextprotocol/server";
import { prompts } from "../actions/prompts.ts";

export function listPrompts(): ListPromptsResult {
  return { prompts: prompts.map(({ text: _text, ...listing }) => listing) };
}

export function getPrompt({ name, arguments: given = {} }: GetPromptRequestParams): GetPromptResult {
  const prompt = prompts.find((candidate) => candidate.name === name);
  if (!prompt) {
    const names = prompts.map((candidate) => candidate.name).join(", ");
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, `There is no such prompt. Use one of: ${names}.`);
  }
  const missing = prompt.arguments.find((argument) => argument.required && !given[argument.name]?.trim());
  if (missing) throw new ProtocolError(ProtocolErrorCode.InvalidParams, `${name} needs the argument ${missing.name}.`);
  return {
    description: prompt.description,
    messages: [{ role: "user", content: { type: "text", text: prompt.text(given) } }],
  };
}
