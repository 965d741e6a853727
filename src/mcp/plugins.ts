import { pathToFileURL } from "node:url";
import { z } from "zod";
import type { Action } from "../actions/define.ts";
import { type Listing, listingOf } from "../actions/schemas.ts";
import type { Protocol } from "../chain/protocol.ts";
import { isAddress } from "../core/address.ts";
import { messageOf, PurserError } from "../core/errors.ts";
import { BUILT_IN_PROTOCOLS } from "../tools/protocols.ts";
import { builtInListings } from "./built-in.ts";
import type { Extensions } from "./extensions.ts";
import * as kit from "./kit.ts";
import { protocolForm, withCheckedAnswers } from "./plugin-protocol.ts";

export type Kit = typeof kit;

/** The default export of a module named in `PURSER_PLUGINS`. */
export type Plugin = (kit: Kit) => Extensions | Promise<Extensions>;

function refuse(source: string, problem: string): never {
  throw new PurserError("INVALID_SETTING", `${source} ${problem}.`, "Mend or remove it; docs/plugins.md has the form.");
}

/** Plugins are plain JavaScript, and a misspelt `guardrails` must not pass for a guarded server. */
function checkForm(source: string, extensions: unknown): void {
  const handler = z.custom((value) => typeof value === "function", "must be a function");
  const shape = z.record(z.string(), z.instanceof(z.ZodType, { error: "must be a zod schema" }));
  const face = {
    name: z.string().regex(/^[\w-]{1,64}$/, "must be 1 to 64 letters, digits, _ or -"),
    title: z.string().min(1),
    description: z.string().min(1),
    toolset: z.string().min(1),
    input: shape,
    output: shape,
  };
  const read = z.object({ ...face, kind: z.literal("read"), run: handler });
  const write = z.object({ ...face, kind: z.literal("write"), plan: handler });
  const action = z.discriminatedUnion("kind", [read, write], "must come from defineRead or defineWrite");
  const guardrail = z
    .object({ name: z.string(), input: handler.optional(), output: handler.optional() })
    .refine(({ input, output }) => input || output, "needs an input or an output function");
  const signer = z.object({ address: z.string().refine(isAddress, "must be a base58 address"), sign: handler });
  const form = z
    .strictObject({
      actions: z.array(action),
      guardrails: z.array(guardrail),
      protocols: z.array(protocolForm),
      signer,
    })
    .partial();
  const [issue] = form.safeParse(extensions).error?.issues ?? [];
  if (issue) refuse(source, `gives something unusable at ${issue.path.join(".") || "its top level"}: ${issue.message}`);
}

async function loadPlugin(source: string, path: string): Promise<Extensions> {
  try {
    const { default: plugin } = await import(pathToFileURL(path).href);
    if (typeof plugin !== "function") throw new Error("its default export is not a function");
    return await plugin(kit);
  } catch (error) {
    refuse(source, `cannot be loaded: ${messageOf(error)}`);
  }
}

function list(source: string, action: Action, taken: Listing[]): Listing {
  if (taken.some(({ tool }) => tool.name === action.name)) refuse(source, `adds ${action.name}, which already exists`);
  try {
    return listingOf(action);
  } catch (error) {
    refuse(source, `gives ${action.name} a schema that JSON cannot express: ${messageOf(error)}`);
  }
}

function assertUnclaimed(source: string, { programs }: Protocol, others: Protocol[]): void {
  for (const program of programs) {
    const owner = others.find((other) => other.programs.includes(program));
    if (owner) refuse(source, `claims program ${program}, which belongs to the protocol ${owner.name}`);
  }
}

/** Loads the plugins in order, and joins what they add to what the library's caller gave. */
export async function gatherExtensions(
  paths: string[],
  given: Extensions,
): Promise<Extensions & { listings: Listing[] }> {
  const all: Extensions = {};
  const listings: Listing[] = [];
  const add = (source: string, extensions: Extensions): void => {
    checkForm(source, extensions);
    const { actions = [], guardrails = [], protocols = [], signer } = extensions;
    if (signer && all.signer) refuse(source, "gives a second signer");
    for (const action of actions) listings.push(list(source, action, [...builtInListings, ...listings]));
    all.actions = [...(all.actions ?? []), ...actions];
    all.guardrails = [...(all.guardrails ?? []), ...guardrails];
    for (const protocol of protocols) {
      assertUnclaimed(source, protocol, [...BUILT_IN_PROTOCOLS, ...(all.protocols ?? [])]);
      all.protocols = [...(all.protocols ?? []), withCheckedAnswers(protocol)];
    }
    all.signer ??= signer;
  };
  add("The call of createServer", given);
  for (const path of paths) {
    const source = `The plugin ${path} in PURSER_PLUGINS`;
    add(source, await loadPlugin(source, path));
  }
  return { ...all, listings };
}
