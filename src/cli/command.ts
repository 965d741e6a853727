import type { Configuration } from "../core/settings.ts";

/** What every command is given first. Commander's arguments and options follow it. */
export interface Invocation {
  /** The file named by `--dotenv`, if any. */
  dotenv?: string;
  /** Reads the settings. A bad one throws a `PurserError`, which ends the command with its remedy. */
  configuration(): Configuration;
}

/** A command's module. Its result, if any, is the exit code. */
export interface CommandModule {
  run(invocation: Invocation, ...given: never[]): Promise<unknown>;
}
