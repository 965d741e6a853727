import type { z } from "zod";
import type { Outcome } from "../spend/outcome.ts";
import type { Plan } from "../spend/plan.ts";
import type { Context, PlanContext } from "./context.ts";

export type Shape = Record<string, z.ZodType>;
export type Parsed<S extends Shape> = z.output<z.ZodObject<S>>;

export interface Example {
  /** What a person might say. */
  request: string;
  input: Record<string, unknown>;
}

interface Face<Input extends Shape, Output extends Shape> {
  name: string;
  title: string;
  /** Says when to use this tool, and when another. */
  description: string;
  toolset: string;
  input: Input;
  output: Output;
  examples?: Example[];
  /** Names of result fields, at any depth, that hold strangers' text. They are marked as such. */
  untrusted?: string[];
}

export interface ReadDefinition<Input extends Shape, Output extends Shape> extends Face<Input, Output> {
  /** Market data is mainnet's, whichever network the wallet is on. */
  network?: "mainnet";
  /** It speaks of the wallet's own network alone, or of no chain, so it does not gain the argument `network`. */
  ownNetworkOnly?: boolean;
  /** Signs nothing but changes the chain, so read-only mode removes it. */
  changesState?: boolean;
  run(input: Parsed<Input>, context: Context): Promise<Parsed<Output>>;
}

export interface WriteDefinition<Input extends Shape, Output extends Shape> extends Face<Input, Output> {
  plan(input: Parsed<Input>, context: PlanContext): Promise<Plan<Parsed<Output>>>;
  /** What makes two calls the same operation, where that is not simply their arguments. */
  identity?(input: Parsed<Input>, context: Context): Promise<Record<string, unknown>>;
  /** An equal call is a repeat for ever, whatever its `idempotencyKey`. */
  happensOnce?: boolean;
  /** Its plan may end in `NothingToSign`, so a result may lack `status` and the other fields of an outcome. */
  mayBeFree?: boolean;
  /** Of a tool that places a standing order: the result as the order now stands, whose `status` may be `active`. */
  placesOrder?(result: Record<string, unknown>, context: Context): Promise<Record<string, unknown>>;
  /** Result fields that depend on how the operation ended. */
  report?(outcome: Outcome, details: Parsed<Output>, input: Parsed<Input>): Partial<Parsed<Output>>;
}

export type ReadAction = ReadDefinition<Shape, Shape> & { kind: "read" };
export type WriteAction = WriteDefinition<Shape, Shape> & { kind: "write" };
export type Action = ReadAction | WriteAction;

/** A tool that signs nothing. Its result gains `network`, and so do its arguments if it can read any cluster. */
export function defineRead<Input extends Shape, Output extends Shape>(
  definition: ReadDefinition<Input, Output>,
): ReadAction {
  return { ...definition, kind: "read" } as ReadAction;
}

/** A tool that returns an unsigned plan. It gains `dryRun`, `idempotencyKey`, and the outcome's fields. */
export function defineWrite<Input extends Shape, Output extends Shape>(
  definition: WriteDefinition<Input, Output>,
): WriteAction {
  return { ...definition, kind: "write" } as WriteAction;
}
