// esbuild makes a chunk for each set of lazy imports that shares some code: 150 before a first call, and Node takes as
// long to find and link them as to run them. So a lazy import that needs much of a tier is made to take all of it,
// which leaves the tier in a few chunks.
import { dirname, relative, resolve, sep } from "node:path";

/** What a start loads, and what the first call adds. `share` is how much of a tier's code makes an import take it all. */
const TIERS = [
  { root: "src/cli/stdio.ts", share: 0.01 },
  { root: "src/mcp/engine.ts", share: 0.3 },
];

/** The chunks that load with these, in esbuild's record of its outputs. */
export function loadedWith(outputs, ...files) {
  const loaded = new Set(files);
  for (const file of loaded) {
    for (const { path, kind, external } of outputs[file].imports) {
      if (kind === "import-statement" && !external) loaded.add(path);
    }
  }
  return loaded;
}

/** The roots of the tiers that each entry point is to take. */
function tiersByEntry(outputs) {
  const entries = Object.entries(outputs).filter(([, { entryPoint }]) => entryPoint?.startsWith("src/"));
  const loads = new Map(entries.map(([file, { entryPoint }]) => [entryPoint, loadedWith(outputs, file)]));
  const bytesOf = (files) => files.reduce((sum, file) => sum + outputs[file].bytes, 0);
  const tiers = TIERS.map(({ root, share }, index) => {
    const isEarlier = (file) => TIERS.slice(0, index).some((earlier) => loads.get(earlier.root).has(file));
    const files = [...loads.get(root)].filter((file) => !isEarlier(file));
    return {
      root,
      isNeededBy: (loaded) => bytesOf(files.filter((file) => loaded.has(file))) >= share * bytesOf(files),
    };
  });
  const rootsFor = (loaded) => tiers.filter(({ isNeededBy }) => isNeededBy(loaded)).map(({ root }) => resolve(root));
  return new Map([...loads].map(([entry, loaded]) => [entry, rootsFor(loaded)]));
}

/** A plugin, from the outputs of the same build without it. */
export function wholeTiers(outputs) {
  const tiers = tiersByEntry(outputs);
  return {
    name: "whole-tiers",
    setup(bundler) {
      bundler.onResolve({ filter: /^\..*\.ts$/ }, ({ kind, path, resolveDir }) => {
        const entry = relative(".", resolve(resolveDir, path)).replaceAll(sep, "/");
        return kind === "dynamic-import" && tiers.get(entry)?.length ? { path: entry, namespace: "tiers" } : undefined;
      });
      bundler.onLoad({ filter: /./, namespace: "tiers" }, ({ path }) => ({
        resolveDir: dirname(resolve(path)),
        contents: [
          ...tiers.get(path).map((root) => `import ${JSON.stringify(root)};`),
          `export * from ${JSON.stringify(resolve(path))};`,
        ].join("\n"),
      }));
    },
  };
}
