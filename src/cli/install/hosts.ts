import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { PurserError } from "../../core/errors.ts";
import type { Environment } from "../../core/settings.ts";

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
  /** Whether it reads comments and trailing commas. */
  lenient: boolean;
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

const HOSTS: Host[] = [
  {
    name: "claude-desktop",
    title: "Claude Desktop",
    section: "mcpServers",
    typed: false,
    lenient: false,
    // It may declare a dialog for questions, and then hang or answer by itself.
    env: { PURSER_APPROVAL: "page" },
    configPath: desktopConfig,
  },
  {
    name: "cursor",
    title: "Cursor",
    section: "mcpServers",
    typed: true,
    lenient: true,
    configPath: ({ userFolder }) => join(userFolder, ".cursor", "mcp.json"),
  },
  {
    name: "vscode",
    title: "VS Code",
    section: "servers",
    typed: true,
    lenient: true,
    configPath: (machine) => join(appData(machine), "Code", "User", "mcp.json"),
  },
  {
    name: "claude-code",
    title: "Claude Code",
    section: "mcpServers",
    typed: true,
    lenient: false,
    configPath: ({ userFolder, env }) => join(env.CLAUDE_CONFIG_DIR || userFolder, ".claude.json"),
  },
];

export function findHost(name: string): Host {
  const host = HOSTS.find((candidate) => candidate.name === name.toLowerCase());
  if (host) return host;
  const remedy = `Use one of: ${HOSTS.map((known) => known.name).join(", ")}.`;
  throw new PurserError("INVALID_INPUT", "That is not a host that Purser knows.", remedy);
}

/** The file named by `--config`, else the host's own for this user. */
export const configPathOf = (host: Host, named: string | undefined): string =>
  named ? resolve(named) : host.configPath(thisMachine());
