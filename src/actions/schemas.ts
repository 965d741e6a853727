import { z } from "zod";
import { STATUSES } from "../spend/outcome.ts";
import type { Action, Shape } from "./define.ts";
import { contacts, READING_INPUT, SIGNING_INPUT, SIGNING_OUTPUT } from "./fields.ts";

export type Property = {
  type?: string;
  description?: string;
  enum?: string[];
  default?: unknown;
  items?: Property;
};

export interface ObjectSchema {
  type: "object";
  properties: Record<string, Property>;
  required?: string[];
  [keyword: string]: unknown;
}

export interface Schemas {
  input: Shape;
  output: z.ZodObject;
  inputJson: ObjectSchema;
}

/** A tool as `tools/list` shows it, with what is needed to choose which tools to show. */
export interface Listing {
  toolset: string;
  writes: boolean;
  tool: {
    name: string;
    title: string;
    description: string;
    inputSchema: ObjectSchema;
    outputSchema: ObjectSchema;
    annotations: Record<"readOnlyHint" | "destructiveHint" | "idempotentHint" | "openWorldHint", boolean>;
  };
}

function toJsonSchema(schema: z.ZodObject, io: "input" | "output"): ObjectSchema {
  const { $schema: _rejectedByHosts, ...json } = z.toJSONSchema(schema, {
    io,
    override({ jsonSchema }) {
      // zod bounds every integer by 2^53, which costs tokens and says nothing.
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
  return json as ObjectSchema;
}

/** Whether the wrapper adds `network` to its arguments. A plugin's own argument of that name stays the plugin's. */
export function readsAnyNetwork(action: Action): boolean {
  if (action.kind === "write") return false;
  return !(action.network || action.changesState || action.ownNetworkOnly || "network" in action.input);
}

/** Whether the wrapper adds `contacts` to its result. Market data needs no journal, so it goes without. */
export const showsContacts = (action: Action): boolean =>
  !("contacts" in action.output) && (action.kind === "write" || !action.network);

const built = new WeakMap<Action, Schemas>();

/** An action's whole schemas, with the fields that the wrapper adds. */
export function schemasOf(action: Action): Schemas {
  const known = built.get(action);
  if (known) return known;
  const signs = action.kind === "write";
  const input = { ...action.input, ...(signs && SIGNING_INPUT), ...(readsAnyNetwork(action) && READING_INPUT) };
  // A signing tool's own fields are optional, so that no outcome can fail its schema once money has moved.
  const outcome = signs && action.mayBeFree ? z.object(SIGNING_OUTPUT).partial().shape : SIGNING_OUTPUT;
  const fields = signs ? { ...outcome, ...z.object(action.output).partial().shape, ...outcome } : action.output;
  const output = z.object({
    network: z.string(),
    ...fields,
    ...(signs && action.placesOrder && { status: z.enum(["active", ...STATUSES]) }),
    ...(showsContacts(action) && { contacts: contacts.optional() }),
    ...(action.untrusted && { untrusted: z.string() }),
    untrustedFields: z.array(z.string()).optional(),
  });
  const schemas = { input, output, inputJson: toJsonSchema(z.strictObject(input), "input") };
  built.set(action, schemas);
  return schemas;
}

export function listingOf(action: Action): Listing {
  const { name, title, description, toolset } = action;
  const { inputJson, output } = schemasOf(action);
  const writes = action.kind === "write" || action.changesState === true;
  const annotations = {
    readOnlyHint: !writes,
    destructiveHint: action.kind === "write",
    idempotentHint: !writes,
    openWorldHint: true,
  };
  return {
    toolset,
    writes,
    tool: {
      name,
      title,
      description,
      inputSchema: inputJson,
      outputSchema: toJsonSchema(output, "output"),
      annotations,
    },
  };
}
