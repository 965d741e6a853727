import { defineConfig } from "vitest/config";

/** Vitest only runs the benchmarks, one at a time, so that they can use the tests' clients, nodes and relay. */
export default defineConfig({
  test: {
    include: ["bench/*.bench.ts"],
    globalSetup: "test/support/build.ts",
    reporters: ["./bench/support/reporter.ts"],
    fileParallelism: false,
    disableConsoleIntercept: true,
    testTimeout: 900_000,
    hookTimeout: 120_000,
  },
});
