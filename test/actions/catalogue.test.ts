import { Ajv2020 } from "ajv/dist/2020.js";
import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { parseArguments } from "../../src/actions/arguments.ts";
import { catalogue } from "../../src/actions/catalogue.ts";
import { listingOf } from "../../src/actions/schemas.ts";
import { DEFAULT_TOOLSETS } from "../../src/actions/toolsets.ts";
import { startPurser } from "../support/purser.ts";
import { similarities } from "./similarity.ts";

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

describe("no two tools can be mistaken for each other", () => {
  const points = (from, to) => new RegExp(`\\b${to.name}\\b`).test(from.description);
  /** Alike, and neither says when to use the other; or so alike that saying it would not help. */
  const confusable = (tools) =>
    similarities(tools)
      .filter(({ one, other, likeness }) => likeness >= (points(one, other) || points(other, one) ? 0.7 : 0.48))
      .map(({ one, other }) => `${one.name} and ${other.name}`);

  test("by their descriptions", () => expect(confusable(catalogue)).toEqual([]));

  test("by their titles, or the requests that they are examples for", () => {
    const titles = catalogue.map(({ title }) => title.toLowerCase());
    const requests = catalogue.flatMap(({ examples }) => examples.map(({ request }) => request.toLowerCase()));
    for (const texts of [titles, requests]) expect(texts.filter((text, at) => texts.indexOf(text) < at)).toEqual([]);
  });

  test("and the measure finds a reworded copy", () => {
    const copy = {
      name: "pay_one",
      description: "Sends a recipient SOL or tokens, and opens a token account if needed.",
    };
    expect(confusable([...catalogue, copy])).toContain("pay_one and transfer");
  });
});

const ajv = new Ajv2020({ strict: false });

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

  test("has examples that parse, and that pass the schema which a host holds them to", () => {
    expect(action.examples.length).toBeGreaterThan(0);
    for (const { input } of action.examples) {
      expect(() => parseArguments(action, input)).not.toThrow();
      expect(ajv.validate(inputSchema, input), ajv.errorsText()).toBe(true);
    }
  });

  test("names its network, and is marked as what it is", () => {
    expect(outputSchema.required).toContain("network");
    if (action.kind === "write") expect(annotations).toMatchObject({ readOnlyHint: false, destructiveHint: true });
    else expect(annotations).toMatchObject({ readOnlyHint: !action.changesState, destructiveHint: false });
  });
});
