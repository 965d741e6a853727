import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { catalogue } from "../../src/actions/catalogue.ts";
import { runCommand } from "../support/clients.ts";

const read = (path) => readFileSync(path, "utf8");
const pagesIn = (folder) => readdirSync(folder).flatMap((name) => (name.endsWith(".md") ? `${folder}/${name}` : []));
const DOCS = [...pagesIn("docs"), ...pagesIn("docs/guides")];

const anchorsOf = (path) =>
  [...read(path).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.each(["README.md", "CONTRIBUTING.md", "SECURITY.md", ...DOCS])(
  "every link and npm script in %s exists",
  (page) => {
    for (const [link, file, anchor] of read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)) {
      const target = file ? join(dirname(page), file) : page;
      expect(existsSync(target), link).toBe(true);
      if (anchor) expect(anchorsOf(target), link).toContain(anchor);
    }
    const named = [...read(page).matchAll(/npm run ([\w:-]+)/g)].map(([, script]) => script);
    expect(Object.keys(JSON.parse(read("package.json")).scripts)).toEqual(expect.arrayContaining(named));
  },
);

test("the README names every page, toolset and command", async () => {
  const { stdout } = await runCommand(["--help"]);
  const commands = [...stdout.matchAll(/^ {2}(?!help)([a-z]+)/gm)].map(([, name]) => `\`purser ${name}`);
  expect(commands).toContain("`purser install");
  for (const part of [...DOCS, ...catalogue.map(({ toolset }) => `\`${toolset}\``), ...commands])
    expect(read("README.md")).toContain(part);
});
