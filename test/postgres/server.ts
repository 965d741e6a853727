import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { freePort } from "../support/free-port.ts";

const DEBIAN = "/usr/lib/postgresql";

/** Debian keeps the server's programs off the path; elsewhere they are on it. */
function program(name) {
  const installed = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin", name)) : [];
  return installed.findLast(existsSync) ?? name;
}

/** PostgreSQL refuses to run as root. */
function unprivileged() {
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  return process.getuid() === 0 ? { uid: id("-u"), gid: id("-g") } : {};
}

/** A PostgreSQL of our own in a temporary folder, on a free loopback port. */
export async function startPostgres() {
  const [cwd, user, password] = [
    mkdtempSync(join(tmpdir(), "purser-pg-")),
    unprivileged(),
    randomBytes(12).toString("hex"),
  ];
  const options = { cwd, ...user, env: { PATH: process.env.PATH, LC_ALL: "C" } };
  if (user.uid) chownSync(cwd, user.uid, user.gid);
  writeFileSync(join(cwd, "password"), password, { mode: 0o644 });
  const layout = ["-D", "data", "-U", "keeper", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync"];
  execFileSync(program("initdb"), layout, options);

  const port = await freePort();
  const flags = ["-D", "data", "-h", "127.0.0.1", "-p", String(port), "-k", "", "-N", "300", "-F"];
  let child;
  let exited;
  const server = {
    url: `postgres://keeper:${password}@127.0.0.1:${port}/postgres`,
    start() {
      child = spawn(program("postgres"), flags, { ...options, stdio: ["ignore", "ignore", "pipe"] });
      exited = once(child, "exit");
      const lines = [];
      return new Promise((resolve, reject) => {
        child.once("close", () => reject(new Error(lines.join("\n"))));
        createInterface(child.stderr).on("line", (line) =>
          line.includes("ready to accept connections") ? resolve() : lines.push(line),
        );
      });
    },
    /** With no checkpoint and no goodbye, as in a crash. */
    async crash() {
      child.kill("SIGQUIT");
      await exited;
    },
    async remove() {
      await server.crash();
      rmSync(cwd, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}

/** The suite's global set-up. */
export default async function setUp(project) {
  const server = await startPostgres();
  project.provide("postgres", server.url);
  return server.remove;
}
