import { z } from "zod";

// VS Code also takes numbers and null.
const variables = z.record(z.string(), z.unknown()).optional();
const words = z.array(z.string()).optional();
const text = z.string().optional();

const usual = z.object({
  type: text,
  url: text,
  httpUrl: text,
  command: text,
  args: words,
  env: variables,
  enabled: z.unknown().optional(),
  disabled: z.unknown().optional(),
});

/** Purser's entry as a host's config holds it, under the usual names. */
export type WrittenEntry = z.output<typeof usual>;

/** The names under which a host keeps a command, its arguments and its environment. */
export interface EntryShape {
  schema: z.ZodType<WrittenEntry>;
  envKey: string;
  write(entry: WrittenEntry): Record<string, unknown>;
}

export const USUAL_SHAPE: EntryShape = {
  schema: usual,
  envKey: "env",
  write: ({ env, ...entry }) => ({ ...entry, ...(env && { env }) }),
};

export const OPENCODE_SHAPE: EntryShape = {
  schema: usual
    .omit({ args: true, env: true })
    .extend({ command: words, environment: variables })
    .transform(({ command: [command, ...args] = [], environment, ...rest }) => ({
      ...rest,
      command,
      args,
      env: environment,
    })),
  envKey: "environment",
  write: ({ command, args = [], env }) => ({
    type: "local",
    command: [command, ...args],
    ...(env && { environment: env }),
  }),
};
