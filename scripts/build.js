import { rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { locales } from "zod";
import { BUNDLING, importSource } from "./bundling.js";
import { noticesOf, packagesOf } from "./notices.js";
import { wholeTiers } from "./tiers.js";
import { buildViews } from "./views.js";

const { builtInListings } = await importSource("src/mcp/built-in.ts");

/** Puts the tools' listings in the bundle as data, so that a host's start loads none of their code. */
const precomputeListings = {
  name: "precompute-listings",
  setup(bundler) {
    bundler.onLoad({ filter: /src[\\/]mcp[\\/]built-in\.ts$/ }, () => ({
      contents: `export const builtInListings = JSON.parse(${JSON.stringify(JSON.stringify(builtInListings))});`,
    }));
  },
};

/** zod's messages in other languages are a third of it, and only a plugin can ask for them. */
const localesOnUse = {
  name: "locales-on-use",
  setup(bundler) {
    bundler.onResolve({ filter: /zod-locales\.cjs$/ }, () => ({ external: true }));
    bundler.onLoad({ filter: /zod[\\/]v4[\\/]locales[\\/]index\.js$/ }, () => ({
      contents: Object.keys(locales)
        .map((name) => `export const ${name} = () => require("./zod-locales.cjs").${name}();`)
        .join("\n"),
    }));
  },
};

/** Node keeps a module's text in memory, and reads all of it at each start. Names stay, for stack traces. */
const COMPACT = { minifyWhitespace: true, legalComments: "none", lineLimit: 160 };

rmSync("dist", { recursive: true, force: true });
const server = {
  ...BUNDLING,
  ...COMPACT,
  entryPoints: ["src/server.ts", "src/index.ts"],
  outdir: "dist",
  splitting: true,
  metafile: true,
  plugins: [...BUNDLING.plugins, precomputeListings, localesOnUse],
};
const trial = await build({ ...server, write: false });
const { metafile } = await build({ ...server, plugins: [...server.plugins, wholeTiers(trial.metafile.outputs)] });
await build({
  ...COMPACT,
  entryPoints: ["zod/v4/locales"],
  outfile: "dist/zod-locales.cjs",
  bundle: true,
  format: "cjs",
});
const pages = await build({
  entryPoints: ["src/console/client/script.ts", "src/console/client/style.css"],
  outdir: "dist/console",
  bundle: true,
  format: "esm",
  metafile: true,
  logLevel: "warning",
});
const bundled = packagesOf({ ...metafile.inputs, ...pages.metafile.inputs, ...(await buildViews()) });
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", noticesOf(bundled));
// For scripts/sbom.js.
writeFileSync(".cache/bundled.json", JSON.stringify(bundled));
// For the test of what a start loads.
writeFileSync(".cache/chunks.json", JSON.stringify(metafile.outputs));
