import { PurserError } from "../core/errors.ts";
import { cleanText } from "../core/untrusted.ts";
import type { Action } from "./define.ts";
import { type Property, schemasOf } from "./schemas.ts";
import { argumentNames } from "./usage.ts";

/** What n8n's agent adds to every call. A tool that has an argument of the same name keeps it. */
const HOST_FIELDS = ["toolCallId", "sessionId", "chatInput"];

/** `action` and `tool` could also be a model's words about what to do, so only n8n's own use of them is dropped. */
function isHostField(name: string, given: Record<string, unknown>): boolean {
  if (name === "action") return given.action === "sendMessage";
  return HOST_FIELDS.includes(name) || (name === "tool" && "toolCallId" in given);
}

/** How JSON, JavaScript and Python print nothing. `none` is left alone: as an amount, absent can mean all. */
export const isNullText = (value: unknown): boolean =>
  typeof value === "string" && (/^(?:null|undefined)$/i.test(value.trim()) || value.trim() === "None");

/** Models often send a number, boolean or array as text, and a choice in another letter case. */
export function asListed(value: unknown, { type, enum: choices, items }: Property): unknown {
  if (Array.isArray(value) && items) return value.map((item) => asListed(item, items));
  if (typeof value === "number" && type === "array") return asListed([value], { type, items });
  if (typeof value !== "string")
    return type === "string" && typeof value === "number" && /^\d{1,15}$/.test(String(value)) ? String(value) : value;
  if (choices) return choices.find((choice) => String(choice).toLowerCase() === value.trim().toLowerCase()) ?? value;
  if (type === "string" || type === undefined) return value;
  if (type === "array" && !value.trimStart().startsWith("[")) return value.split(",").map((item) => item.trim());
  try {
    const parsed: unknown = JSON.parse(type === "boolean" ? value.toLowerCase() : value);
    return Array.isArray(parsed) ? asListed(parsed, { type, items }) : parsed;
  } catch {
    return value;
  }
}

/** Without what the host added, which may be its user's whole message. */
export function ownArguments(action: Action, given: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(Object.entries(given).filter(([name]) => Object.hasOwn(schemasOf(action).input, name)));
}

/** The error, saying which argument it is about. */
export const inArgument = (name: string, error: unknown): unknown =>
  error instanceof PurserError ? new PurserError(error.code, `${name}: ${error.message}`, error.remedy) : error;

/** Parses a call's arguments strictly: a misspelt `token` must never become a SOL transfer. */
export function parseArguments(action: Action, given: Record<string, unknown>): Record<string, unknown> {
  const { input, inputJson } = schemasOf(action);
  const usage = (): string => `${action.name} takes ${argumentNames(inputJson) || "no arguments"}.`;
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(input, name) && !isHostField(name, given));
  if (unknown !== undefined)
    throw new PurserError("INVALID_INPUT", `There is no argument "${cleanText(unknown, 30)}".`, usage());

  const parsed: Record<string, unknown> = {};
  for (const [name, schema] of Object.entries(input)) {
    const value = given[name];
    const property = inputJson.properties[name] ?? {};
    const mayBeNullText = !inputJson.required?.includes(name) && !property.enum?.includes(String(value).toLowerCase());
    const isAbsent = value === undefined || value === null || value === "" || (mayBeNullText && isNullText(value));
    try {
      const result = schema.safeParse(isAbsent ? undefined : asListed(value, property));
      if (!result.success) {
        const problem = isAbsent ? "This argument is missing" : result.error.issues[0]?.message;
        throw new PurserError("INVALID_INPUT", `${problem}.`, usage());
      }
      if (result.data !== undefined) parsed[name] = result.data;
    } catch (error) {
      throw inArgument(name, error);
    }
  }
  return parsed;
}
