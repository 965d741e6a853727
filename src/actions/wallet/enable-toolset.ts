import { z } from "zod";
import { PurserError } from "../../core/errors.ts";
import { type Outcome, STATUSES } from "../../spend/outcome.ts";
import type { Context } from "../context.ts";
import { defineRead, defineWrite } from "../define.ts";
import { ENABLED_TOOLS, type EnabledTools } from "../enabled-tools.ts";
import { ENABLE_TOOLSET } from "../toolsets.ts";

export type ToolState =
  { name: string; state: "on" | "reads" | "signs" } | { name: string; state: "barred"; cause: string; remedy: string };

/** The server's list of tools, which only this action is given. */
export interface ToolsetContext extends Context {
  toolsets: {
    /** `reads` and `signs` are off, and may be turned on. */
    statesOf(toolset: string): Promise<ToolState[]>;
    enable(tools: string[]): Promise<void>;
    askOwner(request: { toolset: string; tools: string[] }): Promise<Outcome>;
  };
}

const named = (states: ToolState[], wanted: ToolState["state"]): string[] =>
  states.filter(({ state }) => state === wanted).map(({ name }) => name);

const NEXT = "If they are not among your tools by the next turn, ask the user to restart the host.";

/** It signs nothing itself, so it also serves a read-only server or caller. */
export const enableToolset = defineRead({
  name: ENABLE_TOOLSET,
  title: "Turn on more tools",
  description: "Loads more tools; those that sign wait for the owner.",
  toolset: "wallet",
  ownNetworkOnly: true,
  input: { toolset: z.string().trim().toLowerCase().describe("Its name") },
  output: {
    toolset: z.string(),
    status: z.enum(STATUSES),
    message: z.string(),
    operationId: z.string().optional(),
    enabled: z.array(z.string()),
    waiting: z.array(z.string()).optional(),
    warnings: z.array(z.string()),
  },
  examples: [{ request: "Load the tools for bookkeeping.", input: { toolset: "books" } }],
  async run({ toolset }, { toolsets }: ToolsetContext) {
    const before = await toolsets.statesOf(toolset);
    const barred = before.filter((tool) => tool.state === "barred");
    const [first] = barred;
    if (first && barred.length === before.length)
      throw new PurserError("FORBIDDEN", `${toolset} stays off: ${first.cause}.`, first.remedy);

    await toolsets.enable(named(before, "reads"));
    const signing = named(before, "signs");
    const asked = signing.length > 0 ? await toolsets.askOwner({ toolset, tools: signing }) : undefined;
    const status = asked?.status ?? "confirmed";
    const enabled = named(await toolsets.statesOf(toolset), "on");
    const reasons = [...new Set(barred.map(({ cause, remedy }) => `${cause}. ${remedy}`))];
    return {
      toolset,
      status,
      message: [asked?.message, enabled.length > 0 && `The enabled tools are on. ${NEXT}`].filter(Boolean).join(" "),
      operationId: asked?.operationId,
      enabled,
      waiting: status === "needs_approval" ? signing : undefined,
      warnings: reasons.map((reason) => {
        const names = barred.filter(({ cause, remedy }) => `${cause}. ${remedy}` === reason).map(({ name }) => name);
        return `Still off (${names.join(", ")}): ${reason}`;
      }),
    };
  },
});

/** The request that `enable_toolset` puts to the owner. It names each tool, so a "yes" covers none that is added later. */
export const approveToolset = defineWrite({
  name: ENABLE_TOOLSET,
  title: enableToolset.title,
  description: enableToolset.description,
  toolset: enableToolset.toolset,
  input: { toolset: z.string(), tools: z.array(z.string()) },
  output: {},
  plan: async ({ toolset, tools }) => ({
    summary: `Turn on the signing tools of ${toolset}: ${tools.join(", ")}.`,
    steps: [],
    record: { collection: ENABLED_TOOLS, key: tools.join(), value: { version: 1, tools } satisfies EnabledTools },
    details: {},
    warnings: [
      "They stay on, for every host and network, until switched off in purser console. The limits still apply.",
    ],
  }),
});
