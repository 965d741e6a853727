import { log } from "../../src/core/log.ts";

// A server inside a test's own process would log straight to the terminal. Tests of the log spawn one.
log.level = process.env.TEST_LOG ?? "silent";
