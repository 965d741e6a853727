import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

export const BUNDLING = {
  bundle: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: [
    "libsql",
    "@napi-rs/keyring",
    "litesvm-*",
    "*.node",
    "bufferutil",
    "utf-8-validate",
    "encoding",
    "pg-native",
  ],
  alias: {
    "@modelcontextprotocol/server/_shims": "./scripts/sdk-shims.js",
    "bigint-buffer": "./scripts/bigint-buffer.js",
    bs58: "./scripts/bs58.js",
    "rpc-websockets": "./scripts/rpc-websockets.js",
    "node-fetch": "./scripts/node-fetch.js",
  },
  loader: { ".woff": "dataurl" },
  plugins: [
    {
      name: "one-copy-of-codecs",
      setup(bundler) {
        bundler.onResolve({ filter: /^@solana\/codecs$/ }, ({ importer }) =>
          importer.includes("spl-token")
            ? { path: resolve("scripts/solana-codecs.js"), sideEffects: false }
            : undefined,
        );
        bundler.onResolve({ filter: /^@solana\/codecs-numbers$/ }, ({ importer }) =>
          importer.includes("web3.js") ? { path: resolve("scripts/solana-codecs.js"), sideEffects: false } : undefined,
        );
      },
    },
    {
      // Purser sends only text. axios's code for fetch and forms would load undici and a table of every media type.
      name: "axios-for-text",
      setup(bundler) {
        bundler.onLoad({ filter: /axios[\\/]lib[\\/]adapters[\\/]fetch\.js$/ }, () => ({
          contents: "export const getFetch = () => false;",
        }));
        bundler.onLoad({ filter: /axios[\\/]lib[\\/]platform[\\/]node[\\/]classes[\\/]FormData\.js$/ }, () => ({
          contents: "export default null;",
        }));
        bundler.onLoad({ filter: /axios[\\/]lib[\\/]utils\.js$/ }, ({ path }) => ({
          contents: readFileSync(path, "utf8").replaceAll("G.FormData", "undefined"),
        }));
      },
    },
    {
      name: "quick-addresses",
      setup(bundler) {
        bundler.onResolve({ filter: /^@solana\/codecs-strings$/ }, ({ importer }) =>
          /@solana[\\/]addresses/.test(importer)
            ? { path: resolve("scripts/base58-codecs.js"), sideEffects: false }
            : undefined,
        );
      },
    },
  ],
  // Bundled CommonJS packages still call require() for built-ins and native addons.
  banner: {
    js: 'import{createRequire as __require_from}from"node:module";const require=__require_from(import.meta.url);',
  },
  // write-file-atomic seeds its temporary names with this, which an ES module lacks.
  define: { __filename: "import.meta.url" },
  logLevel: "warning",
};

/** The exports of a TypeScript module, which Node 20 cannot import by itself. */
export async function importSource(path) {
  mkdirSync(".cache", { recursive: true });
  const folder = mkdtempSync(".cache/source-");
  const outfile = resolve(folder, "module.js");
  try {
    await build({ ...BUNDLING, entryPoints: [path], outfile });
    return await import(pathToFileURL(outfile).href);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
