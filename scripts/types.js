// Writes the library's type declarations to dist/types.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";

const tsc = (...args) =>
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...args], { encoding: "utf8" });

tsc("--project", "scripts/tsconfig.types.json");

// Bundled packages are not installed with ours, so the declarations that ours reach must travel with them.
const INSTALLED_ANYWAY = /^(zod|typescript|@typescript\/.*|@types\/node|undici-types)$/;
const reached = tsc("--ignoreConfig", "--listFilesOnly", "--module", "nodenext", "dist/types/index.d.ts");
for (const line of reached.split(/\r?\n/)) {
  const [, root, folder, name, file] =
    /^(.*?\/)(node_modules\/(?:.*\/node_modules\/)?((?:@[^/]+\/)?[^/]+))\/(.*)$/.exec(line) ?? [];
  if (!name || INSTALLED_ANYWAY.test(name)) continue;
  for (const path of [file, "package.json"]) cpSync(join(root, folder, path), join("dist/types", folder, path));
}
