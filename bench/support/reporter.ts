import { availableParallelism, cpus, loadavg } from "node:os";

/** Prints each figure beside its target. A miss, or a benchmark that could not finish, makes the exit code 1. */
export default class Reporter {
  onTestRunStart() {
    const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(2)}`;
    console.log(`Node ${process.version} on ${process.platform} ${process.arch}, ${machine}`);
  }

  onTestCaseResult(test) {
    console.log(`\n${test.fullName}`);
    for (const { verdict, label, figure, target, detail } of test.meta().figures ?? []) {
      console.log(
        `  ${verdict.padEnd(5)}${label.padEnd(52)}${figure.padEnd(14)}${target.padEnd(24)}${detail}`.trimEnd(),
      );
      if (verdict === "MISS") process.exitCode = 1;
    }
    printErrors(test.result().errors ?? []);
  }

  onTestRunEnd(modules, unhandled) {
    if (modules.length === 0) console.error("No benchmark ran. Their names are those of bench/NAME.bench.ts.");
    printErrors([...modules.flatMap((module) => module.errors()), ...unhandled]);
  }
}

function printErrors(errors) {
  for (const error of errors) console.error(`  ERROR ${error.stack ?? error.message}`);
}
