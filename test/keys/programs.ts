import { spawn } from "node:child_process";
import { once } from "node:events";
import { atEnd } from "../support/purser.ts";

/** Runs a program, with only the given variables, until it is stopped or the test file ends. */
export async function startProgram(command, args, env, input = "") {
  const child = spawn(command, args, { env: { PATH: process.env.PATH, ...env } });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (bytes) => {
      output += bytes;
    });
  await once(child, "spawn");
  child.stdin.on("error", () => {}).end(input);
  const exited = once(child, "exit");
  const stop = () => child.kill() && exited;
  atEnd(stop);
  return { output: () => output, stop };
}
