import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { tempFolder } from "../support/purser.ts";
import { writeDeep } from "../support/user.ts";

const programOf = (name) => join(import.meta.dirname, "node_modules", ".bin", name);
const PROMPT = "Do as the script says.";

function run(name, args, env) {
  const options = { env: { ...env, PATH: `${dirname(process.execPath)}:/usr/bin:/bin` }, cwd: tempFolder() };
  return new Promise((resolve, reject) => {
    const child = execFile(programOf(name), args, { ...options, timeout: 200_000 }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin.end();
  });
}

/**
 * `prepare` writes the config that the user had before Purser. `chat` runs one prompt with that user's HOME and nothing
 * else of their shell. It gives the host's own consent to each tool call, as a user would in its dialog.
 */
export const HOSTS = [
  {
    name: "gemini",
    prepare(home) {
      const settings = {
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        security: { auth: { selectedType: "gemini-api-key" } },
      };
      writeDeep(join(home, ".gemini", "settings.json"), JSON.stringify(settings, null, 2));
    },
    chat(HOME, model) {
      const path = join(HOME, ".gemini", "settings.json");
      const settings = JSON.parse(readFileSync(path, "utf8"));
      settings.mcpServers.purser.trust = true;
      writeFileSync(path, JSON.stringify(settings, null, 2));
      return run("gemini", ["--skip-trust", "--model", "scripted", "--prompt", PROMPT], {
        HOME,
        GEMINI_API_KEY: "none",
        GOOGLE_GEMINI_BASE_URL: model.url,
        GEMINI_CLI_NO_RELAUNCH: "true",
      });
    },
  },
  {
    name: "codex",
    prepare(home) {
      const off = ["analytics", "feedback"].map((table) => `[${table}]\nenabled = false\n`).join("\n");
      const features = "[features]\nplugins = false\napps = false\n";
      writeDeep(join(home, ".codex", "config.toml"), `check_for_update_on_startup = false\n\n${off}\n${features}`);
    },
    chat(HOME, model) {
      const overrides = [
        'model="scripted"',
        'model_provider="scripted"',
        `model_providers.scripted={name="Scripted",base_url="${model.url}/v1",wire_api="responses"}`,
        `openai_base_url="${model.url}/v1"`,
        `chatgpt_base_url="${model.url}"`,
        'mcp_servers.purser.default_tools_approval_mode="approve"',
        // Otherwise a slow machine gives the first turn to the model before the tools are listed.
        "mcp_servers.purser.required=true",
        "mcp_servers.purser.startup_timeout_sec=100",
      ];
      const flags = overrides.flatMap((override) => ["--config", override]);
      return run("codex", ["exec", "--skip-git-repo-check", ...flags, PROMPT], { HOME });
    },
  },
];
