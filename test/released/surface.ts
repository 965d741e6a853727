import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { loadConfiguration } from "../../src/core/settings.ts";
import { openNode } from "../support/nodes.ts";
import { SERVER, startPurser, testEnv } from "../support/purser.ts";

const PROSE = ["description", "title"];

/** Drops what may be reworded. A field that is itself called `description` is a schema, not text, and stays. */
const withoutProse = (value) =>
  JSON.parse(
    JSON.stringify(value, (key, item) => (PROSE.includes(key) && typeof item === "string" ? undefined : item)),
  );

const byName = (items, key = "name") => Object.fromEntries(items.map((item) => [item[key], item]));

/** What a host is shown. */
export async function readListings() {
  const { client } = await startPurser();
  const { prompts } = await client.listPrompts();
  return withoutProse({
    tools: byName((await client.listTools()).tools),
    prompts: byName(prompts.map((prompt) => ({ ...prompt, arguments: byName(prompt.arguments ?? []) }))),
    resources: byName((await client.listResources()).resources, "uri"),
  });
}

/** The built library's exports, each with its `typeof`. */
export async function readExports() {
  const library = await import(resolve("dist/index.js"));
  const entries = [...Object.entries(library), ...Object.entries(library.fields).map(([n, v]) => [`fields.${n}`, v])];
  return Object.fromEntries(entries.map(([name, value]) => [name, typeof value]));
}

/** One command's arguments and flags, from its help. */
export function readCommand(command) {
  const help = execFileSync(process.execPath, [SERVER, ...command.split(" ").filter(Boolean), "--help"], {
    encoding: "utf8",
    env: testEnv(),
  });
  const [usage] = help.split("\n");
  const flags = [...help.matchAll(/^ {2}(?:(-\w), )?(--[\w-]+)( [<[]\S+)?/gm)].flatMap(([, short, long, value]) =>
    [short ?? [], long].flat().map((flag) => [flag, value ? (value.includes("...") ? "values" : "value") : "switch"]),
  );
  const given = usage.match(/[<[](?!options|command)[^>\]]+/g) ?? [];
  return {
    // An unknown command prints its parent's help.
    exists: `${usage} `.startsWith(`Usage: purser ${command && `${command} `}`),
    arguments: { least: given.filter((name) => name.startsWith("<")).length, most: given.length },
    flags: Object.fromEntries(flags),
    subcommands: [...(help.split("Commands:")[1] ?? "").matchAll(/^ {2}(?!help)([\w-]+)/gm)].map(([, name]) => name),
  };
}

export function readCommands(command = "") {
  const { subcommands, ...own } = readCommand(command);
  return Object.assign({ [command]: own }, ...subcommands.map((name) => readCommands(`${command} ${name}`.trim())));
}

/** The variables that loading the settings asks for, with every optional part switched on. */
export function readSettingNames() {
  const url = "http://127.0.0.1:1";
  const parts = { PURSER_OAUTH_ISSUER: url, PURSER_OAUTH_AUDIENCE: url, PURSER_OAUTH_JWKS_URL: url };
  const asked = new Set();
  const env = new Proxy(testEnv({ ...parts, OTEL_EXPORTER_OTLP_ENDPOINT: url }), {
    get(target, name) {
      asked.add(name);
      return target[name];
    },
  });
  loadConfiguration({ env });
  return [...asked].sort();
}

/** The fingerprint that the journal stores for each call, whether or not the call can be carried out. */
export async function readFingerprints(calls) {
  // The pins were taken where USDC was no symbol, as on a local node. The sandbox now has one.
  const node = await openNode("sandbox");
  const purser = await node.start({ RPC_URL: node.url, PURSER_HOME: undefined });
  for (const { tool, input } of calls) await purser.raw(tool, input);
  await purser.close();
  const journal = new (createRequire(import.meta.url)("libsql"))(join(purser.home, "journal.db"));
  const records = journal.prepare("SELECT record FROM operations ORDER BY seq").all();
  journal.close();
  return records.map(({ record }) => JSON.parse(record)).map(({ tool, fingerprint }) => ({ tool, fingerprint }));
}
