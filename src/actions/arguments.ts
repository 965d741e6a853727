import { PurserError } from "../core/errors.ts";
import { cleanText } from "../core/untrusted.ts";
import type { Action } from "./define.ts";
import { type ObjectSchema, schemasOf } from "./schemas.ts";
import { argumentNames } from "./usage.ts";

/** Models often send a number, boolean or array as text, and a choice in another letter case. */
function asListed(value: unknown, { type, enum: choices }: ObjectSchema["properties"][string]): unknown {
  if (typeof value !== "string")
    return type === "string" && typeof value === "number" && /^\d{1,15}$/.test(String(value)) ? String(value) : value;
  if (choices) return choices.find((choice) => String(choice).toLowerCase() === value.trim().toLowerCase()) ?? value;
  if (type === "string" || type === undefined) return value;
  if (type === "array" && !value.trimStart().startsWith("[")) return value.split(",").map((item) => item.trim());
  try {
    return JSON.parse(type === "boolean" ? value.toLowerCase() : value);
  } catch {
    return value;
  }
}

/** Parses a call's arguments strictly: a misspelt `token` must never become a SOL transfer. */
export function parseArguments(action: Action, given: Record<string, unknown>): Record<string, unknown> {
  const { input, inputJson } = schemasOf(action);
  const usage = (): string => `${action.name} takes ${argumentNames(inputJson) || "no arguments"}.`;
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(input, name));
  if (unknown !== undefined)
    throw new PurserError("INVALID_INPUT", `There is no argument "${cleanText(unknown, 30)}".`, usage());

  const parsed: Record<string, unknown> = {};
  for (const [name, schema] of Object.entries(input)) {
    const value = given[name];
    const isAbsent = value === undefined || value === null || value === "";
    const property = inputJson.properties[name] ?? {};
    try {
      const result = schema.safeParse(isAbsent ? undefined : asListed(value, property));
      if (!result.success) {
        const problem = isAbsent ? "This argument is missing" : result.error.issues[0]?.message;
        throw new PurserError("INVALID_INPUT", `${problem}.`, usage());
      }
      if (result.data !== undefined) parsed[name] = result.data;
    } catch (error) {
      throw error instanceof PurserError
        ? new PurserError(error.code, `${name}: ${error.message}`, error.remedy)
        : error;
    }
  }
  return parsed;
}
