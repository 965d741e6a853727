// Runs the official MCP conformance scenarios that need no fixture tools against `purser http`. Needs Node 22.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const LISTS = ["tools-list", "resources-list", "prompts-list", "dns-rebinding-protection"];
const RUNS = [
  { suite: "0.1.16", scenarios: ["server-initialize", "ping", ...LISTS], options: [] },
  {
    suite: "0.2.0-alpha.12",
    scenarios: [...LISTS, "sep-2164-resource-not-found", "http-header-validation"],
    options: ["--spec-version", "2026-07-28"],
  },
];

const home = mkdtempSync(join(tmpdir(), "purser-conformance-"));
writeFileSync(join(home, ".env"), "");
const server = spawn(process.execPath, ["dist/server.js", "http", "--port", "0"], { env: { PURSER_HOME: home } });
try {
  const [line] = await once(createInterface(server.stderr), "line");
  const { url } = JSON.parse(line);
  for (const { suite, scenarios, options } of RUNS) {
    for (const scenario of scenarios) {
      const args = [
        "--yes",
        `@modelcontextprotocol/conformance@${suite}`,
        "server",
        "--url",
        url,
        "--scenario",
        scenario,
      ];
      const { status, stdout, stderr } = spawnSync("npx", [...args, ...options], { cwd: home, encoding: "utf8" });
      console.log(`${status === 0 ? "pass" : "FAIL"} ${suite} ${scenario}: ${/Passed:.*/.exec(stdout)?.[0]}`);
      if (status === 0) continue;
      console.error(stdout, stderr);
      process.exitCode = 1;
    }
  }
} finally {
  server.kill();
  await once(server, "exit");
  rmSync(home, { recursive: true, force: true });
}
