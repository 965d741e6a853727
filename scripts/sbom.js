// Prints a CycloneDX bill of what an install holds. `npm sbom --omit=dev` would miss all that the build bundles.
import { readFileSync } from "node:fs";

const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
const bundled = JSON.parse(readFileSync(".cache/bundled.json", "utf8"));
const installed = Object.keys(packages).filter((path) => path && !packages[path].dev && !packages[path].link);

function componentOf(path) {
  const { name = path.split("node_modules/").at(-1), version, license } = packages[path];
  const purl = `pkg:npm/${name.replace("@", "%40")}@${version}`;
  return { type: "library", name, version, purl, licenses: license && [{ license: { name: license } }] };
}

const byPurl = new Map(
  [...bundled, ...installed]
    .sort()
    .map(componentOf)
    .map((component) => [component.purl, component]),
);
// It is not on npm, so it has no address there.
const metadata = { component: { ...componentOf(""), type: "application", purl: undefined } };
console.log(
  JSON.stringify(
    { bomFormat: "CycloneDX", specVersion: "1.5", version: 1, metadata, components: [...byPurl.values()] },
    null,
    2,
  ),
);
