// Writes docs/tools.md from the catalogue. With --check, fails when the file is stale.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { importSource } from "./bundling.js";

const PAGE = "docs/tools.md";
const { toolReference } = await importSource("scripts/tool-reference.js");
const text = toolReference();

if (!process.argv.includes("--check")) writeFileSync(PAGE, text);
else if (!existsSync(PAGE) || readFileSync(PAGE, "utf8") !== text) {
  console.error(`${PAGE} is stale. Run: npm run docs`);
  process.exitCode = 1;
}
