// The library's types as release 0.1.0 declares them. The type checker fails this file when one is removed or narrowed.
import type { CallToolResult, Transport } from "@modelcontextprotocol/server";
import type { Rpc, SolanaRpcApi } from "@solana/rpc";
import type { AddressLookupTableAccount, Keypair, TransactionInstruction } from "@solana/web3.js";
import type { z } from "zod";
import type * as Now from "../../src/index.ts";

type Lost<Old, New> = Exclude<keyof Old, keyof New>;
/** A type that users write: what they wrote still fits, and each field is still there. */
type Takes<Old, New> = [Lost<Old, New>] extends [never] ? ([Old] extends [New] ? true : "narrowed") : Lost<Old, New>;
/** A type that users are handed: it still has all that they read. */
type Gives<Old, New> = [Lost<Old, New>] extends [never] ? ([New] extends [Old] ? true : "changed") : Lost<Old, New>;
type AllHold<Checks extends Record<string, true>> = Checks;

type Fields = Record<string, unknown>;
type Units = Record<string, bigint>;
type Shape = Record<string, z.ZodType>;

interface Intent {
  spends?: Units;
  othersRent?: bigint;
  receives?: Units;
  recipients?: string[] | "market";
  authorities?: string[];
}

interface Step {
  instructions: TransactionInstruction[];
  intent: Intent;
  signers?: Keypair[];
  lookupTables?: AddressLookupTableAccount[];
  upFront?: bigint;
  items?: string[];
  paidTo?: Record<string, string>;
}

interface Plan {
  summary: string;
  steps: Step[];
  transaction?: Uint8Array;
  details: Fields;
  warnings?: string[];
  concerns?: string[];
  doubts?: string[];
  named?: string[];
  exchange?: { slippageBps: number; priceImpactPercent: number | null };
}

interface Signer {
  address: string;
  sign: (message: Uint8Array) => Promise<Uint8Array>;
}

interface GuardedCall {
  tool: string;
  signs: boolean;
  caller?: string;
}

type Check = (fields: Fields, call: GuardedCall) => Fields | undefined | Promise<Fields | undefined>;
type Guardrail = { name: string; input?: Check; output?: Check };
type Extensions = { actions?: Action[]; guardrails?: Guardrail[]; signer?: Signer };
type ServerOptions = Extensions & { env?: Record<string, string | undefined>; dotenv?: string };
type HttpOptions = { host?: string; port?: number; allowedHosts?: string[] };
type HttpService = { url: string; close: () => Promise<void> };

interface PurserServer {
  serveStdio: () => Promise<void>;
  serveHttp: (options?: HttpOptions) => Promise<HttpService>;
  connect: (transport: Transport) => Promise<void>;
  call: (tool: string, input?: Fields) => Promise<CallToolResult>;
  close: () => Promise<void>;
}

interface Chain {
  rpc: Rpc<SolanaRpcApi>;
  request: (method: string, params: unknown) => Promise<unknown>;
  cluster: () => Promise<{ network: string; genesisHash: string }>;
  rent: (bytes: number) => Promise<bigint>;
}

interface Settings {
  network?: string;
  rpcUrls: URL[];
  publicLimits: boolean;
  home: string;
  toolsets?: string[];
  readOnly: boolean;
  waitMs: number;
  approval: string;
  openBrowser: boolean;
  filesDir?: string;
  plugins: string[];
  redactContacts: boolean;
  httpToken?: string;
  http: object;
  tracing?: object;
  databaseUrl?: string;
  apiKeys: { coingeckoDemo?: string; coingeckoPro?: string; jupiter?: string };
  baseUrls: object;
  callsPerMinute: object;
  mainnetRpcUrls: URL[];
}

interface Outcome {
  status: string;
  operationId: string;
  wallet: string;
  summary: string;
  message?: string;
  signature?: string;
  duplicate?: boolean;
  fee: string;
  changes: { owner: string; token: string; amount: string }[];
  warnings: string[];
  explorerUrl?: string;
  details: Fields;
  transactions: { state: string; signature?: string; items: string[] }[];
}

