import { execFile, spawn } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect } from "vitest";
import { atEnd, SERVER, tempFolder } from "./purser.ts";

/** A stand-in for the desktop's browser. It notes each link that it is given, and its environment. */
export function standInBrowser(exitCode = 0) {
  const folder = tempFolder();
  const [program, links, environment] = ["browser", "links", "environment"].map((name) => join(folder, name));
  const script = `#!/bin/sh\n/usr/bin/env > '${environment}'\necho "$1" >> '${links}'\nexit ${exitCode}\n`;
  writeFileSync(program, script, { mode: 0o755 });
  return {
    settings: { BROWSER: program, PURSER_OPEN_BROWSER: "true" },
    links: () => (existsSync(links) ? readFileSync(links, "utf8").trim().split("\n") : []),
    environment: () => readFileSync(environment, "utf8"),
  };
}

/** Runs a command with pipes for its input and output. */
export function runPiped(env, args, input = "") {
  return new Promise((resolve) => {
    const child = execFile(process.execPath, [SERVER, ...args], { env }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
}

/** The flags of `script` used here are util-linux's. */
export const HAS_TERMINAL = process.platform === "linux" && existsSync("/usr/bin/script");

/** Runs a command in a pseudo-terminal. */
export function runInTerminal(env, args) {
  const command = `exec ${[process.execPath, SERVER, ...args].map((word) => `'${word}'`).join(" ")}`;
  const child = spawn("/usr/bin/script", ["-qefc", command, "/dev/null"], { env });
  let screen = "";
  child.stdout.setEncoding("utf8").on("data", (chunk) => {
    screen += chunk;
  });
  const ended = new Promise((resolve) => child.once("close", resolve));
  atEnd(() => child.kill());
  return {
    screen: () => screen,
    shows: (part) => expect.poll(() => screen, { timeout: 60_000 }).toContain(part),
    type: (keys) => child.stdin.write(keys),
    ended,
  };
}

/** Starts `purser console` with the stand-in browser, and gives the link that it was handed. */
export async function startConsole(env) {
  const desktop = standInBrowser();
  const child = spawn(process.execPath, [SERVER, "console"], { env: { ...env, ...desktop.settings } });
  const output = Promise.all([text(child.stdout), text(child.stderr)]);
  const ended = new Promise((resolve) => child.once("close", resolve));
  const stop = async () => {
    child.kill();
    return { code: await ended, output: (await output).join("") };
  };
  atEnd(stop);
  await expect.poll(() => desktop.links()[0], { timeout: 60_000 }).toBeTruthy();
  return { ticket: desktop.links()[0], stop };
}

/** Makes a call that needs approval on a new server, and gives the link that its browser was handed. */
export async function askOwner(node, policy, tool, args) {
  const desktop = standInBrowser();
  const purser = await node.start({ ...desktop.settings, PURSER_WAIT_SECONDS: "55" }, { spawn: true });
  purser.setPolicy(policy);
  const result = purser.call(tool, args);
  result.catch(() => {});
  await expect.poll(() => desktop.links()[0], { timeout: 60_000 }).toBeTruthy();
  const [{ operationId }] = (await purser.call("get_operations")).operations;
  return { purser, result, operationId, link: desktop.links()[0] };
}
