import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runInTerminal } from "../support/desktop.ts";
import { NODES, newAddress, openNode, SOL } from "../support/nodes.ts";
import { spawnPurser, tempFolder } from "../support/purser.ts";
import { dotenvText, writeDeep } from "../support/user.ts";
import { expectNoKey, newOwner, savedAddress } from "../wallets/support.ts";
import { startProgram } from "./programs.ts";

const PATIENTLY = { timeout: 60_000 };

/** A login session: a private D-Bus, which starts no service by itself, and GNOME Keyring unlocked on it. */
async function logIn(HOME) {
  const folder = tempFolder();
  const bus = `unix:path=${folder}/bus`;
  const policy =
    '<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>';
  const config = writeDeep(join(folder, "bus.conf"), `<busconfig><listen>${bus}</listen>${policy}</busconfig>`);
  const daemon = await startProgram("dbus-daemon", [`--config-file=${config}`, "--print-address"]);
  await expect.poll(daemon.output, PATIENTLY).toContain(bus);
  const session = { DBUS_SESSION_BUS_ADDRESS: bus };
  const flags = ["--foreground", "--unlock", "--components=secrets"];
  const keyring = await startProgram(
    "gnome-keyring-daemon",
    flags,
    { HOME, XDG_RUNTIME_DIR: folder, ...session },
    "login",
  );
  const question = [
    `--bus=${bus}`,
    "--print-reply",
    "--dest=org.freedesktop.DBus",
    "/",
    "org.freedesktop.DBus.ListNames",
  ];
  await expect.poll(() => String(execFileSync("dbus-send", question)), PATIENTLY).toContain("org.freedesktop.secrets");
  return { session, logOut: keyring.stop };
}

test("a new user's wallet outlasts a login, pays through a host's entry, and is in no file", async () => {
  const node = await openNode(NODES.at(-1));
  const owner = newOwner();
  const { HOME, PURSER_HOME } = owner.env;
  writeFileSync(join(owner.home, ".env"), dotenvText({ RPC_URL: node.url }));
  const host = ["cursor", "--config", join(HOME, "mcp.json")];
  const startHost = () => spawnPurser(JSON.parse(readFileSync(host[2], "utf8")).mcpServers.purser.env);

  const first = await logIn(HOME);
  await owner.run(["install", ...host], "", first.session);
  const made = await owner.wallet(["new"], "", first.session);
  const address = savedAddress(made);
  node.fund(address);
  await first.logOut();

  const payment = { to: newAddress(), amount: "1" };
  const stale = await startHost();
  expect(await stale.refusal("transfer", payment)).toMatch(/keychain cannot be used.*Nothing was sent/s);
  await stale.close();

  const { session } = await logIn(HOME);
  await owner.run(["install", ...host], "", session);
  const purser = await startHost();
  expect((await purser.call("transfer", payment)).status).toBe("confirmed");
  expect(await node.lamports(payment.to)).toBe(SOL);
  await purser.close();

  const terminal = runInTerminal({ ...owner.env, ...session }, ["wallet", "backup"]);
  await terminal.shows("Type yes");
  terminal.type("yes\n");
  await terminal.shows("Write it down");
  const [phrase] = /^(\w+ ){11}\w+(?=\r)/m.exec(terminal.screen());
  expectNoKey(phrase, address, [PURSER_HOME, HOME], [made.stdout, made.stderr, purser.stderr()]);

  const elsewhere = await logIn(tempFolder());
  const { stdout } = await owner.run(["doctor", ...host], "", elsewhere.session);
  expect(stdout).toMatch(/^fail +key .*does not hold this wallet's secret/m);
});
