import { execFile } from "node:child_process";
import { cpSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { beforeAll, describe, expect, test } from "vitest";
import { newAddress } from "../support/nodes.ts";
import { atEnd, tempFolder, testEnv } from "../support/purser.ts";

const INSTALL_MS = 900_000;
const LARGEST_BYTES = 60_000_000;
/** Any attempt to compile fails. */
const NO_COMPILER = { ...process.env, CC: "false", CXX: "false", npm_config_audit: "false", npm_config_fund: "false" };

async function run(cwd, command, args, env = NO_COMPILER) {
  const result = await promisify(execFile)(command, args, { cwd, env }).catch((error) => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return result.stdout;
}

async function projectWith(...packages) {
  const project = tempFolder();
  writeFileSync(join(project, "package.json"), JSON.stringify({ name: "separate", private: true, type: "module" }));
  await run(project, "npm", ["install", ...packages]);
  return project;
}

const repository = tempFolder();
let tarball;

/** The working tree's files as a repository of their own, so that packing disturbs no build here. */
beforeAll(async () => {
  const files = await run(".", "git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of files.split("\0").filter(Boolean)) cpSync(file, join(repository, file));
  await run(repository, "git", ["init", "-q"]);
  await run(repository, "git", ["add", "."]);
  await run(repository, "git", ["-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "Test"]);
  await run(repository, "npm", ["ci", "--ignore-scripts"]);
  tarball = join(repository, (await run(repository, "npm", ["pack", "--silent"])).trim().split("\n").at(-1));
}, INSTALL_MS);

describe.each([
  ["npm pack", () => tarball],
  ["a git URL", () => `git+${pathToFileURL(repository)}`],
])("installed from %s", (_name, source) => {
  let project;
  beforeAll(async () => {
    project = await projectWith(source());
  }, INSTALL_MS);

  test("purser call transfer pays", async () => {
    const env = { ...testEnv(), PATH: process.env.PATH };
    const call = async (tool, input) =>
      JSON.parse(await run("/", join(project, "node_modules/.bin/purser"), ["call", tool, JSON.stringify(input)], env));
    const to = newAddress();
    expect((await call("transfer", { to, amount: "1.005" })).status).toBe("confirmed");
    expect((await call("get_balance", { owner: to })).amount).toBe("1.005");
  });

  test("it takes at most 60 MB, and has nothing to compile", async ({ annotate }) => {
    const files = readdirSync(project, { recursive: true });
    const bytes = files.reduce((total, file) => total + statSync(join(project, file)).size, 0);
    await annotate(`${(bytes / 1e6).toFixed(1)} MB`);
    expect(bytes).toBeLessThanOrEqual(LARGEST_BYTES);
    expect(files.filter((file) => file.endsWith("binding.gyp"))).toEqual([]);
  });
});

/** Each line fails to compile only if the shipped types are real, and not `any`. */
const MISUSE = `import { createServer, defineRead, fields, PublicKey, z } from "solana-purser";
defineRead({
  name: "a", title: "A", description: "A", toolset: "a", input: { limit: fields.limit(1, 2) }, output: { slot: z.number() },
  async run(input, { chain }) {
    // @ts-expect-error
    input.limit.toUpperCase();
    // @ts-expect-error
    chain.rpc.getNothing();
    // @ts-expect-error
    PublicKey.default.toNothing();
    return { slot: 1 };
  },
});
// @ts-expect-error
await createServer({ signer: { address: "a" } });
`;

test("a separate project type-checks and runs a server with its own action", { timeout: INSTALL_MS }, async () => {
  const project = await projectWith(tarball, "@types/node@22");
  cpSync("examples/library/server.ts", join(project, "server.ts"));
  writeFileSync(join(project, "misuse.ts"), MISUSE);
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", types: ["node"], skipLibCheck: false };
  writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  await run(project, resolve("node_modules/.bin/tsc"), []);

  const client = new Client({ name: "test", version: "0" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [join(project, "server.js")], env: testEnv() }),
  );
  atEnd(() => client.close());
  const { structuredContent } = await client.callTool({ name: "get_slot", arguments: {} });
  expect(structuredContent).toEqual({ network: "sandbox", slot: expect.any(Number) });
  const refused = await client.callTool({ name: "transfer", arguments: { to: newAddress(), amount: "1" } });
  expect(refused.content[0].text).toMatch(/^FORBIDDEN: A payment needs a memo/);
});
