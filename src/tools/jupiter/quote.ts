import { z } from "zod";
import { isAddress } from "../../core/address.ts";
import { U64_MAX } from "../../core/amounts.ts";
import { PurserError } from "../../core/errors.ts";
import { figure, maybe, rows, words } from "../../core/lenient.ts";
import { redact } from "../../core/secrets.ts";
import type { ServiceCall } from "../../core/services.ts";
import { quoteStranger } from "../../core/untrusted.ts";
import { minimumOf } from "../trade/pair.ts";
import { getJupiter, jupiterReason } from "./client.ts";

const MOST_VENUES = 8;

/** An exact amount to sell. SOL goes by its wrapped mint. */
export interface SwapOrder {
  inputMint: string;
  outputMint: string;
  amount: bigint;
  slippageBps: number;
}

export interface Quote {
  expected: bigint;
  /** Without its sign, on which Jupiter's endpoints disagree. Null if Jupiter gave none. */
  priceImpactPercent: number | null;
  /** The exchanges on the route, by Jupiter's names for them. */
  venues: string[];
}

const units = z
  .string()
  .regex(/^\d{1,20}$/)
  .transform(BigInt)
  .refine((value) => value <= U64_MAX);

/** What `/order` and `/build` both say. */
export const quoteReply = z.object({
  inputMint: z.string(),
  outputMint: z.string(),
  inAmount: units,
  outAmount: units,
  otherAmountThreshold: units,
  slippageBps: z.number(),
  priceImpact: figure,
  priceImpactPct: figure,
  routePlan: maybe(
    rows(z.object({ swapInfo: z.object({ label: words(24), outputMint: maybe(z.string().refine(isAddress)) }) })),
  ),
});

/** `what` is a clause in lower case. */
export function refuseReply(what: string): never {
  throw new PurserError(
    "UNEXPECTED_EFFECTS",
    `Jupiter's reply is not the swap that was asked for: ${what}.`,
    "Do not work around this. Try again later, and check JUPITER_BASE_URL if it is set.",
  );
}

function noRoute(reason?: string): PurserError {
  return new PurserError(
    "NOT_FOUND",
    `Jupiter has no route for this swap${reason ? `: ${quoteStranger(redact(reason), 200)}` : ""}.`,
    "Check both tokens. If their pools are small, try a smaller amount.",
  );
}

/** Holds a reply's own account of itself to the order. */
export function quoteOf(reply: z.output<typeof quoteReply>, order: SwapOrder): Quote {
  const { inAmount, outAmount: expected, slippageBps, priceImpact, priceImpactPct: ratio } = reply;
  if (reply.inputMint !== order.inputMint || reply.outputMint !== order.outputMint)
    refuseReply("it quotes other tokens");
  if (inAmount !== order.amount) refuseReply(`it quotes ${inAmount} base units in, not ${order.amount}`);
  if (slippageBps !== order.slippageBps)
    refuseReply(`it quotes ${slippageBps} bps of slippage, not ${order.slippageBps}`);
  if (expected === 0n) throw noRoute();
  // Jupiter rounds its minimum up in some replies and down in others.
  const excess = reply.otherAmountThreshold - minimumOf(expected, slippageBps);
  if (excess < -1n || excess > 1n) refuseReply("its minimum does not follow from its quote and slippage");
  const impact = ratio === null ? priceImpact : ratio * 100;
  const venues = new Set(reply.routePlan?.map(({ swapInfo }) => swapInfo.label).filter(Boolean));
  return {
    expected,
    priceImpactPercent: impact === null ? null : Number(Math.min(Math.abs(impact), 100).toFixed(4)),
    venues: [...venues].slice(0, MOST_VENUES),
  };
}

/** Never cached: a price is good for seconds. */
export async function askForSwap<T>(
  call: ServiceCall,
  endpoint: "order" | "build",
  order: SwapOrder,
  options: Record<string, string | number | boolean | undefined>,
  reply: z.ZodType<T>,
): Promise<T> {
  const { inputMint, outputMint, amount, slippageBps } = order;
  const query = { inputMint, outputMint, amount: String(amount), slippageBps, ...options };
  const refusal = (status: number, body: unknown): PurserError | undefined => {
    const reason = jupiterReason(body);
    return status === 400 && /route|tradable|quote|liquidity/i.test(reason ?? "") ? noRoute(reason) : undefined;
  };
  return (await getJupiter(call, { path: `/swap/v2/${endpoint}`, query, reply, refusal, freshMs: 0 })).value;
}

/** Needs no wallet. The figure is net of `feeBps`, which Jupiter charges on `/order` and not on `/build`. */
export async function getQuote(call: ServiceCall, order: SwapOrder): Promise<Quote & { feeBps: number | null }> {
  // These routers' prices cannot be had through `/build`.
  const options = { excludeRouters: "jupiterz,dflow,okx" };
  const reply = await askForSwap(call, "order", order, options, quoteReply.extend({ feeBps: figure }));
  return { ...quoteOf(reply, order), feeBps: reply.feeBps };
}
