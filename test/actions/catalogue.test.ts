import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { parseArguments } from "../../src/actions/arguments.ts";
import { catalogue } from "../../src/actions/catalogue.ts";
import { listingOf } from "../../src/actions/schemas.ts";
import { DEFAULT_TOOLSETS } from "../../src/actions/toolsets.ts";
import { startPurser } from "../support/purser.ts";

/** Hosts and model APIs reject these in an input schema. */
const UNPORTABLE = [
  "$schema",
  "$ref",
  "$defs",
  "anyOf",
  "oneOf",
  "allOf",
  "not",
  "const",
  "exclusiveMinimum",
  "exclusiveMaximum",
];
const NAMES = catalogue.map(({ name }) => name);

test("names are unique", () => expect([...new Set(NAMES)]).toEqual(NAMES));

test("the default catalogue has at most 26 tools and 3,500 tokens", async () => {
  const { tools } = await (await startPurser({ PURSER_TOOLSETS: "" })).client.listTools();
  const shown = tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema }));
  expect(tools.length).toBeGreaterThanOrEqual(7);
  expect(tools.length).toBeLessThanOrEqual(26);
  expect(encode(JSON.stringify(shown)).length).toBeLessThanOrEqual(3500);
});

describe.each(catalogue.map((action) => [action.name, action]))("%s", (_name, action) => {
  const { name, title, description, inputSchema, outputSchema, annotations } = listingOf(action).tool;

  test("has a name, title and description of a size that hosts show whole", () => {
    expect(name).toMatch(/^[a-z]+(_[a-z]+)*$/);
    expect(title).toMatch(/^.{3,50}$/);
    expect(description).toMatch(/^.{40,400}$/);
  });

  test("has flat, strict, described and portable arguments", () => {
    expect(inputSchema.additionalProperties).toBe(false);
    for (const [argument, schema] of Object.entries(inputSchema.properties)) {
      expect(schema.description, argument).toBeTruthy();
      expect(["string", "number", "integer", "boolean", "array"], argument).toContain(schema.type);
    }
    for (const keyword of UNPORTABLE) expect(JSON.stringify(inputSchema)).not.toContain(`"${keyword}":`);
  });

  test("points only to tools that are on whenever it is, or on by default", () => {
    const near = catalogue.filter(({ toolset }) => toolset === action.toolset || DEFAULT_TOOLSETS.includes(toolset));
    const pointers =
      JSON.stringify([description, inputSchema], (key, value) => (key === "enum" ? [] : value)).match(
        /\b[a-z]+(_[a-z]+)+\b/g,
      ) ?? [];
    expect(near.map(({ name }) => name)).toEqual(expect.arrayContaining(pointers));
  });

  test("tells the model every default", () => {
    for (const [argument, schema] of Object.entries(action.input)) {
      const listed = inputSchema.properties[argument];
      if (schema.safeParse(undefined).data !== undefined && listed.default === undefined)
        expect(listed.description, argument).toContain("Default: ");
    }
  });

  test("has examples that parse", () => {
    expect(action.examples.length).toBeGreaterThan(0);
    for (const { input } of action.examples) expect(() => parseArguments(action, input)).not.toThrow();
  });

  test("names its network, and is marked as what it is", () => {
    expect(outputSchema.required).toContain("network");
    if (action.kind === "write") expect(annotations).toMatchObject({ readOnlyHint: false, destructiveHint: true });
    else expect(annotations).toMatchObject({ readOnlyHint: !action.changesState, destructiveHint: false });
  });
});
