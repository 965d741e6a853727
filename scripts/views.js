import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";

const TITLES = { prices: "Price chart", trades: "Trades in a pool", portfolio: "Portfolio", receipt: "Receipt" };

/** Its own policy lets the page run this one script and load nothing, whatever the host would allow. */
function page(title, script, style) {
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'`;
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width"><title>${title}</title><style>${style}</style></head>
<body><script type="module">${script}</script></body></html>
`;
}

/** Writes each view as one HTML file in dist/views, and returns the files that went into them. */
export async function buildViews() {
  const { outputFiles, metafile } = await build({
    entryPoints: [...Object.keys(TITLES).map((name) => `src/views/${name}.ts`), "src/views/style.css"],
    outdir: "dist/views",
    bundle: true,
    format: "esm",
    minify: true,
    write: false,
    metafile: true,
    logLevel: "warning",
  });
  const textOf = (file) => outputFiles.find(({ path }) => basename(path) === file).text;
  mkdirSync("dist/views", { recursive: true });
  for (const [name, title] of Object.entries(TITLES))
    writeFileSync(`dist/views/${name}.html`, page(title, textOf(`${name}.js`), textOf("style.css")));
  return metafile.inputs;
}
