// Packs dist/ as an .mcpb bundle. With --url, also writes the server.json that lists it at that address.
import { createHash } from "node:crypto";
import { cpSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { packExtension } from "@anthropic-ai/mcpb";
import { program } from "commander";
import { build } from "esbuild";
import { BUNDLING, importSource } from "./bundling.js";

const RELEASE_ASSET = /^(https:\/\/github\.com\/([\w-]+)\/[\w.-]+)\/releases\/download\/[^/]+\/[^/]+\.mcpb$/;

const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const writeJson = (path, value) => writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`);

async function pack(manifest, outputPath) {
  const folder = mkdtempSync(join(tmpdir(), "purser-bundle-"));
  try {
    const { name, version, type } = readJson("package.json");
    for (const file of ["dist", "schemas", "LICENSE"])
      cpSync(file, join(folder, file), { recursive: true, filter: (path) => basename(path) !== "types" });
    writeJson(join(folder, "package.json"), { name, version, type, private: true });
    writeJson(join(folder, "manifest.json"), manifest);
    await build({
      ...BUNDLING,
      entryPoints: ["scripts/bundle-start.js"],
      external: ["./dist/server.js"],
      outfile: join(folder, manifest.server.entry_point),
    });
    if (!(await packExtension({ extensionPath: folder, outputPath, silent: true })))
      throw new Error("The bundle could not be packed.");
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The registry gives each GitHub owner the namespace io.github.OWNER. */
function registryEntry(version, url, bundle) {
  const [, repository, owner] = RELEASE_ASSET.exec(url);
  const fileSha256 = createHash("sha256").update(readFileSync(bundle)).digest("hex");
  return {
    ...readJson("server.json"),
    name: `io.github.${owner}/purser`,
    version,
    repository: { url: repository, source: "github" },
    packages: [{ registryType: "mcpb", identifier: url, version, fileSha256, transport: { type: "stdio" } }],
  };
}

const { out, url } = program
  .option("--out <folder>", "where to write", ".")
  .option("--url <address>", "the GitHub release asset that the bundle will be")
  .parse()
  .opts();
if (url && !RELEASE_ASSET.test(url))
  program.error("--url must look like https://github.com/OWNER/REPO/releases/download/TAG/FILE.mcpb");

const { manifest } = await importSource("scripts/bundle-manifest.js");
const bundle = join(out, `purser-${manifest.version}.mcpb`);
await pack(manifest, bundle);
console.log(`Wrote ${bundle} (${(statSync(bundle).size / 1e6).toFixed(1)} MB)`);
if (url) {
  writeJson(join(out, "server.json"), registryEntry(manifest.version, url, bundle));
  console.log(`Wrote ${join(out, "server.json")}`);
}
