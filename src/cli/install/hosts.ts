import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { PurserError } from "../../core/errors.ts";
import type { Environment } from "../../core/settings.ts";
import { type EntryShape, OPENCODE_SHAPE } from "./entry-shapes.ts";

export interface Machine {
  platform: NodeJS.Platform;
  userFolder: string;
  env: Environment;
}

export interface Host {
  name: string;
  title: string;
  /** The top-level key that holds the servers. */
  section: string;
  /** Whether an entry names its transport. */
  typed: boolean;
  /** A key inside that one, which holds them in a newer layout. It is used where the file has it. */
  subsection?: string;
  /** `jsonc` also has trailing commas. */
  syntax: "json" | "json-with-comments" | "jsonc" | "toml";
  shape?: EntryShape;
  /** Its command, which shows that it is installed before it has made a config. */
  command?: string;
  env?: Record<string, string>;
  configPath(machine: Machine): string;
}

export function thisMachine(): Machine {
  // biome-ignore lint/style/noProcessEnv: the hosts' own variables, which are not settings of ours
  return { platform: process.platform, userFolder: homedir(), env: process.env };
}

function appData({ platform, userFolder, env }: Machine): string {
  if (platform === "darwin") return join(userFolder, "Library", "Application Support");
  if (platform === "win32") return env.APPDATA || join(userFolder, "AppData", "Roaming");
  return env.XDG_CONFIG_HOME || join(userFolder, ".config");
}

/** Installed as an MSIX package, Claude Desktop sees the package's own copy of a file before that in %APPDATA%. */
function desktopConfig(machine: Machine): string {
  const inside = (folder: string): string => join(folder, "Claude", "claude_desktop_config.json");
  const plain = inside(appData(machine));
  const packages = join(machine.env.LOCALAPPDATA || join(machine.userFolder, "AppData", "Local"), "Packages");
  if (machine.platform !== "win32" || !existsSync(packages)) return plain;
  const packaged = readdirSync(packages)
    .filter((name) => name.startsWith("Claude_"))
    .map((name) => inside(join(packages, name, "LocalCache", "Roaming")));
  return [...packaged, plain].find(existsSync) ?? packaged[0] ?? plain;
}

/** The same folder on every system. It merges these files, and the first has the last word. */
function opencodeConfig({ userFolder, env }: Machine): string {
  const inside = (name: string): string => join(env.XDG_CONFIG_HOME || join(userFolder, ".config"), "opencode", name);
  return ["opencode.jsonc", "opencode.json"].map(inside).find(existsSync) ?? inside("opencode.json");
}

export const HOSTS: Host[] = [
  {
    name: "claude-desktop",
    title: "Claude Desktop",
    section: "mcpServers",
    typed: false,
    syntax: "json",
    // It may declare a dialog for questions, and then hang or answer by itself.
    env: { PURSER_APPROVAL: "page" },
    configPath: desktopConfig,
  },
  {
    name: "cursor",
    title: "Cursor",
    section: "mcpServers",
    typed: true,
    syntax: "jsonc",
    configPath: ({ userFolder }) => join(userFolder, ".cursor", "mcp.json"),
  },
  {
    name: "vscode",
    title: "VS Code",
    section: "servers",
    typed: true,
    syntax: "jsonc",
    configPath: (machine) => join(appData(machine), "Code", "User", "mcp.json"),
  },
  {
    name: "claude-code",
    title: "Claude Code",
    section: "mcpServers",
    typed: true,
    syntax: "json",
    configPath: ({ userFolder, env }) => join(env.CLAUDE_CONFIG_DIR || userFolder, ".claude.json"),
    command: "claude",
  },
  {
    name: "codex",
    title: "Codex",
    section: "mcp_servers",
    typed: false,
    syntax: "toml",
    configPath: ({ userFolder, env }) => join(env.CODEX_HOME || join(userFolder, ".codex"), "config.toml"),
    command: "codex",
  },
  {
    name: "gemini",
    title: "Gemini CLI",
    section: "mcpServers",
    typed: false,
    syntax: "json-with-comments",
    configPath: ({ userFolder, env }) => join(env.GEMINI_CLI_HOME || userFolder, ".gemini", "settings.json"),
    command: "gemini",
  },
  {
    name: "opencode",
    title: "OpenCode",
    section: "mcp",
    subsection: "servers",
    typed: false,
    syntax: "jsonc",
    shape: OPENCODE_SHAPE,
    configPath: opencodeConfig,
    command: "opencode",
  },
];

export function findHost(name: string): Host {
  const host = HOSTS.find((candidate) => candidate.name === name.toLowerCase());
  if (host) return host;
  const remedy = `Use one of: ${HOSTS.map((known) => known.name).join(", ")}.`;
  throw new PurserError("INVALID_INPUT", "That is not a host that Purser knows.", remedy);
}

/** Whether it has a config, a folder of its own for one, or a command on the path. */
export function isOnMachine({ configPath, command }: Host, machine: Machine = thisMachine()): boolean {
  const path = configPath(machine);
  const folders = (command && machine.env.PATH?.split(delimiter).filter(Boolean)) || [];
  const programs = folders.flatMap((folder) => ["", ".cmd", ".exe"].map((ending) => join(folder, command + ending)));
  return [path, dirname(path), ...programs].some((sign) => sign !== resolve(machine.userFolder) && existsSync(sign));
}

/** The file named by `--config`, else the host's own for this user. */
export const configPathOf = (host: Host, named: string | undefined): string =>
  named ? resolve(named) : host.configPath(thisMachine());
