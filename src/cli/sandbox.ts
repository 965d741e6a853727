import { readFileSync, statSync } from "node:fs";
import { messageOf, PurserError } from "../core/errors.ts";
import { Sandbox } from "../sandbox/sandbox.ts";
import type { CommandModule, Invocation } from "./command.ts";

/** The most that an account can hold. */
const MAX_PROGRAM_BYTES = 10 * 1024 * 1024;

function change({ configuration }: Invocation, work: (sandbox: Sandbox) => string): void {
  const sandbox = new Sandbox(configuration().settings.home);
  try {
    console.log(work(sandbox));
  } finally {
    sandbox.close();
  }
}

export const reset: CommandModule = {
  run: async (invocation) =>
    change(invocation, (sandbox) => {
      sandbox.reset();
      return "The sandbox is a new, empty chain. The journal and the policy are kept.";
    }),
};

export const advanceEpoch: CommandModule = {
  run: async (invocation, count: string = "1") =>
    change(invocation, (sandbox) => `The sandbox is at epoch ${sandbox.advanceEpochs(Number(count))}.`),
};

function readProgram(file: string): Buffer {
  try {
    const found = statSync(file);
    if (!found.isFile() || found.size > MAX_PROGRAM_BYTES) throw new Error("not a file of at most 10 MiB");
    return readFileSync(file);
  } catch (error) {
    const problem = `${file} cannot be read (${messageOf(error)}).`;
    throw new PurserError("INVALID_INPUT", problem, "Give the path of the program's .so file.");
  }
}

export const load: CommandModule = {
  run: async (invocation, address: string, file: string) =>
    change(invocation, (sandbox) => {
      sandbox.loadProgram(address, readProgram(file));
      return `The program is at ${address}, until the sandbox is reset.`;
    }),
};