interface Context {
  signal: AbortSignal;
  deadline: number;
  settings: Settings;
  chain: Chain;
  services: { get: unknown };
  spending: {
    limits: () => Promise<{ policy: string; limits: { token: string; spentToday: string }[]; maxFee: string }>;
    operations: (query: { operationId?: string; limit: number }) => Promise<(Outcome & { tool: string })[]>;
  };
  findWallet: () => Promise<string | undefined>;
  wallet: () => Promise<string>;
  progress: (message: string, done?: number, total?: number) => void;
  attachImage: (png: Uint8Array) => void;
}

interface Sibling {
  operationId: string;
  state: string;
  createdAt: number;
  updatedAt: number;
  fingerprint: string;
  isEqual: boolean;
  details: Fields;
  items: () => Promise<{ item: string; paidTo?: string }[]>;
}

interface PlanContext extends Context {
  operationId: string;
  fingerprint: string;
  done: ReadonlySet<string>;
  createdAt: number;
  isKeyed: boolean;
  siblings: (since: number) => Promise<Sibling[]>;
  approvedReceives?: Units;
}

interface Face {
  name: string;
  title: string;
  description: string;
  toolset: string;
  input: Shape;
  output: Shape;
  examples?: { request: string; input: Fields }[];
  untrusted?: string[];
}

interface ReadAction extends Face {
  kind: "read";
  network?: "mainnet";
  changesState?: boolean;
  run: (input: Fields, context: Context) => Promise<Fields>;
}

interface WriteAction extends Face {
  kind: "write";
  plan: (input: Fields, context: PlanContext) => Promise<Plan>;
  identity?: (input: Fields, context: Context) => Promise<Fields>;
  happensOnce?: boolean;
  report?: (outcome: Outcome, details: Fields, input: Fields) => Fields;
}

type Action = ReadAction | WriteAction;

type ErrorCode =
  | `INVALID_${"INPUT" | "SETTING"}`
  | `${"UPSTREAM" | "JOURNAL"}_UNAVAILABLE`
  | ("INSUFFICIENT_FUNDS" | "UNSAFE_RECIPIENT" | "TOKEN_RESTRICTED" | "POLICY_REFUSED" | "SIMULATION_FAILED")
  | ("UNEXPECTED_EFFECTS" | "PRICE_MOVED" | "KEY_REUSED" | "NOT_FOUND" | "RATE_LIMITED" | "UNSUPPORTED")
  | ("FORBIDDEN" | "CANCELLED" | "INTERNAL");

export type Released = AllHold<{
  Intent: Takes<Intent, Now.Intent>;
  Step: Takes<Step, Now.Step>;
  Plan: Takes<Plan, Now.Plan>;
  Signer: Takes<Signer, Now.Signer>;
  Guardrail: Takes<Guardrail, Now.Guardrail>;
  Extensions: Takes<Extensions, Now.Extensions>;
  ServerOptions: Takes<ServerOptions, Now.ServerOptions>;
  HttpOptions: Takes<HttpOptions, Now.HttpOptions>;
  ReadAction: Takes<ReadAction, Now.ReadAction>;
  WriteAction: Takes<WriteAction, Now.WriteAction>;
  Action: Takes<Action, Now.Action>;
  ErrorCode: Takes<ErrorCode, Now.ErrorCode>;
  Plugin: Takes<(kit: Now.Kit) => Extensions | Promise<Extensions>, Now.Plugin>;
  Amount: Gives<{ text: string; unit: string | undefined; isAll: boolean }, Now.Amount>;
  GuardedCall: Gives<GuardedCall, Now.GuardedCall>;
  HttpService: Gives<HttpService, Now.HttpService>;
  PurserServer: Gives<PurserServer, Now.PurserServer>;
  Context: Gives<Context, Now.Context>;
  Settings: Gives<Settings, Now.Context["settings"]>;
  PlanContext: Gives<PlanContext, Now.PlanContext>;
}>;
