import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** Suites that need more than Node. Each has a folder under test/ and an npm script. */
const EXTRA_SUITES = ["recorded", "browser", "postgres", "install", "keys", "programs", "hosts", "sellers"];

const OVERRIDES: Record<string, object> = {
  // Its own packages come with tests.
  hosts: { include: ["test/hosts/*.test.ts"] },
  // The journal's own suites run a second time, on a PostgreSQL that the set-up starts. One is about SQLite's file.
  postgres: {
    include: ["test/postgres/**/*.test.ts", "test/spend/journal-*.test.ts", "test/payments/batch-again.test.ts"],
    exclude: ["test/spend/journal-file.test.ts"],
    globalSetup: "test/postgres/server.ts",
  },
};

export default defineConfig({
  test: {
    globalSetup: "test/support/build.ts",
    reporters: "dot",
    silent: "passed-only",
    // Much of a test is waiting for a node, so even two cores have room for two workers.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    projects: [
      { name: "main", include: ["test/**/*.test.ts"], exclude: EXTRA_SUITES.map((name) => `test/${name}/**`) },
      ...EXTRA_SUITES.map((name) => ({ name, include: [`test/${name}/**/*.test.ts`], ...OVERRIDES[name] })),
    ].map((suite) => ({
      test: { ...suite, setupFiles: "test/support/quiet.ts", testTimeout: 120_000, hookTimeout: 120_000 },
    })),
  },
});
