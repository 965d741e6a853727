import { readFileSync, writeFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { schemaBreaks } from "./breaks.ts";
import { readCommand, readCommands, readExports, readFingerprints, readListings, readSettingNames } from "./surface.ts";

// What release 0.1.0 offers. Additions pass untouched, so a failure here is mended in the product, not in a fixture.
// To pin a later release beside it, run this file in that release with PIN_RELEASE set to the new fixture's name.
const read = (name) => JSON.parse(readFileSync(new URL(`fixtures/${name}.json`, import.meta.url), "utf8"));
const calls = read("calls");

if (process.env.PIN_RELEASE) {
  const surface = {
    ...(await readListings()),
    exports: await readExports(),
    commands: readCommands(),
    settings: readSettingNames(),
    fingerprints: await readFingerprints(calls),
  };
  const file = new URL(`fixtures/${process.env.PIN_RELEASE}.json`, import.meta.url);
  writeFileSync(file, `${JSON.stringify(surface, null, 1)}\n`);
}

describe.each(["0.1.0"])("release %s", (release) => {
  const released = read(release);
  let listings;
  beforeAll(async () => {
    listings = await readListings();
  });

  test("every tool keeps its arguments, result fields and hints", () => {
    for (const [name, { inputSchema, outputSchema, annotations }] of Object.entries(released.tools)) {
      const tool = listings.tools[name];
      expect([
        ...schemaBreaks(inputSchema, tool?.inputSchema, "input", `${name} input`),
        ...schemaBreaks(outputSchema, tool?.outputSchema, "output", `${name} output`),
      ]).toEqual([]);
      expect(tool.annotations, name).toMatchObject(annotations);
    }
  });

  test("prompts and resources stay, and a prompt needs no new argument", () => {
    expect(listings.resources).toMatchObject(released.resources);
    for (const [name, prompt] of Object.entries(released.prompts)) {
      const now = listings.prompts[name]?.arguments ?? {};
      expect(Object.keys(now), name).toEqual(expect.arrayContaining(Object.keys(prompt.arguments)));
      const newlyNeeded = Object.values(now).filter((one) => one.required && !prompt.arguments[one.name]?.required);
      expect(newlyNeeded, name).toEqual([]);
      expect(listings.prompts).toHaveProperty(name);
    }
  });

  test("the library keeps its exports", async () => {
    expect(await readExports()).toMatchObject(released.exports);
  });

  test("every command keeps its arguments and flags", () => {
    for (const [command, { flags, arguments: counts }] of Object.entries(released.commands)) {
      const now = readCommand(command);
      expect(now, command).toMatchObject({ exists: true, flags });
      expect(now.arguments.least, command).toBeLessThanOrEqual(counts.least);
      expect(now.arguments.most, command).toBeGreaterThanOrEqual(counts.most);
    }
  });

  test("every setting is still read", () => {
    const names = readSettingNames();
    expect(released.settings.filter((name) => !names.includes(name))).toEqual([]);
  });

  test("a call to any signing tool has the fingerprint that journals hold for it", async () => {
    const signing = Object.values(released.tools).filter(({ annotations }) => annotations.destructiveHint);
    expect(new Set(released.fingerprints.map(({ tool }) => tool))).toEqual(new Set(signing.map(({ name }) => name)));
    expect(await readFingerprints(calls.slice(0, released.fingerprints.length))).toEqual(released.fingerprints);
  });
});

describe("the comparison of schemas", () => {
  const kind = { type: "string", enum: ["a", "b"] };
  const limit = { type: "integer", maximum: 50, default: 10 };
  const schema = (properties, required = ["kind"]) => ({ type: "object", properties, required });
  const breaks = (side, after) => [...schemaBreaks(schema({ kind, limit }), after, side, "tool")];

  test.each(["input", "output"])("passes additions to an %s", (side) => {
    const more = { kind: { ...kind, enum: ["a", "b", "c"] }, limit: { ...limit, maximum: 99 }, extra: kind };
    expect(breaks(side, schema(more))).toEqual([]);
  });

  test.each([
    ["input", schema({ kind, most: limit }), "tool.limit is gone"],
    ["input", schema({ kind, limit }, ["kind", "limit"]), "tool now requires limit"],
    ["input", schema({ kind, limit: { ...limit, maximum: 20 } }), "tool.limit has a lower maximum"],
    ["input", schema({ kind, limit: { ...limit, default: 20 } }), "tool.limit has another default"],
    ["input", schema({ kind: { ...kind, enum: ["a"] }, limit }), "tool.kind has lost the value b"],
    ["output", schema({ kind, limit }, []), "tool may lack kind"],
    ["output", schema({ kind: { anyOf: [kind, { type: "null" }] }, limit }), "tool.kind has another type"],
  ])("fails a narrowed %s (%#)", (side, after, problem) => {
    expect(breaks(side, after)).toEqual([problem]);
  });
});
