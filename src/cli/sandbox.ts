import { Sandbox } from "../sandbox/sandbox.ts";
import type { CommandModule, Invocation } from "./command.ts";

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
