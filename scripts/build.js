import { rmSync } from "node:fs";
import { build } from "esbuild";

rmSync("dist", { recursive: true, force: true });
await build({
  entryPoints: ["src/server.ts"],
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: ["libsql", "litesvm-*", "*.node", "bufferutil", "utf-8-validate", "encoding"],
  alias: { "bigint-buffer": "./scripts/bigint-buffer.js" },
  // Bundled CommonJS packages still call require() for built-ins and native addons.
  banner: {
    js: 'import{createRequire as __require_from}from"node:module";const require=__require_from(import.meta.url);',
  },
  logLevel: "warning",
});
