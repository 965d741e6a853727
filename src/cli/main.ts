import { Command, InvalidArgumentError, Option } from "commander";
import { VERSION } from "../core/package.ts";
import { loadConfiguration } from "../core/settings.ts";
import type { CommandModule } from "./command.ts";

function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    throw new InvalidArgumentError(`Use a whole number from ${least} to ${most}.`);
  };
}

function addCommands(program: Command): void {
  /** A command's code is loaded only when it is used. */
  const add = (usage: string, summary: string, load: () => Promise<CommandModule>, parent = program): Command =>
    parent
      .command(usage)
      .description(summary)
      .showHelpAfterError()
      .action(async (...given) => {
        const { dotenv } = program.opts<{ dotenv?: string }>();
        const invocation = { dotenv, configuration: () => loadConfiguration({ dotenv }) };
        const code = await (await load()).run(invocation, ...(given as never[]));
        if (typeof code === "number") process.exitCode = code;
      });

  add("stdio", "serve MCP on stdin and stdout (the default)", () => import("./stdio.ts"));
  add("http", "serve MCP over Streamable HTTP at /mcp", () => import("./http.ts"))
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--port <number>", "the port; 0 takes a free one", wholeNumber(0, 65535), 3000)
    .option("--allowed-hosts <names...>", "more names by which the server may be reached");
  add("run", "carry out standing orders and approvals, with no host", () => import("./run.ts"));
  add("demo", "make real transactions on a throwaway sandbox, through an MCP client", () => import("./demo.ts"));
  add("setup", "choose hosts, a network, a wallet and limits, then check them", () => import("./setup.ts"))
    .option("--host <names...>", "the hosts to add Purser to, or none (default: those that have it, else all found)")
    .option("--network <name>", "sandbox, devnet, mainnet, testnet or localnet (default: as it is)")
    .option("--rpc-url <url>", "your own endpoint for that network")
    .option("--wallet <name>", "a stored wallet, a name for a new one, or none (default: the one in use, else main)")
    .option("--passphrase-file <file>", "protects a new wallet where there is no system keychain")
    .option("--per-day <dollars>", "what may leave in any 24 hours unasked, for a first policy")
    .option("--per-operation <dollars>", "what one operation may take unasked")
    .option("--yes", "ask nothing, and take the defaults");
  add(
    "install <host>",
    "add Purser to claude-desktop, cursor, vscode, claude-code, codex, gemini or opencode",
    () => import("./install.ts"),
  )
    .option("--print", "print the entry, and write nothing")
    .option("--config <file>", "the file to change, in place of the host's own for this user");
  add("uninstall <host>", "take Purser out of a host's config", () => import("./uninstall.ts")).option(
    "--config <file>",
    "the file to change, in place of the host's own for this user",
  );
  add(
    "doctor [host]",
    "check this shell's set-up, or a host's, and give the fixes",
    () => import("./doctor.ts"),
  ).option("--config <file>", "the file to read, in place of the host's own for this user");
  add("tools [tool]", "list the tools that are on, or one tool's arguments", () => import("./tools.ts"))
    .option("--all", "include those that are off")
    .option("--json", "print their whole schemas");
  add("call <tool> [json]", "call one tool, and print its result as JSON", () => import("./call.ts"))
    .option("--text", "print the text that a model reads")
    .addHelpText(
      "after",
      `\nExample: purser call get_balance '{"token":"SOL"}'\nFor a tool's arguments: purser tools TOOL`,
    );
  add("approve [id]", "decide waiting operations, in an interactive terminal", () => import("./approve.ts"));
  add("deny <id>", "decline a waiting operation", () => import("./deny.ts"));
  add("pause", "stop all signing at once, on every server", async () => (await import("./pause.ts")).pause);
  add("resume", "allow signing again, in an interactive terminal", async () => (await import("./pause.ts")).resume);
  add("log", "list operations, refusals included, newest first", () => import("./log.ts"))
    .option("--limit <count>", "how many (default: 50 in the table, all in JSON and CSV)", wholeNumber(1, 1e9))
    .option("--since <date>", "from this day, as 2026-12-01, or this ISO time; UTC")
    .option("--until <date>", "up to and including this day or time")
    .option("--counterparty <address>", "only those that involve this address")
    .option("--token <token>", "only those that involve this mint or built-in symbol")
    .option("--status <status>", "only those with this status, such as confirmed or refused")
    .option("--json", "print JSON")
    .addOption(new Option("--csv", "print CSV for a spreadsheet").conflicts("json"))
    .addOption(new Option("--payments", "with --csv: a row for each payment, not each operation").conflicts("json"));
  add("statement", "give balances and every entry for a period, from the chain", () => import("./statement.ts"))
    .requiredOption("--since <date>", "the first day, like 2026-11-01, or an ISO time")
    .requiredOption("--until <date>", "the last day, or an ISO time")
    .option("--owner <address>", "whose (default: this wallet's)")
    .option("--token <token>", "only this mint or symbol")
    .addOption(new Option("--json", "print JSON").conflicts(["csv", "koinly", "xlsx"]))
    .addOption(new Option("--csv", "print CSV for a spreadsheet").conflicts(["koinly", "xlsx"]))
    .addOption(new Option("--koinly", "print CSV in Koinly's universal format").conflicts("xlsx"))
    .option("--xlsx <file>", "write a new Excel workbook");
  add("console", "open the owner's view: balances, approvals, journal, limits, tools", () => import("./console.ts"));

  const wallet = program.command("wallet").description("make and choose wallets, whose keys are kept encrypted");
  add(
    "new [name]",
    "make a wallet, and show only its address",
    async () => (await import("./wallet.ts")).create,
    wallet,
  );
  add(
    "import [name]",
    "store a phrase or key, typed hidden or piped in",
    async () => (await import("./wallet.ts")).importKey,
    wallet,
  ).option("--from-settings", "take the key in SOLANA_PRIVATE_KEY or SOLANA_KEYPAIR_PATH");
  add("list", "list the wallets", async () => (await import("./wallet.ts")).list, wallet);
  add("use <name>", "choose the one that servers start with", async () => (await import("./wallet.ts")).use, wallet);
  add(
    "backup [name]",
    "show its phrase or key, in an interactive terminal",
    async () => (await import("./wallet.ts")).backup,
    wallet,
  );

  const contacts = program.command("contacts").description("keep names for addresses and tokens");
  const ofContacts = (name: keyof typeof import("./contacts.ts")) => async () => (await import("./contacts.ts"))[name];
  add("add <name> <address>", "save one, in an interactive terminal", ofContacts("add"), contacts);
  add("remove <name>", "remove one, in an interactive terminal", ofContacts("remove"), contacts);
  add(
    "import <file>",
    "save those in a CSV or .xlsx file, in an interactive terminal",
    ofContacts("importFile"),
    contacts,
  );
  add("list", "print them", ofContacts("list"), contacts).option("--json", "print JSON");

  const orders = program.command("orders").description("see and cancel scheduled payments, swap orders and alerts");
  add(
    "list [id]",
    "print them, or one with all its events",
    async () => (await import("./orders.ts")).list,
    orders,
  ).option("--json", "print JSON");
  add("cancel <id>", "end one", async () => (await import("./orders.ts")).cancel, orders);

  const journal = program.command("journal").description("back up or recover the record of what was paid");
  add("backup <file>", "copy it to a new file", async () => (await import("./journal.ts")).backup, journal);
  add("restore <file>", "replace it with a backup", async () => (await import("./journal.ts")).restore, journal);
  add("init", "go on without what it has lost", async () => (await import("./journal.ts")).init, journal);

  const sandbox = program.command("sandbox").description("manage the local chain");
  add("serve", "open its JSON-RPC to programs on this machine", () => import("./sandbox-serve.ts"), sandbox).option(
    "--port <number>",
    "the port; subscriptions are on the next one too",
    wholeNumber(1, 65534),
    8899,
  );
  add(
    "load <address> <file>",
    "place a compiled program (.so)",
    async () => (await import("./sandbox.ts")).load,
    sandbox,
  );
  add("reset", "start a new, empty chain", async () => (await import("./sandbox.ts")).reset, sandbox);
  add(
    "advance-epoch [count]",
    "skip ahead by epochs",
    async () => (await import("./sandbox.ts")).advanceEpoch,
    sandbox,
  );
}

/** A word that is no command must be an error, and never a server that waits in silence. */
const namesNoCommand = (args: string[]): boolean =>
  (args.length === 2 && args[0] === "--dotenv") || (args.length === 1 && !!args[0]?.startsWith("--dotenv="));

export async function runCommandLine(args: string[]): Promise<void> {
  const program = new Command("purser")
    .description("An MCP server for Solana. With no command, it serves MCP on stdin and stdout.")
    .version(VERSION)
    .option("--dotenv <file>", "read settings from this file, in place of PURSER_HOME/.env")
    .showHelpAfterError("Run purser --help for the commands.");
  addCommands(program);
  await program.parseAsync(namesNoCommand(args) ? [...args, "stdio"] : args, { from: "user" });
}
