import { rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { BUNDLING, importSource } from "./bundling.js";
import { noticesOf, packagesOf } from "./notices.js";
import { buildViews } from "./views.js";

/** Puts the tools' listings in the bundle as data, so that a host's start loads none of their code. */
const precomputeListings = {
  name: "precompute-listings",
  setup(bundler) {
    bundler.onLoad({ filter: /src[\\/]mcp[\\/]built-in\.ts$/ }, async ({ path }) => {
      const { builtInListings } = await importSource(path);
      return {
        contents: `export const builtInListings = JSON.parse(${JSON.stringify(JSON.stringify(builtInListings))});`,
      };
    });
  },
};

rmSync("dist", { recursive: true, force: true });
const { metafile } = await build({
  ...BUNDLING,
  entryPoints: ["src/server.ts", "src/index.ts"],
  outdir: "dist",
  splitting: true,
  metafile: true,
  plugins: [...BUNDLING.plugins, precomputeListings],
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
